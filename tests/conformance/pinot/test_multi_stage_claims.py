"""What docs/differences.md says of Pinot's multi-stage engine, beside what ours does."""

import json
from typing import Any

import pytest

from conformance.pinot.answers import MULTI_STAGE, NULLS, await_ids, respond
from conformance.pinot.clusters import Cluster, Role
from conformance.pinot.controller import schema_of
from support.programs import Broker, eventually

INT_MAX, BIG = 2**31 - 1, 2**53 + 1
ROWS = [
    {"id": 1, "i": INT_MAX, "l": BIG, "n": 1, "s": "a", "m": "1.000000000000000001"},
    {"id": 2, "i": 1, "l": 0, "n": None, "s": "b", "m": "1"},
    {"id": 4, "i": 2, "l": 0, "n": 4, "s": "c", "m": "2.5"},
]
LIMITED = "(SELECT * FROM odd ORDER BY id LIMIT 9)"
JOIN = "SELECT COUNT(*) FROM odd a JOIN odd b ON a.l = b.l"
# A query, what Pinot gives, and what we give: rows, or else error codes.
CLAIMS: dict[str, tuple[str, Any, Any]] = {
    "overflow": ("SELECT i + i FROM odd WHERE id = 1", [(INT_MAX,)], {200}),
    "by-zero": ("SELECT id / (i - 1) FROM odd WHERE id = 2", [(INT_MAX,)], [(None,)]),
    "long-arithmetic": ("SELECT l * id FROM odd WHERE id = 1", [(BIG - 1,)], [(BIG,)]),
    "long-aggregates": ("SELECT SUM(l), MAX(l) FROM odd", [(BIG - 1,) * 2], [(BIG,) * 2]),
    "no-rows": ("SELECT MIN(id) FROM odd WHERE id = 3", [(INT_MAX,)], [(None,)]),
    "count-nulls": (f"{NULLS}SELECT COUNT(n) FROM odd", [(3,)], [(2,)]),
    "coalesce": (f"{NULLS}SELECT COALESCE(n, 7) FROM odd WHERE id = 2", [(None,)], [(7,)]),
    "not-in": (f"{NULLS}SELECT id FROM odd WHERE id NOT IN (SELECT n FROM odd)", [(2,)], []),
    "sketch-nulls": (f"{NULLS}SELECT DISTINCTCOUNTHLL(n) FROM odd", [(3,)], [(2,)]),
    "late-null-test": (f"SELECT id FROM {LIMITED} WHERE n IS NULL", [], [(2,)]),
    "late-decimals": (f"SELECT id FROM {LIMITED} WHERE m * 0.07 = 0.175", [], [(4,)]),
    "long-literal": (f"SELECT id FROM odd WHERE l = {BIG - 1}.0", [(1,)], []),
    "join-break": (f"SET maxRowsInJoin=4; SET joinOverflowMode='BREAK'; {JOIN}", [(4,)], {245}),
    "covariance": ("SELECT COVAR_POP(id, id) FROM odd", [(1,)], [(1.55555555556,)]),
    "minus": ("SELECT -id FROM odd WHERE id = 1", {700}, [(-1,)]),
    "natural": ("SELECT COUNT(*) FROM odd a NATURAL JOIN odd b", [(0,)], [(3,)]),
    "any": (
        "SELECT id FROM odd WHERE id > ANY (SELECT i FROM odd) ORDER BY id",
        {720},
        [(2,), (4,)],
    ),
    "all": ("SELECT id FROM odd WHERE id >= ALL (SELECT id FROM odd)", {720}, [(4,)]),
    "min-text": ("SELECT MIN(s) FROM odd", {200}, [("a",)]),
}


@pytest.fixture(scope="module", autouse=True)
def tables(east: Cluster, pinot: Role, ours: Broker) -> None:
    schema = schema_of(id="INT", i="INT", l="LONG", n="INT", s="STRING", m="BIG_DECIMAL")
    east.controller.add_table("odd", schema)
    east.controller.upload("odd", "all", json.dumps(ROWS))
    for url in pinot.url, ours.url:
        await_ids(url, "odd", [1, 2, 4], prefix="")


@pytest.mark.parametrize("claim", CLAIMS)
def test_the_multi_stage_engines_differ_as_listed(claim: str, pinot: Role, ours: Broker) -> None:
    sql, *wanted = CLAIMS[claim]
    responses = [respond(url, sql, MULTI_STAGE) for url in (pinot.url, ours.url)]
    assert [response.codes or response.rows for response in responses] == wanted, responses


def test_pinots_single_stage_engine_rounds_a_long_literal(pinot: Role, ours: Broker) -> None:
    sql = "SELECT id FROM odd WHERE m = 1.000000000000000001"
    assert [respond(url, sql, "").rows for url in (pinot.url, ours.url)] == [[(2,)], [(1,)]]


def test_pinots_multi_stage_engine_ignores_a_tables_timeout(
    east: Cluster, pinot: Role, ours: Broker
) -> None:
    east.controller.add_table("hurried", query={"timeoutMs": 1})
    east.controller.upload("hurried", "all", "id\n" + "\n".join(map(str, range(90_000))), "csv")
    sql = "SELECT DISTINCTCOUNT(id + 1) FROM hurried"
    eventually(lambda: respond(pinot.url, sql, MULTI_STAGE).rows, [(90_000,)])
    assert respond(pinot.url, sql, "").codes
    assert respond(ours.url, sql, MULTI_STAGE).codes in ({250}, {400})
