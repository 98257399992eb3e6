"""Star Schema Benchmark joins across two real clusters, against Pinot's multi-stage engine.

Each cluster has half of every table, and both brokers read the same servers.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import duckdb

from bench import star_schema
from bench.figure import Figure
from bench.measures import seconds_of
from conformance.pinot.clusters import Cluster, Jvm, cuvee_broker
from conformance.pinot.controller import schema_of
from support.programs import FEDERATED, Answer, ask, eventually

NEEDS_PINOT = True
TUNING = ("-Xms3g", "-Xmx3g", "-XX:+UseParallelGC")
OPTIONS = FEDERATED + "SET useMultistageEngine=true; "
WARM_ROUNDS = 8
ASKS = 5


def load(folder: Path, tables: duckdb.DuckDBPyConnection, clusters: list[Cluster]) -> None:
    for name in star_schema.TABLES:
        schema = schema_of(**star_schema.columns_of(tables, name))
        for half, cluster in enumerate(clusters):
            member, file = f"{name}_{cluster.name}", folder / "half.csv"
            tables.sql(f"FROM {name} WHERE rowid % 2 = {half}").write_csv(str(file))
            cluster.controller.add_table(member, schema)
            cluster.controller.upload(member, member, file.read_text(), "csv")
            flags = {member: False} | {f"{name}_{clusters[1 - half].name}": True}
            cluster.controller.add_logical_table(name, flags, schema)


def check(url: str, sql: str, right: list[list[Any]]) -> None:
    assert ask(url, OPTIONS + sql) == (right, set()), sql


def measure(folder: Path) -> Iterator[Figure]:
    tables = star_schema.generate()
    queries = star_schema.QUERIES
    right = {sql: list(map(list, tables.execute(sql).fetchall())) for sql in queries.values()}
    with Jvm(folder / "pinot.log", tuning=TUNING) as jvm:
        east, west = (Cluster(jvm, name, servers=1) for name in ("east", "west"))
        jvm.start(west.broker())
        pinot = jvm.start(east.broker(west=west.zookeeper))
        load(folder, tables, [east, west])
        with cuvee_broker(east.broker(west=west.zookeeper)) as ours:
            # Pinot's broker sees a new remote table some seconds late.
            for name in star_schema.TABLES:
                count = f"SELECT COUNT(*) FROM {name}"
                rows = list(map(list, tables.execute(count).fetchall()))
                eventually(partial(ask, pinot.url, FEDERATED + count), Answer(rows, set()), 60)
            for sql in [*queries.values()] * WARM_ROUNDS:
                for url in (ours.url, pinot.url):
                    check(url, sql, right[sql])
            figures = []
            for number, sql in queries.items():
                mine, theirs = (
                    1e3 * seconds_of(partial(check, url, sql, right[sql]), ASKS)
                    for url in (ours.url, pinot.url)
                )
                figures.append(Figure(f"Star schema join {number}", "ms", mine, theirs, 1))
    yield from figures
    mine = geometric_mean(figure.ours for figure in figures)
    theirs = geometric_mean(figure.peer for figure in figures)
    yield Figure("Star schema joins, geometric mean", "ms", mine, theirs, 2)
