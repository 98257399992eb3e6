"""Multi-stage queries, whose leaves real servers must take and answer as fake ones do."""

import gzip
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import pytest

from conformance.pinot.answers import (
    MULTI_STAGE,
    NULLS,
    Response,
    difference,
    expect_agreement,
    respond,
)
from conformance.pinot.clusters import Role, cuvee_broker
from conformance.pinot.controller import Controller, Json, schema_of
from conformance.pinot.datasets import HERE, Dataset, corpus, queries_in, spread, types
from conformance.pinot.federations import OURS, Federations
from support.programs import eventually
from support.suites import parts_of, schema_for

# Listed differences: Pinot cuts a covariance to an integer, and keeps that product a FLOAT.
OTHER_TYPES = re.compile(r"COVAR_|AS FLOAT\) \* 1e")
# And in the last digits: Java 17 prints that double too long, and that result is cut to a FLOAT.
OTHER_DIGITS = re.compile(
    r"^SELECT CAST\(doubleCol AS DECIMAL\), CAST\(bytesCol|SUM\(floatCol\) AS c1"
)


def star_schema() -> Iterator[Dataset]:
    for name in ("customer", "dates", "lineorder", "part", "supplier"):
        text = gzip.decompress((corpus("ssb") / f"{name}.csv.gz").read_bytes()).decode()
        header, *lines = text.splitlines()
        schema = json.loads((corpus("ssb") / f"{name}_schema.json").read_text())
        yield spread(name, schema, lines, header)


@pytest.mark.parametrize("subject", OURS)
def test_the_star_schema_benchmark_gets_pinots_answers(
    subject: str, federations: Federations, note: Callable[[str], None]
) -> None:
    url = OURS[subject](federations)
    federations.load(list(star_schema()), url)
    queries = re.findall(r"(?s)- \|\n(.*?);", (corpus("ssb") / "queries.yaml").read_text())
    assert len(queries) == 13
    assert not any(respond(url, MULTI_STAGE + sql).codes for sql in queries)
    expect_agreement(
        [difference(MULTI_STAGE + sql, federations.pinot, url) for sql in queries], note
    )


@pytest.mark.parametrize("subject", OURS)
def test_doubtful_multi_stage_queries_get_pinots_answers(
    subject: str, federations: Federations, note: Callable[[str], None]
) -> None:
    url = OURS[subject](federations)
    federations.load([types()], url)
    queries = [MULTI_STAGE + sql for sql in queries_in(HERE / "multi-stage.sql")]
    assert [sql for sql in queries if respond(url, sql).codes] == []
    expect_agreement([difference(sql, federations.pinot, url) for sql in queries], note)


@pytest.mark.parametrize("asker", ["ours", "ours-multi-stage", "pinots"])
def test_sketches_of_real_and_fake_servers_merge(asker: str, federations: Federations) -> None:
    count = 20_000
    rows = [{"k": n % 3, "n": n * 7919 % count, "s": f"é{n % 5000}"} for n in range(count)]
    table = spread("many", schema_of(k="INT", n="INT", s="STRING"), list(map(json.dumps, rows)))
    url = federations.pinot_over_mix if asker == "pinots" else federations.ours_over_mix
    federations.load([table], url)
    sql = MULTI_STAGE if asker == "ours-multi-stage" else ""
    sql += (
        "SELECT k, distinctCountHLL(s), distinctCountRawHLL(n, 10), percentileTDigest(n, 90), "
        "percentileEst(n, 50) FROM many GROUP BY k ORDER BY k"
    )
    wanted, found = respond(federations.pinot, sql), respond(url, sql)
    assert found.head() == wanted.head()
    assert len(found.rows) == 3
    for row, due in zip(found.rows, wanted.rows, strict=True):
        assert row[:3] == due[:3]
        # A digest's estimate depends on the order of its merges.
        assert row[3] == pytest.approx(due[3], abs=count * 0.005)
        assert row[4] == pytest.approx(due[4], abs=count * 0.05)


class SuiteTables:
    """The tables of Pinot's suites, as physical ones. Cases that have the same table share it."""

    def __init__(self, *controllers: Controller) -> None:
        self.controllers = controllers
        self.names: dict[str, str] = {}
        self.counts: dict[str, int] = {}

    def add(self, table: Json, case: Json) -> str:
        schema = schema_for(table, case)
        key = json.dumps([schema, table["inputs"]])
        if key not in self.names:
            name = self.names[key] = f"suite_{len(self.names)}"
            parts = [part for part in parts_of(table["inputs"], 2) if part]
            self.counts[name] = sum(map(len, parts))
            for controller in self.controllers:
                controller.add_table(name, schema)
                for number, part in enumerate(parts):
                    records = [as_record(row, table["schema"]) for row in part]
                    controller.push(name, f"part_{number}", json.dumps(records))
        return self.names[key]

    def queries_of(self, case: Json) -> Iterator[tuple[str, bool]]:
        """Each with whether its order is settled."""
        names = {name: self.add(table, case) for name, table in case.get("tables", {}).items()}
        for query in case["queries"]:
            sql = re.sub(r"\{(\w+)\}", lambda name: names.get(name[1], name[0]), query["sql"])
            yield sql, query.get("keepOutputRowOrder", False)

    def await_rows(self, url: str) -> None:
        sql = "SELECT COUNT(*) FROM {}"
        wanted = [[(count,)] for count in self.counts.values()]
        eventually(
            lambda: [respond(url, sql.format(name), "").rows for name in self.counts], wanted, 180
        )


def as_record(row: list[Any], fields: list[Json]) -> Json:
    """Pinot takes no small number for a TIMESTAMP, and would read a decimal through a double."""

    def convert(cell: Any, kind: str) -> Any:
        if not isinstance(cell, int | float):
            return cell
        if kind in ("TIMESTAMP", "BIG_DECIMAL"):
            return str(cell)
        return int(cell) if kind in ("INT", "LONG") else cell

    pairs = zip(fields, row, strict=True)
    return {field["name"]: convert(cell, field["type"]) for field, cell in pairs}


def is_same(first: Response, second: Response, in_order: bool) -> bool:
    if in_order:
        return first == second
    return first.head() == second.head() and Counter(first.rows) == Counter(second.rows)


def test_pinots_suites_get_pinots_answers_over_real_and_fake_servers(
    federations: Federations, west_broker: Role, note: Callable[[str], None]
) -> None:
    """tests/programs/corpus holds the answers over fakes to those that the suites expect."""
    fake = federations.fake
    tables = SuiteTables(federations.west.controller, Controller(fake["WEST_CONTROLLER_URL"]))
    files = sorted(corpus("multistage").glob("*.json"))
    cases = [case for file in files for case in json.loads(file.read_text()).values()]
    queries = [query for case in cases for query in tables.queries_of(case)]
    with cuvee_broker(federations.west.broker()) as ours:
        urls = ours.url, fake["WEST_BROKER_URL"], west_broker.url
        for url in urls:
            tables.await_rows(url)
        differences = []
        for sql, in_order in queries:
            real, over_fakes, pinot = (respond(url, sql, MULTI_STAGE + NULLS) for url in urls)
            is_exempt = real.codes or pinot.codes or OTHER_TYPES.search(sql)
            has_pinots_columns = is_exempt or real.head()[:4] == pinot.head()[:4]
            has_pinots_rows = (
                is_exempt or OTHER_DIGITS.search(sql) or is_same(real, pinot, in_order)
            )
            agrees = has_pinots_columns and has_pinots_rows and is_same(real, over_fakes, in_order)
            text = f"{sql}\n  Pinot: {pinot}\n  real:  {real}\n  fakes: {over_fakes}"
            differences.append(None if agrees else text)
    expect_agreement(differences, note)
