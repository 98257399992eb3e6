"""Basic authentication, from one config on both brokers."""

import base64
import itertools
from collections.abc import Callable

import pytest

from conformance.pinot.answers import MULTI_STAGE, contrast, expect_agreement, respond
from conformance.pinot.clusters import Cluster, Jvm, Retire, Role, cuvee_broker
from support.programs import FEDERATED, eventually, http, run

USERS = "pinot.broker.access.control.principals"
NAMES = ("admin", "reader", "blender", "guest", "halver")
RULES = (
    "pinot.broker.access.control.class=org.apache.pinot.broker.broker.BasicAuthAccessControlFactory",
    f"{USERS}={','.join(NAMES)}",
    *(f"{USERS}.{name}.password=secret" for name in NAMES),
    "pinot.broker.enable.query.cancellation=true",
    f"{USERS}.reader.tables=open,vault.open",
    f"{USERS}.halver.tables=open_OFFLINE",
    f"{USERS}.blender.tables=blend",
    f"{USERS}.guest.excludeTables=closed",
)
CALLERS = ("", "admin:wrong", "nobody:secret", *(f"{name}:secret" for name in NAMES))
# Each with its Database header.
QUERIES = (
    *((f"SELECT id FROM {table}", "") for table in ("open", "closed", "OPEN", "CLOSED")),
    *((f"SELECT id FROM {table}", "") for table in ("open_OFFLINE", "closed_OFFLINE")),
    ("SELECT id FROM open", "vault"),
    ("SELECT id FROM closed", "vault"),
    ("SELECT id FROM blend", ""),
    (f"{FEDERATED}SELECT id FROM blend ORDER BY id", ""),
    (f"{MULTI_STAGE}SELECT a.id FROM open a JOIN closed b ON a.id = b.id", ""),
    ("SELECT 1", ""),
)


# Pinot's status, where docs/differences.md lists that ours is the other of 200 and 403.
LISTED = {
    # Its rules match a name as it is written.
    ("reader", "SELECT id FROM open_OFFLINE"): 403,
    ("reader", f"{MULTI_STAGE}SELECT id FROM open_OFFLINE"): 403,
    ("reader", f"{MULTI_STAGE}SELECT id FROM OPEN"): 403,
    ("guest", "SELECT id FROM closed_OFFLINE"): 200,
    ("guest", f"{MULTI_STAGE}SELECT id FROM closed_OFFLINE"): 200,
    # Its single-stage engine wants the members granted too.
    ("blender", "SELECT id FROM blend"): 403,
    ("blender", f"{FEDERATED}SELECT id FROM blend ORDER BY id"): 403,
}


def headers_of(caller: str, database: str = "") -> dict[str, str]:
    basic = {"Authorization": "Basic " + base64.b64encode(caller.encode()).decode()}
    return (basic if caller else {}) | ({"Database": database} if database else {})


@pytest.fixture(scope="module", autouse=True)
def tables(east: Cluster, west: Cluster, pinot: Role) -> None:
    for table in "open", "closed", "vault.open", "vault.closed":
        east.controller.add_table(table)
        east.controller.upload_ids(table, 1)
    west.controller.add_table("closed")
    west.controller.upload_ids("closed", 2)
    for cluster in east, west:
        cluster.controller.add_logical_table("blend", {"closed": True})


def test_access_is_granted_and_denied_as_in_pinot(
    jvm: Jvm, east: Cluster, west: Cluster, retire: Retire, note: Callable[[str], None]
) -> None:
    guarded = jvm.start(east.broker(west=west.zookeeper).configure(*RULES))
    retire(east, f"Broker_localhost_{guarded.port}")
    with cuvee_broker(east.broker(west=west.zookeeper).configure(*RULES)) as ours:
        urls = guarded.url, ours.url
        sql, admin = "SELECT id FROM blend ORDER BY id", headers_of("admin:secret")
        eventually(lambda: [respond(url, sql, **admin).rows for url in urls], [[(1,), (2,)]] * 2)
        differences = []
        for caller, engine, (sql, database) in itertools.product(
            CALLERS, ("", MULTI_STAGE), QUERIES
        ):
            headers = headers_of(caller, database)
            wanted, found = (respond(url, sql, engine, **headers) for url in urls)
            case = f"{caller} {database} {engine}{sql}"
            if status := LISTED.get((caller.removesuffix(":secret"), engine + sql)):
                assert (wanted.status, {status, found.status}) == (status, {200, 403}), case
            else:
                differences.append(contrast(case, wanted, found))
        for caller, path in itertools.product(CALLERS, ("/health", "/queries")):
            replies = [http.get(url + path, headers=headers_of(caller)) for url in urls]
            assert replies[0].status_code == replies[1].status_code, f"{caller} {path}"
    expect_agreement(differences, note)
    note(f"{len(LISTED)} more differ as listed")


def test_pinot_applies_row_filters_which_stop_our_start(
    jvm: Jvm, east: Cluster, retire: Retire
) -> None:
    filters = "pinot.broker.enable.row.column.level.auth=true", f"{USERS}.reader.open.rls=id > 1"
    role = east.broker().configure(*RULES, *filters)
    refused = run("cuvee-broker", "-configFileName", role.file)
    assert refused.returncode == 2, refused.stderr
    url, sql = jvm.start(role).url, "SELECT COUNT(*) FROM open"
    retire(east, f"Broker_localhost_{role.port}")
    eventually(lambda: respond(url, sql, "", **headers_of("admin:secret")).rows, [(1,)])
    assert respond(url, sql, "", **headers_of("reader:secret")).rows == [(0,)]
