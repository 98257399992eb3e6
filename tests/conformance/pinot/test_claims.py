"""What docs/differences.md says of Pinot's broker over real servers, beside what ours does."""

import json
import time

import pytest

from conformance.pinot.answers import await_ids, respond
from conformance.pinot.clusters import Cluster, Jvm, Role
from conformance.pinot.controller import schema_of
from support.programs import Broker, eventually, http

pytestmark = pytest.mark.usefixtures("pinot")


def federate(east: Cluster, west: Cluster, name: str) -> None:
    """One table of one name in both clusters, with the ids 1 and 2."""
    for number, cluster in enumerate((east, west), 1):
        cluster.controller.add_table(f"{name.lower()}_copy")
        cluster.controller.upload_ids(f"{name.lower()}_copy", number)
    east.controller.add_logical_table(name, {f"{name.lower()}_copy": True})


def test_pinot_drops_a_member_everywhere_that_is_disabled_in_one_cluster(
    east: Cluster, west: Cluster, pinot: Role, ours: Broker
) -> None:
    federate(east, west, "halted")
    await_ids(pinot.url, "halted", [1, 2])
    west.controller.call("PUT", "/tables/halted_copy/state?type=offline&state=disable")
    await_ids(pinot.url, "halted", [], 191)
    await_ids(ours.url, "halted", [1], 191)


def test_pinot_refuses_a_logical_table_with_a_capital(
    east: Cluster, west: Cluster, pinot: Role, ours: Broker
) -> None:
    federate(east, west, "Capital")
    await_ids(ours.url, "Capital", [1, 2])
    await_ids(pinot.url, "Capital", [], 700)


def test_pinot_fails_on_a_remote_reference_table(
    east: Cluster, west: Cluster, pinot: Role, ours: Broker
) -> None:
    west.controller.add_table("distant_far")
    west.controller.upload_ids("distant_far", 2)
    east.controller.add_logical_table("distant", {"distant_far": True})
    await_ids(ours.url, "distant", [2])
    eventually(lambda: respond(pinot.url, "SELECT id FROM distant").status, 500)


def test_pinot_drops_replies_of_a_member_with_a_narrower_type(
    east: Cluster, west: Cluster, pinot: Role, ours: Broker
) -> None:
    east.controller.add_table("drifted_near", schema_of(id="LONG"))
    east.controller.upload_ids("drifted_near", 1)
    west.controller.add_table("drifted_far")
    west.controller.upload_ids("drifted_far", 2)
    members = {"drifted_near": False, "drifted_far": True}
    east.controller.add_logical_table("drifted", members, schema_of(id="LONG"))
    await_ids(ours.url, "drifted", [1, 2])
    eventually(lambda: respond(pinot.url, "SELECT id FROM drifted").codes, {500})


def test_pinot_gives_short_totals_unflagged_when_servers_trim_groups(
    east: Cluster, west: Cluster, pinot: Role, ours: Broker
) -> None:
    # The id 0 is last in each cluster, and first in all.
    for cluster, first in (east, 10), (west, 20):
        ids = [0, 0, *list(range(first, first + 6)) * 3]
        cluster.controller.add_table("trimmed_copy")
        cluster.controller.upload("trimmed_copy", "all", json.dumps([{"id": n} for n in ids]))
    east.controller.add_logical_table("trimmed", {"trimmed_copy": True})
    for url in pinot.url, ours.url:
        await_ids(url, "trimmed", [0, 0, 0, 0, 10, 10, 10, 11, 11, 11])
    sql = (
        "SET minServerGroupTrimSize=1; "
        "SELECT id, COUNT(*) FROM trimmed GROUP BY id ORDER BY COUNT(*) DESC, id LIMIT 1"
    )
    assert respond(ours.url, sql).rows == [(0, 4)]
    short = respond(pinot.url, sql)
    assert (short.rows, short.codes) == ([(10, 3)], set())


def test_pinot_skips_a_remote_without_an_address_and_lowers_a_limit_unflagged(
    jvm: Jvm, east: Cluster, west: Cluster
) -> None:
    federate(east, west, "capped")
    east.controller.upload_ids("capped_copy", 3)
    role = east.broker(west=west.zookeeper).configure(
        "pinot.remote.cluster.names=west,nowhere",
        "pinot.broker.enable.query.limit.override=true",
        "pinot.broker.query.response.limit=2",
    )
    await_ids(jvm.start(role).url, "capped", [1, 2])


def test_pinot_explains_the_servers_plans_and_has_no_cluster_name(
    east: Cluster, west: Cluster, pinot: Role, ours: Broker
) -> None:
    federate(east, west, "plain")
    for url in pinot.url, ours.url:
        await_ids(url, "plain", [1, 2])
    sql = "EXPLAIN PLAN FOR SELECT id FROM plain"
    plan = respond(pinot.url, sql)
    assert "DOC_ID_SET" in str(plan.rows)
    assert plan.head()[:4] == respond(ours.url, sql).head()[:4]
    sql = "SELECT $clusterName FROM plain ORDER BY id"
    assert respond(pinot.url, sql).codes == {200}
    assert respond(ours.url, sql).rows == [("east",), ("west",)]


def test_pinot_rounds_long_columns_that_it_compares(
    east: Cluster, pinot: Role, ours: Broker
) -> None:
    schema = schema_of(id="INT", low="LONG", high="LONG")
    east.controller.add_table("huge_near", schema)
    east.controller.upload(
        "huge_near", "all", json.dumps({"id": 1, "low": 2**53, "high": 2**53 + 1})
    )
    east.controller.add_logical_table("huge", {"huge_near": False}, schema)
    for url, rows in (pinot.url, []), (ours.url, [(1,)]):
        await_ids(url, "huge", [1])
        assert respond(url, "SELECT id FROM huge WHERE low < high").rows == rows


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


def test_pinot_cancels_by_default_but_not_at_the_documented_path(
    east: Cluster, pinot: Role
) -> None:
    assert http.get(f"{pinot.url}/queries").json() == {}
    assert "HTTP 404 Not Found" in http.delete(f"{east.controller.url}/queryClient/x").text
    assert "HTTP 404 Not Found" not in http.delete(f"{east.controller.url}/clientQuery/x").text


def test_pinot_enforces_application_quotas_but_no_multi_stage_quota_of_a_logical_table(
    east: Cluster, pinot: Role
) -> None:
    controller = east.controller
    controller.add_table("rationed_near")
    controller.upload_ids("rationed_near", 1)
    controller.add_logical_table("rationed", {"rationed_near": False})
    await_ids(pinot.url, "rationed", [1])

    def codes_of_a_burst(option: str) -> set[int]:
        sql = f"SET {option}; SELECT id FROM rationed"
        return {code for _ in range(30) for code in respond(pinot.url, sql).codes}

    controller.call("POST", "/applicationQuotas/greedy?maxQueriesPerSecond=1")
    eventually(lambda: codes_of_a_burst("applicationName='greedy'"), {429})
    config = controller.call("GET", "/logicalTables/rationed")
    limited = config | {"quota": {"maxQueriesPerSecond": "1"}}
    controller.call("PUT", "/logicalTables/rationed", json=limited)
    eventually(lambda: codes_of_a_burst("useMultistageEngine=false"), {429})
    assert codes_of_a_burst("useMultistageEngine=true") == set()


def test_pinots_multi_stage_engine_says_nothing_of_a_disabled_member_or_a_lost_segment(
    east: Cluster, pinot: Role
) -> None:
    controller = east.controller
    members = dict.fromkeys(("patchy_whole", "patchy_halted", "patchy_lost"), False)
    for number, member in enumerate(members):
        controller.add_table(member)
        controller.upload_ids(member, number)
    controller.add_logical_table("patchy", members)
    await_ids(pinot.url, "patchy", [0, 1, 2])
    controller.call("PUT", "/tables/patchy_halted/state?type=offline&state=disable")
    # A segment in ERROR is not new, so it gets no grace.
    view = controller.call("GET", "/zk/get?path=/east/EXTERNALVIEW/patchy_lost_OFFLINE")
    view["mapFields"] = {"ids_2": dict.fromkeys(view["mapFields"]["ids_2"], "ERROR")}
    eventually(lambda: 191 in respond(pinot.url, "SELECT id FROM patchy").codes, True)
    time.sleep(2)
    controller.call("PUT", "/zk/put?path=/east/EXTERNALVIEW/patchy_lost_OFFLINE", json=view)
    await_ids(pinot.url, "patchy", [0], 191, 305)
    response = respond(pinot.url, "SET useMultistageEngine=true; SELECT id FROM patchy")
    assert (response.rows, response.codes) == ([(0,)], set())


def test_pinot_takes_an_odd_value_of_the_option_for_false(
    east: Cluster, west: Cluster, pinot: Role
) -> None:
    federate(east, west, "opted")
    await_ids(pinot.url, "opted", [1, 2])
    response = respond(pinot.url, "SET enableMultiClusterRouting=1; SELECT id FROM opted")
    assert (response.rows, response.codes) == ([(1,)], set())
