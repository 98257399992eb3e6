"""What docs/differences.md says of Pinot's broker over real servers, beside what ours does."""

import json

import pytest

from conformance.pinot.answers import await_ids, respond
from conformance.pinot.clusters import Cluster, Jvm, Retire, Role
from conformance.pinot.controller import schema_of
from support.programs import Broker, eventually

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
        await_ids(url, "trimmed", sorted([0] * 4 + [*range(10, 16), *range(20, 26)] * 3))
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


def test_pinot_takes_one_server_id_in_two_clusters_for_one_server(
    jvm: Jvm, east: Cluster, west: Cluster, pinot: Role, ours: Broker, retire: Retire
) -> None:
    for number, cluster in enumerate((east, west), 1):
        jvm.start(cluster.server().configure("pinot.server.instance.id=Server_namesake"))
        retire(cluster, "Server_namesake")
        cluster.controller.call("PUT", "/instances/Server_namesake/updateTags?tags=Same_OFFLINE")
        cluster.controller.add_table("merged_copy", tenants={"server": "Same"})
        cluster.controller.upload_ids("merged_copy", number)
    east.controller.add_logical_table("merged", {"merged_copy": True})
    await_ids(ours.url, "merged", [1, 2])
    # The one server lacks a segment, and the rows of its other one are kept.
    await_ids(pinot.url, "merged", [1], 235)


def test_pinot_has_no_cluster_functions_and_takes_system_for_an_ordinary_database(
    east: Cluster, pinot: Role
) -> None:
    east.controller.add_table("system.plain")
    east.controller.upload_ids("system.plain", 1)
    await_ids(pinot.url, '"system".plain', [1], prefix="")
    for sql in (
        "SELECT id FROM cluster('east', 'system', 'plain')",
        "SELECT id FROM clusterAllReplicas('east', 'system', 'plain')",
        'SELECT hostName() FROM "system".plain',
    ):
        assert respond(pinot.url, sql, "").codes, sql


def test_pinot_takes_an_odd_value_of_the_option_for_false(
    east: Cluster, west: Cluster, pinot: Role
) -> None:
    federate(east, west, "opted")
    await_ids(pinot.url, "opted", [1, 2])
    response = respond(pinot.url, "SET enableMultiClusterRouting=1; SELECT id FROM opted")
    assert (response.rows, response.codes) == ([(1,)], set())
