"""Pinot's own test data over three clusters, against SQLite over the undivided rows.

The data is not part of the project: these tests look for it in ../shared, or in CUVEE_SHARED.
"""

import csv
import gzip
import json
import sqlite3
from pathlib import Path

import pytest

from support.programs import CORPUS, run

pytestmark = pytest.mark.skipif(not CORPUS.is_dir(), reason=f"there is no {CORPUS}")


def database(table, columns, rows):
    connection = sqlite3.connect(":memory:")
    connection.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
    marks = ", ".join("?" * len(columns))
    connection.executemany(
        f"INSERT INTO {table} VALUES ({marks})", ([row[name] for name in columns] for row in rows)
    )
    return connection


def check_across_a_partition(tmp_path, table, tables, columns, rows, queries):
    """`tables` and `rows` are by cluster. The first asks, and is cut off from the second."""
    home, lost, third = tables
    everything = database(table, columns, rows[home] + rows[lost] + rows[third])
    in_reach = database(table, columns, rows[home] + rows[third])

    def ask(truth, **more):
        return [{"query": sql, "rows": truth.execute(sql).fetchall(), **more} for sql in queries]

    steps = [
        *ask(everything),
        {"fault": f"partition {home} {lost}"},
        *ask(in_reach, errors=[427], options={"timeoutMs": 1000}),
        {"wait": "35s"},
        *ask(in_reach, errors=[510]),
        {"fault": "heal"},
        {"wait": "15s"},
        *ask(everything),
    ]
    scenario = {
        "clusters": {name: {"servers": 3, "tables": tables[name]} for name in tables},
        "logical_tables": {table: sorted({name for held in tables.values() for name in held})},
        "defaults": {"options": {"enableMultiClusterRouting": True}},
        "steps": steps,
    }
    file = tmp_path / f"{table}.yaml"
    file.write_text(json.dumps(scenario, indent=1))
    done = run("cuvee", "run", file, "--seeds=2")
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"{len(steps)} steps" in done.stdout


def test_orders_from_their_own_csv_schema_and_table_config_files(tmp_path):
    tables, rows = {}, {}
    for region in ("US", "EU", "APAC"):
        stem = CORPUS / "orders" / f"orders{region}"
        tables[region.lower()] = {
            stem.name: {
                "schema": f"{stem}_schema.json",
                "table_config": f"{stem}_offline_table_config.json",
                "file": f"{stem}.csv",
                "segments": 4,
            }
        }
        rows[region.lower()] = list(csv.DictReader(Path(f"{stem}.csv").read_text().splitlines()))
    assert [len(held) for held in rows.values()] == [50, 50, 50]
    queries = [
        "SELECT COUNT(*), COUNT(DISTINCT customerId) FROM orders",
        "SELECT region, status, COUNT(*) FROM orders GROUP BY region, status LIMIT 100",
        "SELECT orderId, productId FROM orders WHERE status <> 'pending' ORDER BY 1 LIMIT 200",
        "SELECT DISTINCT productId FROM orders ORDER BY productId DESC LIMIT 7",
        "SELECT customerId, COUNT(*) FROM orders GROUP BY customerId HAVING COUNT(*) > 2 "
        "ORDER BY 2 DESC, 1 LIMIT 5",
    ]
    check_across_a_partition(tmp_path, "orders", tables, list(rows["us"][0]), rows, queries)


def test_flights(tmp_path):
    lines = gzip.decompress((CORPUS / "flights/rows.jsonl.gz").read_bytes()).splitlines()
    assert len(lines) == 9746
    tables, rows = {}, {}
    for index, cluster in enumerate(("east", "west", "apac")):
        file = tmp_path / f"{cluster}.jsonl"
        file.write_bytes(b"\n".join(lines[index::3]))
        schema = str(CORPUS / "flights/schema.json")
        tables[cluster] = {
            "mytable": {"schema": schema, "file": str(file), "segments": 5, "replicas": 2}
        }
        # Pinot stores a missing metric as 0.
        rows[cluster] = [
            row | {"ArrDelay": row["ArrDelay"] or 0, "AirTime": row["AirTime"] or 0}
            for row in map(json.loads, lines[index::3])
        ]
    columns = [
        "Carrier",
        "Origin",
        "Dest",
        "DestState",
        "FlightNum",
        "FlightDate",
        "Distance",
        "ArrDelay",
        "AirTime",
    ]
    queries = [
        "SELECT COUNT(*), SUM(Distance), MIN(ArrDelay), MAX(ArrDelay), AVG(AirTime) FROM flights",
        "SELECT Carrier, COUNT(DISTINCT Origin), AVG(ArrDelay) FROM flights GROUP BY 1 LIMIT 100",
        "SELECT Origin, Dest, SUM(Distance * 2 + AirTime) FROM flights GROUP BY Origin, Dest "
        "HAVING COUNT(*) > 3 ORDER BY 3 DESC, 1, 2 LIMIT 20",
        "SELECT DISTINCT DestState FROM flights WHERE Distance BETWEEN 2000 AND 3000 "
        "AND Carrier NOT IN ('AA', 'UA') LIMIT 100",
        "SELECT ArrDelay, FlightDate, FlightNum FROM flights "
        "WHERE Origin = 'JFK' OR ArrDelay > 300 "
        "ORDER BY 1 DESC, 2, 3 LIMIT 25 OFFSET 5",
    ]
    check_across_a_partition(tmp_path, "flights", tables, columns, rows, queries)
