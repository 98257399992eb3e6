"""Loading a million CSV rows, and filtering and grouping them, against the sqlite3 shell."""

import csv
import json
import re
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench import sales
from bench.figure import Figure
from bench.measures import finish, seconds_of
from support.programs import Federation

ROWS = 1_000_000
LOADS = 3
ASKS = 9
SQLITE_TYPES = {"LONG": "INTEGER", "INT": "INTEGER", "STRING": "TEXT", "DOUBLE": "REAL"}
COUNT = "SELECT COUNT(*) FROM sales"
QUERIES = {
    "half into 1,000 groups": "SELECT product, COUNT(*), SUM(revenue) FROM sales"
    " WHERE quantity > 25 GROUP BY product ORDER BY product LIMIT 1000",
    "a tenth into 365": "SELECT day, SUM(quantity), MAX(revenue) FROM sales"
    " WHERE region = 'region-3' GROUP BY day ORDER BY day LIMIT 1000",
}


def shell(folder: Path, *lines: str) -> tuple[list[str], float]:
    """Imports the rows into memory, then runs the lines. Gives the output, and the time it took."""
    columns = ", ".join(f"{name} {SQLITE_TYPES[kind]}" for name, kind in sales.COLUMNS.items())
    script = [
        "PRAGMA journal_mode = OFF; PRAGMA temp_store = MEMORY; PRAGMA cache_size = -1000000;",
        "PRAGMA threads = 2;",
        f"CREATE TABLE sales ({columns});",
        f".import --csv --skip 1 '{folder / 'sales_all.csv'}' sales",
        ".mode csv",
        *lines,
    ]
    (folder / "script.sql").write_text("\n".join(script))
    done = finish("sqlite3", "-bail", ":memory:", f".read '{folder / 'script.sql'}'")
    return done.output.splitlines()[2:], done.wall_seconds


def write_scenario(folder: Path, **data: str) -> Path:
    table = {"columns": sales.COLUMNS, **data}
    (folder / "up.json").write_text(
        json.dumps({"clusters": {"east": {"tables": {"sales": table}}}})
    )
    return folder / "up.json"


def measure(folder: Path) -> Iterator[Figure]:
    file = sales.write_csv(folder / "sales_all.csv", sales.COLUMNS, sales.rows(range(ROWS)))
    imports, starts, loads = [], [], []
    for _ in range(LOADS):
        output, seconds = shell(folder, f"{COUNT};")
        assert output == [str(ROWS)], output
        imports.append(seconds)
        start = time.perf_counter()
        with Federation(write_scenario(folder, file=str(file))) as federation:
            assert federation.ask(COUNT) == ([[ROWS]], set())
            starts.append(time.perf_counter() - start)
        with Federation(write_scenario(folder)) as federation:
            start = time.perf_counter()
            federation.cuvee("load", "sales", file).check_returncode()
            assert federation.ask(COUNT) == ([[ROWS]], set())
            loads.append(time.perf_counter() - start)
    yield Figure("Load 1M CSV rows: as `up` starts", "s", median(starts), median(imports), 1)
    yield Figure("Load 1M CSV rows: by `cuvee load`", "s", median(loads), median(imports), 1)

    with Federation(write_scenario(folder, file=str(file))) as federation:
        for name, sql in QUERIES.items():
            yield compare_query(folder, federation, name, sql)


def compare_query(folder: Path, federation: Federation, name: str, sql: str) -> Figure:
    right = sales.right_rows(folder, sql)
    output, _ = shell(folder, ".timer on", *[f"{sql};"] * ASKS)
    answers = csv.reader(line for line in output if not line.startswith("Run Time"))
    assert list(answers) == [list(map(str, row)) for row in right] * ASKS
    peer = median(map(float, re.findall(r"Run Time: real (\S+)", "\n".join(output))))

    def ask() -> None:
        assert federation.ask(sql) == (right, set())

    return Figure(f"Filter 1M rows: {name}", "ms", seconds_of(ask, ASKS) * 1e3, peer * 1e3, 2)
