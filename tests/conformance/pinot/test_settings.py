"""Settings of tables, clusters and queries that change Pinot's answers."""

import json
import os
import re
import subprocess
from collections.abc import Callable

import pytest

from conformance.pinot.answers import MULTI_STAGE, contrast, expect_agreement, respond
from conformance.pinot.clusters import Cluster, Jvm, Retire, Role, cuvee_broker
from conformance.pinot.controller import Json, schema_of
from support.programs import Broker, eventually, http
from support.settings import BROKER_KEYS, LOGICAL_KEYS, OPTIONS, TABLE_KEYS, unlisted

Note = Callable[[str], None]
SCHEMA = schema_of(id="INT", v="LONG", w="LONG", s="STRING", u="STRING", m="INT[]")
OVERRIDES = {
    "avg(v)": "min(w)",
    "lower(s)": "u",
    "v + 1": "w",
    "distinctCountHLL(v)": "count(*)",
    "upper(S)": "u",
    "id = 7": "id = 1",
    "max(id)": "absent",
    "broken(": "id",
}
MARK = {"name": "s", "encodingType": "DICTIONARY", "properties": {"isSegmentPartitioned": "true"}}
TABLES: dict[str, Json] = {
    "set_plain": {},
    "set_overridden": {"query": {"expressionOverrideMap": OVERRIDES}},
    "set_rough": {"query": {"useApproximateFunction": True}},
    "set_marked": {"fieldConfigList": [MARK]},
    "set_tight": {"query": {"maxServerResponseSizeBytes": 100}},
}
TYPED = "SET autoRewriteAggregationType=true; "
SKIPPING = "SET filteredAggregationsSkipEmptyGroups=true; "
FILTERED = "SELECT s, SUM(v) FILTER (WHERE id = 2) FROM set_plain GROUP BY s"
QUERIES = [
    "SELECT AVG(v) FROM set_overridden",
    MULTI_STAGE + "SELECT AVG(v) FROM set_overridden",
    "SELECT lower(s), v + 1 AS x, upper(s) FROM set_overridden ORDER BY v + 1 LIMIT 3",
    "SELECT lower(s), COUNT(*) FROM set_overridden GROUP BY 1 HAVING AVG(v) > 9 ORDER BY 1 LIMIT 2",
    "SELECT distinctCountHLL(v) FROM set_overridden",
    "SELECT id FROM set_overridden WHERE id = 7",
    "SELECT MAX(id) FROM set_overridden",
    "SELECT AVG(v), SUM(v), COUNT(DISTINCT s) FROM set_logical",
    "SELECT COUNT(DISTINCT s), distinctCount(m), percentile(v, 50), percentile90(v) FROM set_rough",
    "SELECT percentileMV(m, 50), percentileEst(v, 50) FROM set_rough",
    MULTI_STAGE + "SELECT COUNT(DISTINCT s), percentile(v, 50) FROM set_rough",
    "SELECT COUNT(DISTINCT s), COUNT(DISTINCT u) FROM set_marked",
    "SELECT * FROM set_tight",
    "SET maxQueryResponseSizeBytes=9000; SELECT COUNT(*) FROM set_tight",
    "SET maxQueryResponseSizeBytes=90; SELECT * FROM set_plain",
    "SET maxQueryResponseSizeBytes=0; SELECT id FROM set_plain",
    MULTI_STAGE + "SET maxServerResponseSizeBytes=1; SELECT COUNT(*) FROM set_tight",
    TYPED + "SELECT SUM(v), SUM(id), MIN(s), MAX(v), MAX(id), SUM(w) AS a, SUM(m) FROM set_plain",
    TYPED + "SELECT s, SUM(v) FROM set_plain GROUP BY s ORDER BY SUM(v)",
    SKIPPING + FILTERED,
    SKIPPING + FILTERED + " HAVING COUNT(*) > 0 ORDER BY s",
    MULTI_STAGE + SKIPPING + FILTERED,
    "SET sampler='absent'; SELECT COUNT(*) FROM set_plain",
    "SELECT 'a''''b' AS quoted, concat(s, '''''') AS joined FROM set_plain WHERE id = 1",
    MULTI_STAGE + "SELECT 'a''''b' AS quoted FROM set_plain WHERE id = 1",
]


def await_rows(url: str, table: str) -> None:
    sql = f"SET maxServerResponseSizeBytes=9000; SELECT COUNT(*) FROM {table}"
    eventually(lambda: respond(url, sql, "").rows, [(6,)], 60)


def compare(queries: list[str], pinot: str, ours: str, note: Note) -> None:
    expect_agreement(
        [contrast(sql, respond(pinot, sql, ""), respond(ours, sql, "")) for sql in queries], note
    )


@pytest.fixture(scope="module", autouse=True)
def tables(east: Cluster, pinot: Role, ours: Broker) -> None:
    rows = [
        {"id": i, "v": i, "w": 100 * i, "s": "Ab"[i % 2], "u": "xyz"[i % 3], "m": [i, 1]}
        for i in (1, 2, 3)
    ]
    for name, config in TABLES.items():
        east.controller.add_table(name, SCHEMA, **config)
        for segment in "first", "second":
            east.controller.push(name, segment, json.dumps(rows))
    query = {"expressionOverrideMap": {"sum(v)": "sum(w)"}, "useApproximateFunction": True}
    east.controller.add_logical_table("set_logical", {"set_overridden": False}, SCHEMA, query=query)
    for name in *TABLES, "set_logical":
        await_rows(pinot.url, name)
        await_rows(ours.url, name)


def test_settings_of_tables_and_queries(pinot: Role, ours: Broker, note: Note) -> None:
    compare(QUERIES, pinot.url, ours.url, note)


def test_settings_of_a_broker(jvm: Jvm, east: Cluster, retire: Retire, note: Note) -> None:
    settings = (
        "default.hyperloglog.log2m=4",
        "enable.distinct.count.bitmap.override=true",
        "pinot.broker.use.approximate.function=true",
        "pinot.broker.query.enable.auto.rewrite.aggregation.type=true",
        "pinot.broker.max.server.response.size.bytes=1K",
        "pinot.broker.use.fixed.replica=true",
        "pinot.broker.default.query.limit=-1",
    )
    queries = [
        "SELECT distinctCountRawHLL(id), distinctCountRawHLL(id, 5) FROM set_plain",
        MULTI_STAGE + "SELECT distinctCountRawHLL(id) FROM set_plain",
        "SELECT COUNT(DISTINCT s), distinctCount(m), percentile(v, 50), SUM(v) FROM set_plain",
        "SELECT lpad(s, 2000, 'x') FROM set_plain",
        "SET useFixedReplica=false; SELECT id FROM set_plain ORDER BY id",
    ]
    theirs = jvm.start(east.broker().configure(*settings))
    retire(east, f"Broker_localhost_{theirs.port}")
    with cuvee_broker(east.broker().configure(*settings)) as broker:
        await_rows(theirs.url, "set_plain")
        await_rows(broker.url, "set_plain")
        compare(queries, theirs.url, broker.url, note)


def test_only_we_refuse_cursors_and_slips_and_give_a_group_limit_a_code(
    pinot: Role, ours: Broker
) -> None:
    def ask_both(sql: str, parameters: str = "") -> list[Json]:
        urls = (f"{broker.url}/query/sql{parameters}" for broker in (pinot, ours))
        return [http.post(url, json={"sql": sql}).json() for url in urls]

    def codes(answers: list[Json]) -> list[list[int]]:
        return [[error["errorCode"] for error in answer["exceptions"]] for answer in answers]

    paged = ask_both("SELECT id FROM set_plain", "?getCursor=true&numRows=1")
    assert (len(paged[0]["resultTable"]["rows"]), codes(paged)) == (1, [[], [700]])
    assert codes(ask_both("SET enableNullHandlng=true; SELECT id FROM set_plain")) == [[], [700]]
    cut = ask_both(MULTI_STAGE + "SET multiStageLeafLimit=1; SELECT id FROM set_plain")
    assert (len(cut[0]["resultTable"]["rows"]), codes(cut)) == (1, [[], [700]])
    top = ask_both("SET numGroupsLimit=1; SELECT u FROM set_plain GROUP BY u ORDER BY SUM(v)")
    assert ([answer["partialResult"] for answer in top], codes(top)) == ([True] * 2, [[], [245]])


def members_of(*classes: str) -> str:
    names = [f"org.apache.pinot.spi.{name}" for name in classes]
    command = ["javap", "-constants", "-private", "-cp", os.environ["CUVEE_PINOT"], *names]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def test_the_manual_lists_each_setting_that_pinot_declares(note: Note) -> None:
    def constants(*inner: str) -> set[str]:
        text = members_of(*(f"utils.CommonConstants{name}" for name in inner))
        return set(re.findall(r'String \w+ = "(.*)"', text))

    def fields(section: str, name: str) -> set[str]:
        found = re.findall(r" _(\w+);", members_of(f"config.table.{name}"))
        return {f"{section}.{field}" for field in found}

    options = constants("$Broker$Request$QueryOptionKey")
    holders = ("", "$Helix", "$Broker", "$Broker$FailureDetector", "$Broker$AdaptiveServerSelector")
    keys = {
        key
        for key in constants(*holders, "$Broker$Grpc", "$MultiStageQueryRunner", "$CursorConfigs")
        if re.fullmatch(r"(pinot|enable|default)\.(?!server|controller|minion).*\w", key)
    }
    query = fields("query", "QueryConfig")
    assert (len(options) > 80, len(keys) > 120, len(query)) == (True, True, 6)
    assert not unlisted(OPTIONS, options)
    assert not unlisted(BROKER_KEYS, keys)
    assert not unlisted(TABLE_KEYS, query | fields("routing", "RoutingConfig"))
    assert not unlisted(LOGICAL_KEYS, query)
    note(f"{len(options)} options, {len(keys)} keys")
