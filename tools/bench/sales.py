"""A generated table of sales, with a member in each of three clusters."""

import csv
import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import duckdb

CLUSTERS = ("east", "west", "apac")
CUSTOMERS = 100_000  # So many rows in a row have each of them once.
COLUMNS = {
    "id": "LONG",
    "day": "INT",
    "region": "STRING",
    "product": "STRING",
    "customer": "STRING",
    "quantity": "INT",
    "revenue": "DOUBLE",
}


def rows(ids: range) -> Iterator[tuple[int, int, str, str, str, int, float]]:
    chance = random.Random(ids.start)
    for number in ids:
        region, product = f"region-{chance.randrange(10)}", f"product-{chance.randrange(1000)}"
        # Quarters add up exactly in any order, so that sums can be compared as they are.
        revenue = chance.randrange(400_000) / 4
        customer = f"customer-{number * 7919 % CUSTOMERS}"
        yield (
            number,
            chance.randrange(365),
            region,
            product,
            customer,
            chance.randint(1, 50),
            revenue,
        )


def write_csv(file: Path, header: Iterable[str], records: Iterable[Sequence[object]]) -> Path:
    with file.open("w", newline="") as output:
        writer = csv.writer(output, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(records)
    return file


def federation(folder: Path, rows_each: int, servers: int = 1, **layout: int) -> dict[str, Any]:
    """The scenario's keys. `layout` is more keys of each table."""
    clusters = {}
    for index, name in enumerate(CLUSTERS):
        ids = range(index * rows_each, (index + 1) * rows_each)
        file = write_csv(folder / f"sales_{name}.csv", COLUMNS, rows(ids))
        table = {"columns": COLUMNS, "file": str(file), **layout}
        clusters[name] = {"servers": servers, "tables": {f"sales_{name}": table}}
    members = [f"sales_{name}" for name in CLUSTERS]
    return {"clusters": clusters, "logical_tables": {"sales": members}}


def right_rows(folder: Path, sql: str) -> list[list[Any]]:
    """DuckDB's answer over the files that federation() wrote there."""
    with duckdb.connect() as truth:
        truth.read_csv(str(folder / "sales_*.csv")).to_view("sales")
        return [list(row) for row in truth.execute(sql).fetchall()]
