"""cluster(), clusterAllReplicas() and the system tables, over real servers.

Pinot has none of them. What they should give is worked out from each cluster's own broker and
controller.
"""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pytest

from conformance.pinot.answers import MULTI_STAGE, await_ids, respond
from conformance.pinot.clusters import Cluster, Role, cuvee_broker
from support.programs import Broker, eventually, http

# East owns the ids that 3 divides, and has one replica. West has two.
SEGMENTS = {"east": [[0, 3], [-6]], "west": [[1, 2], [-1, 4], [5]]}
EVERY = "clusterAllReplicas('world', default.sharded)"
ONCE = "cluster('{all}', default, sharded, id)"


@pytest.fixture(scope="module")
def broker(east: Cluster, west: Cluster, pinot: Role, west_broker: Role) -> Iterator[Broker]:
    for cluster, own in (east, pinot), (west, west_broker):
        cluster.controller.add_table("sharded", replicas=1 if cluster is east else 2)
        for number, ids in enumerate(SEGMENTS[cluster.name]):
            cluster.controller.upload("sharded", f"s{number}", json.dumps([{"id": n} for n in ids]))
        ids = sorted(n for segment in SEGMENTS[cluster.name] for n in segment)
        await_ids(own.url, "sharded", ids, prefix="")
    settings = "cuvee.remote_servers.world=east,west:2", "cuvee.macros.all=world"
    with cuvee_broker(east.broker(west=west.zookeeper).configure(*settings)) as broker:
        eventually(lambda: rows(broker, f"SELECT COUNT(*) FROM {EVERY}"), [(13,)])
        yield broker


@pytest.fixture(params=["", MULTI_STAGE], ids=["single-stage", "multi-stage"])
def engine(request: pytest.FixtureRequest) -> str:
    return str(request.param)


def rows(broker: Broker | Role, sql: str, engine: str = "") -> list[tuple[Any, ...]]:
    response = respond(broker.url, sql, engine)
    assert not response.codes, response
    return sorted(response.rows)


def test_cluster_gives_what_each_clusters_own_broker_does(
    engine: str, broker: Broker, pinot: Role, west_broker: Role
) -> None:
    selection, totals = "id, $segmentName, $docId", "COUNT(*), SUM(id), DISTINCTCOUNT(id)"
    for columns, grouping in (selection, ""), (totals, "GROUP BY _shard_num"):
        wanted = [
            (number, *row)
            for number, own in enumerate((pinot, west_broker), 1)
            for row in rows(own, f"SELECT {columns} FROM sharded WHERE id <> 4")
        ]
        sql = f"SELECT _shard_num, {columns} FROM {ONCE} WHERE id <> 4 {grouping}"
        assert rows(broker, sql, engine) == wanted


def test_cluster_all_replicas_reads_each_replica_on_its_own_server(
    engine: str, broker: Broker, east: Cluster, west: Cluster
) -> None:
    held: Counter[tuple[str, str]] = Counter()
    for cluster in east, west:
        ideal = cluster.controller.call("GET", "/tables/sharded/idealstate")["OFFLINE"]
        for segment, servers in ideal.items():
            for server in servers:
                held[server, segment] += len(SEGMENTS[cluster.name][int(segment[1:])])
    shards = sorted({server for server, _ in held})
    wanted = [(shards.index(at) + 1, segment, count) for (at, segment), count in held.items()]
    sql = f"SELECT _shard_num, $segmentName, COUNT(*) FROM {EVERY} GROUP BY 1, 2"
    assert rows(broker, sql, engine) == sorted(wanted)
    hosts = rows(broker, f"SELECT DISTINCT hostName(), $hostName FROM {EVERY}", engine)
    assert hosts == [("localhost", "localhost")]


def test_the_shard_number_can_be_aggregated_and_selected_alone(engine: str, broker: Broker) -> None:
    sql = f"SELECT SUM(_shard_num), MAX(_shard_num), COUNT(DISTINCT _shard_num) FROM {EVERY}"
    assert rows(broker, sql, engine) == [(3 * 1 + 5 * 2 + 5 * 3, 3, 3)]
    assert rows(broker, f"SELECT DISTINCT _shard_num FROM {EVERY}", engine) == [(1,), (2,), (3,)]
    assert rows(broker, f"SELECT _shard_num FROM {EVERY} WHERE id = 5", engine) == [(2,), (3,)]


def test_two_calls_can_be_subtracted_and_joined(broker: Broker) -> None:
    sql = f"SELECT id FROM {ONCE} EXCEPT SELECT id FROM cluster('default', sharded)"
    assert rows(broker, sql, MULTI_STAGE) == [(-1,), (1,), (2,), (4,), (5,)]
    sql = f"SELECT a._shard_num, COUNT(*) FROM {ONCE} a JOIN {EVERY} b ON a.id = b.id GROUP BY 1"
    assert rows(broker, sql, MULTI_STAGE) == [(1, 3), (2, 10)]


def test_a_sharding_key_spares_the_other_cluster(engine: str, broker: Broker) -> None:
    sql = f"{engine}SET optimize_skip_unused_shards=1; SELECT id FROM {ONCE} WHERE id = -6"
    response = http.post(f"{broker.url}/query/sql", json={"sql": sql}).json()
    assert (response["resultTable"]["rows"], response["numServersQueried"]) == ([[-6]], 1)
    skipping = f"{engine}SET optimize_skip_unused_shards=1; "
    assert rows(broker, f"SELECT id FROM {ONCE} WHERE id IN (-1, 3)", skipping) == [(-1,), (3,)]


def test_a_shard_without_the_table_fails_the_query_unless_skipped(
    engine: str, broker: Broker, west: Cluster
) -> None:
    table = "lone_multi" if engine else "lone_single"
    west.controller.add_table(table)
    west.controller.upload_ids(table, 7)
    source = f"cluster('world', default.{table})"
    await_ids(broker.url, source, [7], 190, prefix=f"{engine}SET skip_unavailable_shards=1; ")
    await_ids(broker.url, source, [], 190, prefix=engine)


def test_the_system_tables_show_real_servers_and_segments(
    engine: str, broker: Broker, east: Cluster, west: Cluster
) -> None:
    sql = "SELECT shard_name, port FROM system.clusters WHERE cluster = 'world' AND is_active"
    # Other test files may have added servers.
    assert set(rows(broker, sql, engine)) >= {
        (cluster.name, server.port) for cluster in (east, west) for server in cluster.servers
    }
    replicas = [
        (name, f"s{number}", "ONLINE", len(ids))
        for name, copies in (("east", 1), ("west", 2))
        for number, ids in enumerate(SEGMENTS[name])
        for _ in range(copies)
    ]
    sql = "SELECT cluster, segment, state, rows FROM system.segments"
    assert rows(broker, f"{sql} WHERE table = 'sharded_OFFLINE'", engine) == replicas
