"""Settings of a table that change its answers: upsert, dedup, and what ingestion does to rows."""

import json
from pathlib import Path
from typing import Any

import pytest

from conformance.pinot.answers import MULTI_STAGE, NULLS, await_ids, respond
from conformance.pinot.clusters import Cluster, Role, cuvee_broker
from conformance.pinot.controller import TIME, Controller, Json, schema_of, with_time
from conformance.pinot.federations import Federations
from conformance.pinot.stream import Stream
from support.programs import Broker, eventually

KEYED = schema_of(id="INT", version="INT", status="STRING", gone="BOOLEAN") | {
    "primaryKeyColumns": ["id"]
}
ROUTING: Json = {"routing": {"instanceSelectorType": "strictReplicaGroup"}}
HALVES = {"columnPartitionMap": {"id": {"functionName": "Modulo", "numPartitions": 2}}}
STATUSES = "SELECT id, status FROM {} ORDER BY id"


def upsert(**more: object) -> Json:
    settings = {"mode": "FULL", "comparisonColumns": ["version"], "deleteRecordColumn": "gone"}
    return ROUTING | {"upsertConfig": settings | more}


def records(*rows: tuple[int, int, str]) -> list[Json]:
    return [
        {"id": key, "version": version, "status": status, "gone": status == "gone", TIME: 2**40}
        for key, version, status in rows
    ]


def add_halved(controller: Controller, name: str, **more: object) -> None:
    """Two partitions with a segment each, on both servers."""
    indexes = {"segmentPartitionConfig": HALVES}
    controller.add_table(name, KEYED, 2, tableIndexConfig=indexes, **upsert(**more))
    controller.upload(name, "odd", json.dumps(records((1, 1, "old"), (3, 1, "old"), (5, 2, "old"))))
    controller.upload(
        name, "even", json.dumps(records((2, 1, "old"), (2, 1, "later"), (4, 1, "old")))
    )


def await_rows(url: str, sql: str, rows: list[tuple[Any, ...]], *codes: int) -> None:
    def look() -> tuple[list[tuple[Any, ...]], set[int]]:
        response = respond(url, sql, "")
        return response.rows, response.codes

    eventually(look, (rows, set(codes)), 60)


def test_pushed_upserts_are_settled_alike_by_real_and_fake_servers(
    federations: Federations, west_broker: Role
) -> None:
    fake = federations.fake
    for controller in federations.west.controller, Controller(fake["WEST_CONTROLLER_URL"]):
        add_halved(controller, "pushed")
        newer = records((1, 2, "new"), (3, 1, "tie"), (5, 1, "late"), (7, 1, "gone"))
        controller.upload("pushed", "odd_again", json.dumps(newer))
        controller.upload("pushed", "even_again", json.dumps(records((4, 2, "gone"))))
    latest = [(1, "new"), (2, "later"), (3, "tie"), (5, "old")]
    with cuvee_broker(federations.west.broker()) as ours:
        for url in west_broker.url, ours.url, fake["WEST_BROKER_URL"]:
            await_rows(url, STATUSES.format("pushed"), latest)
            await_rows(url, MULTI_STAGE + STATUSES.format("pushed"), latest)
            await_rows(url, "SELECT COUNT(*) FROM pushed WHERE status = 'old'", [(1,)])
            await_rows(url, "SET skipUpsert=true; SELECT COUNT(*) FROM pushed", [(11,)])
            by_partition = "SELECT $partitionId, COUNT(*) FROM pushed GROUP BY 1 ORDER BY 1"
            await_rows(url, by_partition, [("id_0", 1), ("id_1", 3)])


def test_a_new_upsert_segment_counts_twice_for_pinots_broker_and_once_for_ours(
    west: Cluster, west_broker: Role
) -> None:
    """Where partitions share only some of their servers, one of those reads it unasked."""
    add_halved(west.controller, "shared", newSegmentTrackingTimeMs=600_000)
    path = "?path=/west/IDEALSTATES/shared_OFFLINE"
    ideal = west.controller.call("GET", f"/zk/get{path}")
    ideal["mapFields"]["even"].popitem()
    west.controller.call("PUT", f"/zk/put{path}", json=ideal)
    sql = "SELECT COUNT(*) FROM shared"
    await_rows(west_broker.url, sql, [(8,)])
    with cuvee_broker(west.broker()) as ours:
        assert [respond(ours.url, sql, "").rows for _ in range(4)] == [[(5,)]] * 4


def test_an_upsert_segment_that_is_not_asked_for_still_hides_rows(
    west: Cluster, west_broker: Role
) -> None:
    add_halved(west.controller, "hiding", newSegmentTrackingTimeMs=0)
    west.controller.upload("hiding", "odd_again", json.dumps(records((1, 2, "new"))))
    await_ids(west_broker.url, "hiding", [1, 2, 3, 4, 5], prefix="")
    # A replacement that has not ended keeps its new segments from the broker.
    start = {"segmentsFrom": [], "segmentsTo": ["unseen"]}
    west.controller.call("POST", "/segments/hiding/startReplaceSegments?type=OFFLINE", json=start)
    west.controller.upload("hiding", "unseen", json.dumps(records((3, 2, "new"))))
    await_ids(west_broker.url, "hiding", [1, 2, 4, 5], prefix="")


@pytest.mark.parametrize(
    ("name", "config", "rows"),
    [
        ("upserted", upsert(), [(1, "c"), (2, "b"), (3, "a")]),
        ("deduped", ROUTING | {"dedupConfig": {}}, [(1, "a"), (2, "a"), (3, "a"), (4, "a")]),
    ],
    ids=["upsert", "dedup"],
)
def test_consumed_rows_are_settled_as_the_fakes_settle_loaded_ones(
    name: str,
    config: Json,
    rows: list[tuple[int, str]],
    federations: Federations,
    ours: Broker,
    tmp_path: Path,
) -> None:
    arrivals = records(
        *((1, 1, "a"), (3, 2, "a"), (1, 2, "b"), (3, 1, "b"), (1, 2, "c")),
        *((2, 1, "a"), (4, 1, "a"), (2, 3, "b"), (4, 2, "gone"), (2, 2, "c")),
    )
    stream = Stream(tmp_path / name, partitions=2)
    for row in arrivals:
        stream.append([row], row["id"] % 2)
    stream.add_table(federations.east.controller, name, with_time(KEYED), 2, **config)
    fake = Controller(federations.fake["EAST_CONTROLLER_URL"])
    fake.add_table(name, with_time(KEYED), tableType="REALTIME", **config)
    for row in arrivals:
        reply = federations.fake.control("/steps", {"load": f"east/{name}_REALTIME", "rows": [row]})
        assert reply.status_code == 200, reply.text
    for url in federations.pinot, ours.url, federations.ours_over_fakes:
        await_rows(url, STATUSES.format(name), list(rows))


def field_of(name: str, kind: str, **more: object) -> Json:
    return {"name": name, "dataType": kind} | more


RAW_ROWS = [
    {"id": 1, "n": 5, "s": "abcdef", "doc": {"a": {"b": 7}}, "raw": "2024-01-02"},
    {"id": 2, "n": None, "s": None, "doc": {}, "raw": "2024-02-29", "twice": 1},
    {"id": 3, "n": -1, "s": "é🍷", "doc": {"a": {"b": 8}}, "raw": "2000-01-01"},
]
PLAIN_FIELDS = [field_of("id", "INT"), field_of("n", "INT"), field_of("s", "STRING")]
TRANSFORMS = {
    "twice": "n * 2",
    "more": "twice + 1",
    "b": "jsonPathLong(doc, '$.a.b', -1)",
    "millis": "fromDateTime(raw, 'yyyy-MM-dd')",
}
# The schema, and the table's config.
SETTINGS: dict[str, tuple[Json, Json]] = {
    "no_nulls": ({"dimensionFieldSpecs": PLAIN_FIELDS}, {"tableIndexConfig": {}}),
    "nulls_by_column": (
        {
            "dimensionFieldSpecs": [*PLAIN_FIELDS[:2], field_of("s", "STRING", notNull=True)],
            "enableColumnBasedNullHandling": True,
        },
        {"tableIndexConfig": {}},
    ),
    "defaults_and_lengths": (
        {
            "dimensionFieldSpecs": [
                field_of("id", "INT"),
                field_of("s", "STRING", defaultNullValue="-", maxLength=3),
            ],
            "metricFieldSpecs": [
                field_of("n", "INT"),
                field_of("absent", "DOUBLE", defaultNullValue=1.5),
            ],
        },
        {},
    ),
    "transforms": (
        {"dimensionFieldSpecs": [*PLAIN_FIELDS, *(field_of(name, "LONG") for name in TRANSFORMS)]},
        {
            "ingestionConfig": {
                "transformConfigs": [
                    {"columnName": name, "transformFunction": text}
                    for name, text in TRANSFORMS.items()
                ]
            }
        },
    ),
    "filters": (
        {"dimensionFieldSpecs": PLAIN_FIELDS},
        {"ingestionConfig": {"filterConfig": {"filterFunction": "id > 2 OR strcmp(raw, 'x') = 0"}}},
    ),
}


@pytest.mark.parametrize("name", SETTINGS)
def test_a_fake_table_honours_its_settings_as_a_real_one(
    name: str, federations: Federations
) -> None:
    schema, config = SETTINGS[name]
    for controller in (
        federations.east.controller,
        Controller(federations.fake["EAST_CONTROLLER_URL"]),
    ):
        controller.add_table(name, schema, **config)
        controller.upload(name, "all", json.dumps(RAW_ROWS))
    urls = federations.pinot, federations.ours_over_fakes
    for url in urls:
        await_rows(url, f"SELECT MIN(id) FROM {name}", [(1,)])
    for sql in (
        f"SELECT * FROM {name} ORDER BY id",
        f"{NULLS}SELECT * FROM {name} ORDER BY id",
        f"SELECT id FROM {name} WHERE n IS NULL OR s IS NULL",
        f"""SELECT id FROM {name} WHERE JSON_MATCH(s, '"$.a"=1')""",
    ):
        wanted, found = (respond(url, sql, "") for url in urls)
        assert found == wanted, sql
