"""Our broker over a real server of Pinot 1.4 or 1.3, against our broker over one of 1.5.1."""

import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pytest

from conformance.pinot.answers import (
    MULTI_STAGE,
    NULLS,
    difference,
    expect_agreement,
    reference_response,
    respond,
)
from conformance.pinot.clusters import Cluster, Jvm, cuvee_broker
from conformance.pinot.controller import Controller, Json, schema_of
from conformance.pinot.datasets import HERE, Dataset, queries_in, types
from conformance.pinot.federations import await_count
from conformance.pinot.functions import DIALECTS, function_queries, things
from conformance.pinot.namespace import OUR_CLASSES

OLD_CLASS_PATH = os.environ.get("CUVEE_PINOT_OLDER", "")
REFUSAL = "needs servers of Pinot"

pytestmark = pytest.mark.skipif(
    not OLD_CLASS_PATH, reason="Set CUVEE_PINOT_OLDER to the class path of a Pinot 1.4 or 1.3"
)


@dataclass
class Brokers:
    """Ours, each before a cluster whose one server is of that release."""

    new: str
    old: str


def extremes() -> Dataset:
    """Values that a DOUBLE would round, and a column whose FST index has patterns of its own."""
    rows: list[Json] = [
        {"k": 1, "n": 2**53 + 1, "s": "Oslo"},
        {"k": 1, "n": 2**53 + 3, "s": "oslo"},
        {"k": 2, "n": -(2**63), "s": "ÅS"},
        {"k": 3, "n": 2**63 - 1, "s": "ås"},
        {"k": 4},
    ]
    lines = [json.dumps(row | {"indexed": row.get("s")}) for row in rows]
    schema = schema_of(k="INT", n="LONG", s="STRING", indexed="STRING")
    index = {"name": "indexed", "encodingType": "DICTIONARY", "indexTypes": ["FST"]}
    segments = ["\n".join(lines[start::2]) for start in range(2)]
    return Dataset(
        "extremes", schema, {"extremes": segments}, len(rows), config={"fieldConfigList": [index]}
    )


def cluster_of(jvm: Jvm, name: str, servers: int) -> Cluster:
    """A controller takes tables only for a tenant that has a broker, which need not run."""
    cluster = Cluster(jvm, name, servers)
    broker = {"host": "localhost", "port": 1, "type": "BROKER", "tags": ["DefaultTenant_BROKER"]}
    cluster.controller.call("POST", "/instances", json=broker)
    return cluster


def load_whole(dataset: Dataset, controller: Controller) -> None:
    member = f"{dataset.name}_all"
    controller.add_table(member, dataset.schema, **dataset.config)
    segments = [rows for parts in dataset.members.values() for rows in parts]
    for number, rows in enumerate(segments):
        controller.push(member, f"{dataset.name}_{number}", rows, dataset.kind)
    controller.add_logical_table(dataset.name, {member: False}, dataset.schema)


@pytest.fixture(scope="module")
def brokers(jvm: Jvm, east: Cluster) -> Iterator[Brokers]:
    new, old = cluster_of(jvm, "upgraded", servers=1), cluster_of(jvm, "behind", servers=0)
    class_path = f"{OUR_CLASSES}{os.pathsep}{OLD_CLASS_PATH}"
    with Jvm(jvm.log.with_name("older-pinot.log"), class_path=class_path) as old_jvm:
        old_jvm.start(old.server())
        with cuvee_broker(new.broker()) as over_new, cuvee_broker(old.broker()) as over_old:
            for dataset in things(), types(), extremes():
                for cluster, broker in (new, over_new), (old, over_old):
                    load_whole(dataset, cluster.controller)
                    await_count(broker.url, dataset)
            yield Brokers(over_new.url, over_old.url)


def expect_the_same_or_an_error(
    queries: list[str], brokers: Brokers, note: Callable[[str], None]
) -> None:
    """The older server may fail a query or be spared it, but it may never give other rows."""
    answered = [sql for sql in queries if not reference_response(brokers.new, sql).codes]
    found = {sql: difference(sql, brokers.new, brokers.old) for sql in answered}
    differing = {sql: respond(brokers.old, sql) for sql, text in found.items() if text}
    refused = {sql for sql, response in differing.items() if REFUSAL in response.message}
    failed = {sql for sql, response in differing.items() if response.codes} - refused
    note(f"{len(refused)} refused by name; {len(failed)} failed by the server")
    assert len(refused | failed) < len(found) / 20
    expect_agreement([text for sql, text in found.items() if sql not in refused | failed], note)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_functions_mean_the_same_on_an_older_server(
    dialect: str, brokers: Brokers, note: Callable[[str], None]
) -> None:
    queries = [query.sql for query in function_queries(dialect, brokers.new)]
    expect_the_same_or_an_error(queries, brokers, note)


def test_queries_mean_the_same_on_an_older_server(
    brokers: Brokers, note: Callable[[str], None]
) -> None:
    queries = queries_in(HERE / "types.sql")
    queries += [MULTI_STAGE + sql for sql in queries_in(HERE / "multi-stage.sql")]
    expect_the_same_or_an_error(queries, brokers, note)


def test_exact_aggregates_are_exact_on_an_older_server(brokers: Brokers) -> None:
    sql = "SELECT k, SUM(n), MIN(n), MAX(n), MIN(s), MAX(s) FROM extremes GROUP BY k ORDER BY k"
    assert respond(brokers.old, MULTI_STAGE + NULLS + sql).rows == [
        (1, 2**54 + 4, 2**53 + 1, 2**53 + 3, "Oslo", "oslo"),
        (2, -(2**63), -(2**63), -(2**63), "ÅS", "ÅS"),
        (3, 2**63 - 1, 2**63 - 1, 2**63 - 1, "ås", "ås"),
        (4, None, None, None, None, None),
    ]
    for k, extreme in (2, -(2**63)), (3, 2**63 - 1), (4, None):
        sql = f"SELECT minLong(n), maxLong(n) FROM extremes WHERE k = {k}"
        assert respond(brokers.old, NULLS + sql).rows == [(extreme, extreme)]


@pytest.mark.parametrize("column", ["s", "indexed"])
def test_patterns_keep_their_case_rules_on_an_older_server(column: str, brokers: Brokers) -> None:
    for condition, wanted in [
        ("REGEXP_LIKE({}, 'ås|O.*')", ["Oslo", "ås"]),
        ("REGEXP_LIKE({}, 'ås|O.*', 'i')", ["Oslo", "oslo", "ÅS", "ås"]),
        ("{} LIKE 'OS%'", ["Oslo", "oslo"]),
    ]:
        sql = f"SELECT s FROM extremes WHERE {condition.format(column)} ORDER BY s"
        assert respond(brokers.old, sql).rows == [(text,) for text in wanted]


def test_an_older_server_can_be_told_to_leave_segments_out(brokers: Brokers) -> None:
    """An upsert table's requests do so in place of naming `$partitionId`, which it lacks."""
    assert REFUSAL in respond(brokers.old, "SELECT $partitionId FROM pair").message
    sql = "SELECT DISTINCT $segmentName FROM pair WHERE $segmentName NOT IN ('pair_0', 'pair_2')"
    assert sorted(respond(brokers.old, sql).rows) == [("pair_1",), ("pair_3",)]
