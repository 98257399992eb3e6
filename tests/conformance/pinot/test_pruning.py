"""Both brokers leave out the same segments, by the metadata that real Pinot wrote for them."""

import json
from typing import Any

import pytest

from conformance.pinot.answers import await_ids
from conformance.pinot.clusters import Cluster, Role
from conformance.pinot.controller import TIME, schema_of, with_time
from support.programs import Broker, http

SCHEMA = with_time(schema_of(id="INT", i="INT", l="LONG", s="STRING"), "INT", "1:DAYS:EPOCH")
VALUES: dict[str, list[Any]] = {
    "i": [0, 1, -1, 7, -29, 1000003, 2**31 - 1, 1 - 2**31],
    "l": [0, 2, -3, 2**32, -(2**40) - 5, 2**53 + 1, 2**63 - 1, 1 - 2**63],
    "s": ["", "a", "red", "rosé", "\U0001f377", "007", "a longer text than one block", "-1"],
}
ROWS = [
    {"id": n, TIME: 19000 + n} | {name: values[n] for name, values in VALUES.items()}
    for n in range(8)
]
TIME_FILTERS = ("= 19002", "> 19003", "<= 19001", "BETWEEN 19001 AND 19002", "IN (19000, 19007)")


def outcome(url: str, sql: str) -> tuple[Any, ...]:
    response = http.post(f"{url}/query/sql", json={"sql": sql}).json()
    rows = response.get("resultTable", {}).get("rows")
    return rows, response["exceptions"], response["numSegmentsPrunedByBroker"]


@pytest.mark.parametrize("function", ["Modulo", "Murmur", "HashCode"])
def test_segments_are_pruned_by_partition_and_time_as_in_pinot(
    function: str, east: Cluster, pinot: Role, ours: Broker
) -> None:
    table = f"by_{function.lower()}"
    columns = ["i", "l"] if function == "Modulo" else list(VALUES)
    partitions = {name: {"functionName": function, "numPartitions": 13} for name in columns}
    east.controller.add_table(
        table,
        SCHEMA,
        tableIndexConfig={"segmentPartitionConfig": {"columnPartitionMap": partitions}},
        routing={"segmentPrunerTypes": ["partition", "time"]},
    )
    for first in range(0, len(ROWS), 2):
        east.controller.upload(table, f"from_{first}", json.dumps(ROWS[first : first + 2]))
    for url in pinot.url, ours.url:
        await_ids(url, table, list(range(len(ROWS))), prefix="")
    filters = [f"{name} = {value!r}" for name in columns for value in VALUES[name]]
    filters += [f"{TIME} {condition}" for condition in TIME_FILTERS]
    filters += ["i IN (1, 7)", "i = 1 OR i = 7", f"i = 7 AND {TIME} > 19000", "i = 1 OR id = 7"]
    queries = [f"SELECT id FROM {table} WHERE {condition} ORDER BY id" for condition in filters]
    wanted = {sql: outcome(pinot.url, sql) for sql in queries}
    assert {sql: outcome(ours.url, sql) for sql in queries} == wanted
    assert all(rows for rows, _, _ in wanted.values())
    assert sum(pruned for _, _, pruned in wanted.values()) > len(queries)
    # As listed, we prune by one column at a time.
    sql = f"SELECT id FROM {table} WHERE i = 1 OR l = -3 ORDER BY id"
    assert [outcome(url, sql) for url in (pinot.url, ours.url)] == [
        ([[1], [2]], [], pruned) for pruned in (2, 0)
    ]
