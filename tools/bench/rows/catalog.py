"""`cuvee-broker` before a distant ensemble of real ZooKeeper that holds 120,000 segments."""

import gzip
import json
import random
import socket
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from bench.ensemble import Ensemble, SlowLinks
from bench.figure import Figure
from bench.measures import resident_megabytes
from support.programs import Answer, Broker, eventually, http

SEGMENTS = 120_000
ROUND_TRIP_SECONDS = 0.08
START_SECONDS_MAX = 10
MEGABYTES_MAX = 150
SESSION_SECONDS = 30
SERVERS = [f"Server_pinot-server-{n}.pinot-server-headless.svc_8098" for n in range(12)]
REPLICAS = 3
PARTITIONS = 16
HOUR_MS = 3_600_000
FIRST_HOUR = 350_000  # Late in 2009.
STORE = "/big/PROPERTYSTORE"

Znode = tuple[str, bytes]


class Layout(NamedTuple):
    name: str
    tables: int
    is_pruned: bool  # By time and by partition.
    is_hybrid: bool

    @property
    def segments_each(self) -> int:
        return SEGMENTS // self.tables


LAYOUTS = (
    Layout("4 plain tables", 4, is_pruned=False, is_hybrid=False),
    Layout("4 hybrid, pruned tables", 4, is_pruned=True, is_hybrid=True),
    Layout("2,000 pruned tables", 2000, is_pruned=True, is_hybrid=False),
)


def record(path: str, simple: dict[str, object], maps: object = None) -> Znode:
    """As Helix writes it."""
    texts = {key: it if isinstance(it, str) else json.dumps(it) for key, it in simple.items()}
    fields = {"simpleFields": texts, "mapFields": maps or {}, "listFields": {}}
    # Only the states are indented, since Python is slow at that.
    data = json.dumps(
        {"id": path.rpartition("/")[2], **fields}, indent=2 if maps else None
    ).encode()
    return path, gzip.compress(data, 6) if len(data) > 1_024_000 else data


def segment_name(table: str, number: int) -> str:
    start = (FIRST_HOUR + number) * HOUR_MS
    return f"{table}_{start}_{start + HOUR_MS - 1}_{number}"


def metadata(table: str, number: int, hour: int) -> Znode:
    name = segment_name(table, number)
    by_k = {"numPartitions": PARTITIONS, "partitions": [number % PARTITIONS]}
    fields: dict[str, object] = {
        "segment.crc": 2_608_211_677 + number,
        "segment.creation.time": (hour + 2) * HOUR_MS,
        "segment.download.url": f"s3://warehouse-deep-store/pinot/controller-data/{table}/{name}",
        "segment.end.time": (hour + 1) * HOUR_MS - 1,
        "segment.index.version": "v3",
        "segment.partition.metadata": {
            "columnPartitionMap": {"k": by_k | {"functionName": "Modulo", "functionConfig": None}}
        },
        "segment.push.time": (hour + 2) * HOUR_MS,
        "segment.size.in.bytes": 300_000_000,
        "segment.start.time": hour * HOUR_MS,
        "segment.time.unit": "MILLISECONDS",
        "segment.total.docs": 5_000_000,
    }
    return record(f"{STORE}/SEGMENTS/{table}_OFFLINE/{name}", fields)


def table_records(table: str, kind: str, segments: int, is_pruned: bool) -> Iterator[Znode]:
    config: dict[str, object] = {
        "tableName": f"{table}_{kind}",
        "tableType": kind,
        "tenants": {"broker": "DefaultTenant", "server": "DefaultTenant"},
        "segmentsConfig": {"timeColumnName": "at", "replication": str(REPLICAS)},
        "tableIndexConfig": {},
        "metadata": {},
    }
    if is_pruned:
        by_k = {"k": {"functionName": "Modulo", "numPartitions": PARTITIONS}}
        config["tableIndexConfig"] = {"segmentPartitionConfig": {"columnPartitionMap": by_k}}
        config["routing"] = {"segmentPrunerTypes": ["time", "partition"]}
    yield record(f"{STORE}/CONFIGS/TABLE/{table}_{kind}", config)
    dice = random.Random(table)
    states = {
        name: dict.fromkeys(sorted(dice.sample(SERVERS, REPLICAS)), "ONLINE")
        for name in sorted(segment_name(table, number) for number in range(segments))
    }
    for folder in "IDEALSTATES", "EXTERNALVIEW":
        yield record(f"/big/{folder}/{table}_{kind}", {"REPLICAS": REPLICAS}, states)


def schema(table: str) -> Znode:
    time_field = {"format": "1:MILLISECONDS:EPOCH", "granularity": "1:MILLISECONDS"}
    fields = {
        "schemaName": table,
        "dimensionFieldSpecs": [{"name": "k", "dataType": "INT"}],
        "dateTimeFieldSpecs": [{"name": "at", "dataType": "LONG", **time_field}],
    }
    return record(f"{STORE}/SCHEMAS/{table}", {"schemaJSON": fields})


def cluster(layout: Layout, server_port: int) -> Iterator[Znode]:
    yield record("/big/CONFIGS/CLUSTER/big", {})
    for server in SERVERS:
        address: dict[str, object] = {"HELIX_HOST": "127.0.0.1", "HELIX_PORT": server_port}
        yield record(f"/big/CONFIGS/PARTICIPANT/{server}", address | {"adminPort": server_port})
        yield record(f"/big/LIVEINSTANCES/{server}", {"SESSION_ID": "1"})
    yield schema("vacant")
    yield from table_records("vacant", "OFFLINE", 0, is_pruned=False)
    for table in (f"page_events_{number}" for number in range(layout.tables)):
        yield schema(table)
        yield from table_records(table, "OFFLINE", layout.segments_each, layout.is_pruned)
        if layout.is_hybrid:
            yield from table_records(table, "REALTIME", 0, layout.is_pruned)
        for number in range(layout.segments_each):
            yield metadata(table, number, FIRST_HOUR + number)


def routed(broker: Broker, table: str) -> int:
    reply = http.get(f"{broker.url}/debug/routingTable/{table}_OFFLINE").json()
    return sum(len(segments) for servers in reply.values() for segments in servers.values())


def pruned(broker: Broker, condition: str) -> int:
    sql = f"EXPLAIN PLAN FOR SELECT COUNT(*) FROM page_events_0_OFFLINE WHERE {condition}"
    reply = http.post(f"{broker.url}/query/sql", json={"sql": sql}).json()
    assert not reply["exceptions"], reply
    return int(reply["numSegmentsPrunedByBroker"])


def catching_up(
    layout: Layout, ensemble: Ensemble, broker: Broker, fault: Callable[[], None], turn: int
) -> float:
    """The seconds from the fault until the broker routes by a change made just after it."""
    began = time.perf_counter()
    fault()
    hour = FIRST_HOUR + SEGMENTS + turn
    with ensemble.client() as client:
        if layout.is_pruned:
            client.set(*metadata("page_events_0", turn, hour))
        else:
            *_, view = table_records("page_events_0", "OFFLINE", turn, is_pruned=False)
            client.set(*view)

    def has_heard() -> bool:
        answer = broker.ask("SELECT COUNT(*) FROM vacant")
        assert answer == Answer([[0]], set()), f"{answer}\n{broker.log.read_text()}"
        if layout.is_pruned:
            return pruned(broker, f'"at" = {hour * HOUR_MS}') == layout.segments_each - 1
        return routed(broker, "page_events_0") == turn

    eventually(has_heard, True, seconds=2 * SESSION_SECONDS)
    return time.perf_counter() - began


def figures(folder: Path, layout: Layout) -> Iterator[Figure]:
    # No query is sent to a server. This port is theirs, and refuses all the same.
    with socket.socket() as servers, Ensemble(folder) as ensemble:
        servers.bind(("127.0.0.1", 0))
        ensemble.create(cluster(layout, servers.getsockname()[1]))
        with SlowLinks(ensemble.ports, ROUND_TRIP_SECONDS) as links:
            began = time.perf_counter()
            with Broker.federating(folder, {"big": links.address}) as broker:
                start = time.perf_counter() - began
                yield Figure(f"{layout.name}: usable", "s", start, START_SECONDS_MAX, 1)
                for number in range(layout.tables):
                    assert routed(broker, f"page_events_{number}") == layout.segments_each
                if layout.is_pruned:
                    others = sum(number % PARTITIONS != 1 for number in range(layout.segments_each))
                    assert pruned(broker, "k = 1") == others
                if layout.is_hybrid:
                    reply = http.get(f"{broker.url}/debug/timeBoundary/page_events_0").json()
                    due = (FIRST_HOUR + layout.segments_each - 24) * HOUR_MS - 1
                    assert reply["timeValue"] == str(due), reply

                faults = {"a reset": links.reset, "an election": ensemble.kill_leader}
                for turn, (name, fault) in enumerate(faults.items(), 1):
                    seconds = catching_up(layout, ensemble, broker, fault, turn)
                    work = f"{layout.name}: current after {name}"
                    yield Figure(work, "s", seconds, SESSION_SECONDS, 1)
                assert "new session" not in broker.log.read_text()
                peak = resident_megabytes(broker.process.pid, peak=True)
                yield Figure(f"{layout.name}: peak memory", "MB", peak, MEGABYTES_MAX, 1)


def measure(folder: Path) -> Iterator[Figure]:
    for number, layout in enumerate(LAYOUTS):
        yield from figures(folder / str(number), layout)
