"""Hybrid tables, whose realtime halves real servers consume from a stream."""

import json
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from conformance.pinot.answers import MULTI_STAGE, await_ids, difference, respond
from conformance.pinot.clusters import Cluster, Jvm, Role, fakes
from conformance.pinot.controller import IDS, TIME, Json, with_time
from conformance.pinot.stream import Stream
from support.programs import Broker, http

Spelling = Callable[[datetime], object]
TIMES: dict[str, tuple[str, str, Spelling]] = {
    "millis": ("LONG", "1:MILLISECONDS:EPOCH", lambda time: int(time.timestamp()) * 1000),
    "days": ("INT", "1:DAYS:EPOCH", lambda time: int(time.timestamp()) // 86400),
    "text": ("STRING", "1:DAYS:SIMPLE_DATE_FORMAT:yyyy-MM-dd", lambda time: f"{time:%Y-%m-%d}"),
    "stamps": ("TIMESTAMP", "1:MILLISECONDS:TIMESTAMP", lambda time: f"{time:%Y-%m-%d %H:%M:%S}"),
}
SCHEMA = with_time(IDS)
# Of two clusters, each with five days pushed. The last of those is read from the realtime half.
EVEN_IDS = [1, 2, 3, 4, 105, 106, 107, 1001, 1002, 1003, 1004, 1105, 1106, 1107]
QUERIES = (
    "SELECT * FROM {} ORDER BY id LIMIT 99",
    "SELECT COUNT(*), SUM(id), MIN(id), DISTINCTCOUNT(at_time) FROM {}",
    "SELECT at_time, SUM(id) FROM {} GROUP BY at_time ORDER BY at_time LIMIT 99",
    "SELECT id FROM {} WHERE id IN (3, 5, 103, 105) ORDER BY id DESC",
    "SELECT DISTINCT at_time FROM {} WHERE id < 107 ORDER BY at_time",
)


def rows_of(days: Iterable[int], first_id: int, kind: str = "millis") -> list[Json]:
    """A row a day. Its id is the day plus `first_id`, and so tells which table gave it."""
    start = datetime(2024, 1, 1, tzinfo=UTC)
    return [{"id": first_id + day, TIME: TIMES[kind][2](start + timedelta(day))} for day in days]


def add_hybrid(
    cluster: Cluster, name: str, folder: Path, pushed_days: int, first_id: int, kind: str = "millis"
) -> Stream:
    """The realtime half has the days 1 to 7, from `first_id` + 100; in east, in three segments."""
    schema = with_time(IDS, *TIMES[kind][:2])
    cluster.controller.add_table(name, schema)
    if pushed_days:
        rows = rows_of(range(1, pushed_days + 1), first_id, kind)
        cluster.controller.upload(name, "pushed", json.dumps(rows))
    stream = Stream(folder / cluster.name / name)
    stream.append(rows_of(range(1, 8), first_id + 100, kind))
    stream.add_table(cluster.controller, name, schema, 3 if cluster.name == "east" else 1000)
    return stream


def add_logical_hybrid(east: Cluster, name: str, members: list[str]) -> None:
    """The first member is in east, and sets the boundary."""
    offline, realtime = f"{members[0]}_OFFLINE", f"{members[0]}_REALTIME"
    halves = [f"{member}_{kind}" for member in members for kind in ("OFFLINE", "REALTIME")]
    boundary = {"boundaryStrategy": "min", "parameters": {"includedTables": [offline]}}
    east.controller.add_logical_table(
        name,
        {members[0]: True},
        SCHEMA,
        physicalTableConfigMap={half: {"multiCluster": True} for half in halves},
        refRealtimeTableName=realtime,
        timeBoundaryConfig=boundary,
    )


@pytest.mark.parametrize("kind", TIMES)
def test_a_hybrid_table_is_cut_at_pinots_boundary_in_both_engines(
    kind: str, east: Cluster, pinot: Role, ours: Broker, tmp_path: Path
) -> None:
    name = f"hybrid_{kind}"
    add_hybrid(east, name, tmp_path, 5, 0, kind)
    for url in pinot.url, ours.url:
        await_ids(url, name, [1, 2, 3, 4, 105, 106, 107], prefix="")
    for table in name, f"{name}_OFFLINE", f"{name}_REALTIME":
        for engine in "", MULTI_STAGE:
            for sql in QUERIES:
                wanted, found = (
                    respond(url, sql.format(table), engine) for url in (pinot.url, ours.url)
                )
                assert (found, found.codes) == (wanted, set()), engine + sql.format(table)
    boundaries = [http.get(f"{url}/debug/timeBoundary/{name}") for url in (pinot.url, ours.url)]
    assert boundaries[0].json() == boundaries[1].json()


def test_a_hybrid_table_across_clusters_answers_as_in_pinot_and_follows_its_stream(
    east: Cluster, west: Cluster, pinot: Role, ours: Broker, tmp_path: Path
) -> None:
    add_hybrid(east, "even_near", tmp_path, 5, 0)
    stream = add_hybrid(west, "even_far", tmp_path, 5, 1000)
    add_logical_hybrid(east, "even", ["even_near", "even_far"])
    await_ids(ours.url, "even", EVEN_IDS)
    stream.append(rows_of(range(8, 12), 1100))
    for url in pinot.url, ours.url:
        await_ids(url, "even", [*EVEN_IDS, 1108, 1109, 1110, 1111])
    assert [difference(sql.format("even"), pinot.url, ours.url) for sql in QUERIES] == [None] * 5


def test_pinots_broker_answers_the_same_over_a_fake_hybrid_table(
    jvm: Jvm, east: Cluster, west: Cluster, pinot: Role, tmp_path: Path
) -> None:
    add_hybrid(east, "mimic_near", tmp_path, 5, 0)
    add_hybrid(west, "mimic_far", tmp_path, 5, 1000)
    add_logical_hybrid(east, "mimic", ["mimic_near", "mimic_far"])
    halves = {"OFFLINE": rows_of(range(1, 6), 1000), "REALTIME": rows_of(range(1, 8), 1100)}
    columns = {"id": "INT", TIME: "LONG"}
    tables = {
        f"mimic_far_{kind}": {"columns": columns, "time_column": TIME, "rows": rows}
        for kind, rows in halves.items()
    }
    with fakes(tmp_path, clusters={"west": {"tables": tables}}) as federation:
        over_fakes = jvm.start(east.broker(west=federation["ZK"]))
        for url in pinot.url, over_fakes.url:
            await_ids(url, "mimic", EVEN_IDS)
        for sql in QUERIES:
            assert difference(sql.format("mimic"), pinot.url, over_fakes.url) is None


def test_pinot_loses_rows_unflagged_where_clusters_have_different_boundaries(
    east: Cluster, west: Cluster, pinot: Role, ours: Broker, tmp_path: Path
) -> None:
    add_hybrid(east, "uneven_copy", tmp_path, 5, 0)
    add_hybrid(west, "uneven_copy", tmp_path, 2, 1000)
    add_logical_hybrid(east, "uneven", ["uneven_copy"])
    await_ids(ours.url, "uneven", [1, *range(102, 108), 1001, *range(1102, 1108)])
    await_ids(pinot.url, "uneven", [1, 2, 3, 4, 105, 106, 107, 1001, 1002, 1105, 1106, 1107])


def test_pinot_leaves_offline_rows_out_unflagged_where_there_is_no_boundary(
    east: Cluster, pinot: Role, ours: Broker, tmp_path: Path
) -> None:
    add_hybrid(east, "uncut_empty", tmp_path, 0, 0)
    add_hybrid(east, "uncut_full", tmp_path, 9, 1000)
    add_logical_hybrid(east, "uncut", ["uncut_empty", "uncut_full"])
    realtime = [*range(101, 108), *range(1101, 1108)]
    await_ids(ours.url, "uncut", [*range(101, 108), *range(1001, 1009)])
    await_ids(pinot.url, "uncut", realtime)
