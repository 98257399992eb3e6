"""The suites of Pinot's multi-stage engine and the Star Schema Benchmark, over simulated clusters.

A query's answer is the one that its suite stores, or else DuckDB's over the undivided rows.
"""

import json
import re
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import duckdb
import pytest

from support.programs import CORPUS, run
from support.suites import parts_of, schema_for

pytestmark = pytest.mark.skipif(not CORPUS.is_dir(), reason=f"there is no {CORPUS}")

CLUSTERS = ("east", "west", "apac")
OPTIONS = {"useMultistageEngine": True, "enableMultiClusterRouting": True}
DUCKDB_TYPES = {
    "LONG": "BIGINT",
    "STRING": "VARCHAR",
    "JSON": "VARCHAR",
    "BYTES": "VARCHAR",
    "BIG_DECIMAL": "DOUBLE",
}
# Functions that cuvee lacks. Each must be refused by name.
MISSING = re.compile(r"percentile_?kll|theta_?sketch", re.IGNORECASE)


class Suite(NamedTuple):
    scenario: dict[str, Any]
    truth: duckdb.DuckDBPyConnection


def federation(tables: dict[str, list[dict[str, Any]]]) -> dict[str, Any]:
    """Each part of a table is a physical table, and the parts take turns among the clusters."""
    clusters: dict[str, Any] = {name: {"servers": 2, "tables": {}} for name in CLUSTERS}
    members: dict[str, list[str]] = {name: [] for name in tables}
    for name, parts in tables.items():
        for index, part in enumerate(parts):
            members[name].append(f"{name}_part{index}")
            clusters[CLUSTERS[index % 3]]["tables"][members[name][-1]] = part
    return {"clusters": clusters, "logical_tables": members, "defaults": {"options": OPTIONS}}


def open_duckdb() -> duckdb.DuckDBPyConnection:
    truth = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    truth.execute("SET integer_division = true")
    truth.execute("SET default_null_order = 'nulls_last_on_asc_first_on_desc'")
    return truth


def as_loaded(row: list[Any], fields: list[dict[str, Any]], is_stored: bool) -> list[Any]:
    """Pinot cuts the fraction off an INT, and its stored answers come from runs in Pacific time."""

    def convert(cell: Any, kind: str) -> Any:
        if kind in ("INT", "LONG") and isinstance(cell, float):
            return int(cell)
        if (
            not is_stored
            or kind != "TIMESTAMP"
            or not re.fullmatch(r"\d+-\d+-\d+ [\d:.]+", str(cell))
        ):
            return cell
        time = datetime.fromisoformat(cell).replace(tzinfo=ZoneInfo("America/Los_Angeles"))
        return round(time.timestamp() * 1000)

    return [convert(cell, field["type"]) for cell, field in zip(row, fields, strict=False)]


def load_suite(case: dict[str, Any]) -> Suite:
    truth = open_duckdb()
    tables = {}
    for name, table in case.get("tables", {}).items():
        fields = table["schema"]
        is_stored = any("outputs" in query for query in case["queries"])
        inputs = [as_loaded(row, fields, is_stored) for row in table["inputs"]]
        schema = schema_for(table, case)
        config = {"tableType": "OFFLINE", "tableIndexConfig": {"nullHandlingEnabled": True}}
        parts = parts_of(inputs, 4)
        tables[name] = [{"schema": schema, "table_config": config, "rows": part} for part in parts]
        rows = [row for part in parts for row in part]
        columns = [
            f'"{field["name"]}" {duckdb_type(field, [row[index] for row in rows])}'
            + ("" if field.get("isSingleValue", True) else "[]")
            for index, field in enumerate(fields)
        ]
        # Pinot's * gives columns in the order of their names.
        truth.execute(f'CREATE TABLE "{name}" ({", ".join(sorted(columns))})')
        names = ", ".join(f'"{field["name"]}"' for field in fields)
        marks = ", ".join("?" * len(columns))
        for row in rows:
            cells = [
                as_duckdb(cell, field["type"]) for cell, field in zip(row, fields, strict=True)
            ]
            truth.execute(f'INSERT INTO "{name}" ({names}) VALUES ({marks})', cells)
    return Suite(federation(tables), truth)


def duckdb_type(field: dict[str, Any], cells: list[Any]) -> str:
    kind: str = field["type"]
    if kind == "BIG_DECIMAL" and any(abs(Decimal(str(cell or 0))) > 1e308 for cell in cells):
        return "VARCHAR"  # No type of number holds it.
    return DUCKDB_TYPES.get(kind, kind)


def as_duckdb(cell: Any, kind: str) -> Any:
    if kind == "TIMESTAMP" and str(cell).lstrip("-").isdigit():
        return duckdb.execute("SELECT epoch_ms(?::BIGINT)", [cell]).fetchall()[0][0]
    return cell.lower() if kind == "BYTES" and cell else cell


def ask_duckdb(truth: duckdb.DuckDBPyConnection, sql: str) -> list[list[Any]]:
    sql = re.sub(r"(?i)^(\s*SET [^;]*;)*", "", sql)
    sql = re.sub(r"(?i)\bMINUS\b", "EXCEPT", sql)
    sql = re.sub(r"(\w+DecimalCol) >", r"CAST(\1 AS DOUBLE) >", sql)
    sql = sql.replace("RAWTOHEX", "LOWER")  # Bytes are held as hexadecimal text.
    sql = re.sub(
        r"(?i)(\w+) BETWEEN SYMMETRIC (\w+) AND (\w+)",
        r"\1 BETWEEN LEAST(\2, \3) AND GREATEST(\2, \3)",
        sql,
    )
    sql = re.sub(
        r"(?i)\bAS (LONG|DECIMAL)\)",
        lambda cast: f"AS {DUCKDB_TYPES.get(cast[1].upper(), 'DOUBLE')})",
        sql,
    )

    if natural := re.fullmatch(r"SELECT \* FROM (\w+) NATURAL JOIN (\w+)", sql):
        # The standard puts the shared columns first.
        left, right = (truth.table(name).columns for name in natural.groups())
        shared = ", ".join(name for name in left if name in right)
        sql = sql.replace("*", f"{shared}, * EXCLUDE ({shared})")

    def plain(cell: Any) -> Any:
        if isinstance(cell, Decimal):
            return float(cell)
        return cell if isinstance(cell, bool | int | float | str | list | None) else str(cell)

    return [[plain(cell) for cell in row] for row in truth.execute(sql).fetchall()]


def in_any_order(sql: str) -> str:
    """A scenario compares rows in order under an outer ORDER BY, which may leave ties."""
    if not re.search(r"(?i)ORDER BY", sql):
        return sql
    return re.sub(r"(?is)^((?:\s*SET [^;]*;)*)(.*?);?\s*$", r"\1 SELECT * FROM (\2)", sql)


def step_for(query: dict[str, Any], suite: Suite) -> dict[str, Any]:
    def named(sql: str) -> str:
        tables = suite.scenario["logical_tables"]
        return re.sub(r"\{(\w+)\}", lambda name: name[1] if name[1] in tables else name[0], sql)

    sql = named(query["sql"])
    step: dict[str, Any] = {"query": sql, "options": {"enableNullHandling": True}}
    if "expectedException" in query:
        code = 150 if "parsing" in query["expectedException"] else 700
        return step | {"rows": "none", "errors": [code]}
    if MISSING.search(sql):
        return step | {"rows": "none", "errors": [700], "message": "function"}
    if not query.get("keepOutputRowOrder"):
        step["query"] = in_any_order(sql)
    if "outputs" in query:
        return step | {"rows": query["outputs"]}
    rows = ask_duckdb(suite.truth, named(query.get("h2Sql", query["sql"])))
    if re.search(r"(?i)sum\(\d+ / int", sql):
        rows = [[int(cell) for cell in row] for row in rows]  # The column is a LONG.
    return step | {"rows": rows}


def check(folder: Path, scenarios: dict[str, dict[str, Any]]) -> None:
    for name, scenario in scenarios.items():
        (folder / f"{name}.yaml").write_text(json.dumps(scenario, indent=1, ensure_ascii=False))
    done = run("cuvee", "run", folder)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    "file", sorted(CORPUS.glob("multistage/*.json")), ids=lambda file: file.stem
)
def test_each_query_is_right_or_refused_by_name(file, tmp_path):
    scenarios = {}
    for name, case in json.loads(file.read_text()).items():
        suite = load_suite(case)
        steps = [step_for(query, suite) for query in case["queries"]]
        scenarios[name] = suite.scenario | {"steps": steps}
    check(tmp_path, scenarios)


def test_at_most_three_queries_in_a_hundred_are_refused():
    suites = [json.loads(file.read_text()) for file in CORPUS.glob("multistage/*.json")]
    queries = [query for suite in suites for case in suite.values() for query in case["queries"]]
    assert sum(bool(MISSING.search(query["sql"])) for query in queries) <= 0.03 * len(queries)


def test_star_schema_benchmark(tmp_path):
    truth = open_duckdb()
    tables: dict[str, list[dict[str, Any]]] = {}
    for name in ("customer", "dates", "lineorder", "part", "supplier"):
        source = str(CORPUS / f"ssb/{name}.csv.gz")
        truth.execute(f"CREATE TABLE {name} AS FROM read_csv(?)", [source])
        tables[name] = []
        for index in range(3):
            file = tmp_path / f"{name}{index}.csv"
            truth.sql(f"FROM {name} WHERE rowid % 3 = {index}").write_csv(str(file))
            schema = str(CORPUS / f"ssb/{name}_schema.json")
            tables[name].append({"schema": schema, "file": str(file), "segments": 2})
    queries = re.findall(r"(?s)- \|\n(.*?);", (CORPUS / "ssb/queries.yaml").read_text())
    assert len(queries) == 13
    steps = [{"query": sql, "rows": ask_duckdb(truth, sql)} for sql in queries]
    check(tmp_path, {"ssb": federation(tables) | {"steps": steps}})
