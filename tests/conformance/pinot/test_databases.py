"""Which database a query reads, and quotas, on both brokers over real clusters."""

import itertools
import time
from collections.abc import Callable
from functools import partial

import pytest

from conformance.pinot.answers import (
    MULTI_STAGE,
    Response,
    await_ids,
    contrast,
    expect_agreement,
    respond,
)
from conformance.pinot.clusters import Cluster, Role
from support.programs import FEDERATED, Broker, eventually

pytestmark = pytest.mark.usefixtures("pinot")

# A row's id tells its database. It is one more in west.
FIRST_IDS = {"": 10, "shop.": 20, "lab.": 30}
HEADERS = ("", "default", "shop", "SHOP", "nowhere")
PREFIXES = ("", "default", "shop", "SHOP", "lab")
OPTIONS = ("", "default", "shop", "SHOP", "lab")


@pytest.fixture(scope="module")
def stock(east: Cluster, west: Cluster, pinot: Role, ours: Broker) -> None:
    """Pinot's multi-stage engine wants the logical table in the remote too."""
    for (database, first), (step, cluster) in itertools.product(
        FIRST_IDS.items(), enumerate((east, west))
    ):
        cluster.controller.add_table(f"{database}stock")
        cluster.controller.upload_ids(f"{database}stock", first + step)
        cluster.controller.add_logical_table(f"{database}all_stock", {f"{database}stock": True})
    for (database, first), url in itertools.product(FIRST_IDS.items(), (pinot.url, ours.url)):
        await_ids(url, f"{database}all_stock", [first, first + 1])


@pytest.mark.usefixtures("stock")
@pytest.mark.parametrize("engine", ["", MULTI_STAGE], ids=["single-stage", "multi-stage"])
@pytest.mark.parametrize("table", ["stock", "all_stock"], ids=["physical", "logical"])
def test_header_prefix_and_set_choose_the_database_as_in_pinot(
    table: str, engine: str, pinot: Role, ours: Broker, note: Callable[[str], None]
) -> None:
    differences, listed = [], 0
    for header, prefix, option in itertools.product(HEADERS, PREFIXES, OPTIONS):
        name = f'"{prefix}".{table}' if prefix else table
        sql = f"SELECT id FROM {name} ORDER BY id"
        settings = engine + (FEDERATED if table == "all_stock" else "")
        settings += f"SET database='{option}'; " if option else ""
        headers = {"Database": header} if header else {}
        wanted, found = (respond(url, sql, settings, **headers) for url in (pinot.url, ours.url))
        read = header or prefix or "default"
        if not engine and option.lower() not in ("", read.lower()) and wanted.codes != {700}:
            assert found == Response(200, {700}), f"{headers} {settings}{sql}"
            listed += 1
        else:
            differences.append(contrast(f"{headers} {settings}{sql}", wanted, found))
    expect_agreement(differences, note)
    if listed:
        note(f"{listed} more are refused as listed")


def test_pinot_mixes_up_two_databases_that_differ_in_case(
    east: Cluster, pinot: Role, ours: Broker
) -> None:
    for number, database in enumerate(("twin", "Twin")):
        east.controller.add_table(f"{database}.namesake")
        east.controller.upload_ids(f"{database}.namesake", number)
    for number, database in enumerate(("twin", "Twin")):
        await_ids(ours.url, f"{database}.namesake", [number], prefix="")
        await_ids(pinot.url, f"{database}.namesake", [1], prefix="")


def test_pinot_keeps_no_storage_quota_and_leaves_a_deleted_databases_logical_tables(
    east: Cluster,
) -> None:
    controller, header = east.controller, {"Database": "doomed"}
    controller.add_table("doomed.part")
    controller.add_logical_table("doomed.whole", {"doomed.part": False})
    quotas = "/databases/doomed/quotas"
    controller.call("POST", f"{quotas}?maxQueriesPerSecond=9&storage=10M", headers=header)
    assert controller.call("GET", quotas, headers=header) == {"maxQueriesPerSecond": "9.0"}
    controller.call("DELETE", "/databases/doomed?dryRun=false")
    assert controller.call("GET", "/logicalTables", headers=header) == ["doomed.whole"]


def test_pinot_takes_a_remote_member_of_another_database(east: Cluster) -> None:
    east.controller.add_table("own.near")
    east.controller.add_logical_table("own.mixed", {"own.near": False, "other.far": True})


def codes_of_a_burst(url: str, sql: str, **headers: str) -> set[int]:
    return {code for _ in range(10) for code in respond(url, sql, "", **headers).codes}


@pytest.mark.parametrize("subject", ["application", "database", "table"])
def test_a_query_rate_is_enforced_as_in_pinot_in_both_engines(
    subject: str, east: Cluster, pinot: Role, ours: Broker
) -> None:
    header, rate = {"Database": f"by_{subject}"}, "?maxQueriesPerSecond=0.1"
    quota = {"maxQueriesPerSecond": "0.1"} if subject == "table" else None
    east.controller.add_table(f"by_{subject}.metered", quota=quota)
    east.controller.upload_ids(f"by_{subject}.metered", 1)
    if subject == "application":
        east.controller.call("POST", f"/applicationQuotas/application{rate}")
    elif subject == "database":
        east.controller.call("POST", f"/databases/by_database/quotas{rate}", headers=header)
    for url, engine in itertools.product((pinot.url, ours.url), ("", MULTI_STAGE)):
        sql = f"{engine}SET applicationName='{subject}'; SELECT id FROM metered"
        eventually(partial(codes_of_a_burst, url, sql, **header), {429})
        if subject == "application":
            assert codes_of_a_burst(url, f"{engine}SELECT id FROM metered", **header) == set()


def test_pinot_enforces_no_multi_stage_quota_of_a_logical_table(
    east: Cluster, pinot: Role, ours: Broker
) -> None:
    east.controller.add_table("rationed_near")
    east.controller.upload_ids("rationed_near", 1)
    quota = {"maxQueriesPerSecond": "0.1"}
    east.controller.add_logical_table("rationed", {"rationed_near": False}, quota=quota)
    sql = "SELECT id FROM rationed"
    for url, codes in (pinot.url, set()), (ours.url, {429}):
        eventually(partial(codes_of_a_burst, url, sql), {429})
        assert codes_of_a_burst(url, MULTI_STAGE + sql) == codes


def test_pinot_charges_a_database_for_a_query_that_a_tables_quota_refuses(
    east: Cluster, pinot: Role, ours: Broker
) -> None:
    controller, header = east.controller, {"Database": "thrifty"}
    controller.add_table("thrifty.scarce", quota={"maxQueriesPerSecond": "0.001"})
    controller.add_table("thrifty.free")
    for url in pinot.url, ours.url:
        eventually(partial(codes_of_a_burst, url, "SELECT id FROM thrifty.scarce"), {429})
    controller.call("POST", "/databases/thrifty/quotas?maxQueriesPerSecond=0.01", headers=header)
    time.sleep(3)
    for url, codes in (pinot.url, {429}), (ours.url, set()):
        assert respond(url, "SELECT id FROM thrifty.scarce", "").codes == {429}
        assert respond(url, "SELECT id FROM thrifty.free", "").codes == codes
