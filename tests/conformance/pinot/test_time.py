"""Servers in another time zone than the broker, and the timestamp index."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from conformance.pinot.answers import MULTI_STAGE, respond
from conformance.pinot.clusters import Cluster, Jvm, Role, cuvee_broker
from conformance.pinot.controller import TIME, Json, schema_of, with_time
from conformance.pinot.stream import Stream
from support.programs import Broker, eventually

ZONE = "America/Los_Angeles"
SCHEMA = with_time(schema_of(id="INT", said="STRING"), "TIMESTAMP", "1:MILLISECONDS:TIMESTAMP")
START = datetime(2024, 1, 1, tzinfo=UTC)
# The clocks of that zone skip the third, and show the fourth twice.
TEXTS = (
    *("2024-01-01 02:00:00", "2024-7-1 3:4:5.06", "2024-03-10 02:30:00", "2024-11-03 01:30:00"),
    *("2024-11-03 00:59:59", "2024-03-10 03:00:00", "2024-01-01T02:00:00+09:00", "2024-06-01"),
    "1704074400000",
)
TEXT_QUERIES = (
    "SELECT id, at_time, CAST(at_time AS STRING) FROM hours ORDER BY id LIMIT 99",
    "SELECT id, CAST(CAST(said AS TIMESTAMP) AS LONG) FROM hours ORDER BY id LIMIT 99",
    "SELECT id FROM hours WHERE at_time IN ('2024-01-01 02:00:00', '2024-01-02') ORDER BY id",
    "SELECT COUNT(*) FILTER (WHERE at_time < '2024-01-01 09:00:00') FROM hours",
    "SELECT CASE WHEN id = 1 THEN '2024-05-05 05:00:00' ELSE at_time END FROM hours "
    "ORDER BY id LIMIT 3",
    "SELECT id, CONCAT(CAST(at_time + 120 AS TIMESTAMP), '') FROM hours ORDER BY id LIMIT 3",
)


def hourly_rows(hours: range) -> list[Json]:
    times = {hour: int((START + timedelta(hours=hour)).timestamp()) * 1000 for hour in hours}
    return [{"id": hour, TIME: times[hour], "said": TEXTS[hour % len(TEXTS)]} for hour in hours]


def add_hours(cluster: Cluster, folder: Path) -> None:
    """A hybrid table of 48 hours. The first 30 are pushed, and the last 21 are streamed."""
    routing = {"segmentPrunerTypes": ["time"]}
    segments = {"replication": "1", "timeColumnName": TIME, "segmentPushFrequency": "HOURLY"}
    cluster.controller.add_table("hours", SCHEMA, routing=routing, segmentsConfig=segments)
    for first in (0, 6):
        rows = hourly_rows(range(first, 30 if first else 6))
        cluster.controller.upload("hours", f"from_{first}", json.dumps(rows))
    stream = Stream(folder / cluster.name)
    stream.append(hourly_rows(range(27, 48)))
    stream.add_table(cluster.controller, "hours", SCHEMA)


@pytest.fixture(scope="module")
def california(tmp_path_factory: pytest.TempPathFactory) -> Iterator[tuple[Cluster, Role]]:
    """A cluster whose nodes are all in ZONE, and Pinot's broker in it."""
    folder = tmp_path_factory.mktemp("california")
    with Jvm(folder / "pinot.log", f"-Duser.timezone={ZONE}") as jvm:
        cluster = Cluster(jvm, "california", servers=1)
        broker = jvm.start(cluster.broker())
        add_hours(cluster, folder / "streams")
        eventually(lambda: respond(broker.url, "SELECT COUNT(*) FROM hours", "").rows, [(48,)], 90)
        yield cluster, broker


@pytest.mark.parametrize("prefix", ["", MULTI_STAGE], ids=["single_stage", "multi_stage"])
def test_a_broker_in_utc_reads_servers_in_los_angeles_by_utc(
    california: tuple[Cluster, Role], prefix: str
) -> None:
    with cuvee_broker(california[0].broker().configure("user.timezone=UTC")) as broker:
        eventually(lambda: respond(broker.url, "SELECT COUNT(*) FROM hours", prefix).rows, [(48,)])
        expected = {
            "SELECT id FROM hours WHERE at_time = '2024-01-01 02:00:00'": [(2,)],
            "SELECT at_time, CAST(at_time AS STRING) FROM hours WHERE id = 2": [
                ("2024-01-01 02:00:00.0", "2024-01-01 02:00:00.0")
            ],
            "SELECT CAST(said AS TIMESTAMP) FROM hours WHERE id IN (1, 2, 6, 7) ORDER BY id": [
                ("2024-07-01 03:04:05.06",),
                ("2024-03-10 02:30:00.0",),
                ("2023-12-31 17:00:00.0",),
                ("2024-06-01 00:00:00.0",),
            ],
        }
        assert {sql: respond(broker.url, sql, prefix).rows for sql in expected} == expected


def test_a_broker_in_the_zone_of_its_servers_answers_as_pinots_does(
    california: tuple[Cluster, Role],
) -> None:
    cluster, pinot = california
    with cuvee_broker(cluster.broker().configure(f"user.timezone={ZONE}")) as broker:
        eventually(lambda: respond(broker.url, "SELECT COUNT(*) FROM hours", "").rows, [(48,)])
        for sql in TEXT_QUERIES:
            theirs = respond(pinot.url, sql, "")
            assert theirs.rows, f"{sql}: {theirs}"
            assert respond(broker.url, sql, "") == theirs, sql


def test_a_timestamp_index_types_date_trunc_and_adds_columns(
    east: Cluster, pinot: Role, ours: Broker
) -> None:
    index = [{"name": TIME, "timestampConfig": {"granularities": ["DAY", "MONTH"]}}]
    east.controller.add_table("indexed", SCHEMA, fieldConfigList=index)
    east.controller.upload("indexed", "rows", json.dumps(hourly_rows(range(0, 1000, 100))))
    count = "SELECT COUNT(*) FROM indexed"
    eventually(lambda: [respond(at.url, count, "").rows for at in (pinot, ours)], [[(10,)]] * 2)
    for sql in (
        "SELECT * FROM indexed ORDER BY id",
        "SELECT DATETRUNC('DAY', at_time), DATETRUNC('HOUR', at_time) FROM indexed ORDER BY id",
        "SELECT DATETRUNC('month', at_time), COUNT(*) FROM indexed GROUP BY 1 ORDER BY 1",
        "SELECT $at_time$DAY, $at_time$MONTH FROM indexed ORDER BY id",
        "SELECT MAX($at_time$DAY) FROM indexed WHERE $at_time$MONTH = '2024-01-01 00:00:00'",
        "SELECT CAST(DATETRUNC('DAY', at_time, 'MILLISECONDS') AS STRING) FROM indexed ORDER BY id",
        MULTI_STAGE + "SELECT DATETRUNC('DAY', at_time) FROM indexed ORDER BY id",
    ):
        theirs = respond(pinot.url, sql, "")
        assert theirs.rows, f"{sql}: {theirs}"
        assert respond(ours.url, sql, "") == theirs, sql
