"""cuvee-broker against Pinot's multi-cluster broker, over the same three clusters.

The broker has one core. The load, and servers with canned replies, share the other.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from bench import sales
from bench.canned import CannedServers
from bench.figure import Figure
from bench.load import Round, Target
from bench.measures import CORES, on_cores, resident_megabytes
from conformance.pinot.clusters import Jvm, Role, cuvee_broker, ports
from support.programs import (
    FEDERATED,
    STARTER,
    TOTAL,
    Answer,
    Federation,
    ask,
    eventually,
    http,
    zookeepers_of,
)

NEEDS_PINOT = True
TUNING = ("-Xmx1g", "-XX:+UseSerialGC")
ROUND_SECONDS = 3
ROUNDS_MAX = 50
# Twice the calls after which a JVM optimises a method.
WARMING_QUERIES = 30_000
# Each server then sends all of its groups.
UNTRIMMED = "SET numGroupsLimit=1000000; SET minServerGroupTrimSize=1000000; "


class Work(NamedTuple):
    name: str
    sql: str
    connections: int
    target: float
    options: str = FEDERATED


SMALL = Work(
    "a small aggregate",
    "SELECT region, COUNT(*), SUM(revenue) FROM sales WHERE day > 100"
    " GROUP BY region ORDER BY region LIMIT 10",
    connections=32,
    target=5,
)
SELECTION = Work(
    "10,000 rows",
    "SELECT id, region, customer, quantity, revenue FROM sales WHERE MOD(id, 30) = 0 LIMIT 10000",
    connections=1,
    target=3,
)
MERGE = Work(
    "100,000 groups",
    "SELECT customer, COUNT(*), SUM(revenue) FROM sales"
    " GROUP BY customer ORDER BY SUM(revenue) DESC, customer LIMIT 10",
    connections=1,
    target=3,
    options=FEDERATED + UNTRIMMED,
)


def broker_role(folder: Path, zookeepers: dict[str, str]) -> Role:
    (local, address), *remotes = zookeepers.items()
    port = next(ports)
    file = folder / f"{port}/role.conf"
    file.parent.mkdir()
    file.touch()
    return Role(STARTER, file, port).configure(
        f"pinot.cluster.name={local}",
        f"pinot.zk.server={address}",
        f"pinot.broker.startable.class={STARTER}",
        "pinot.broker.hostname=localhost",
        f"pinot.broker.client.queryPort={port}",
        f"pinot.query.runner.port={next(ports)}",
        "pinot.broker.timeoutMs=30000",
        "pinot.set.instance.id.to.hostname=true",
        f"pinot.remote.cluster.names={','.join(name for name, _ in remotes)}",
        *(f"pinot.remote.zk.server.{name}={at}" for name, at in remotes),
    )


def warm_round(
    broker: Target, work: Work, right: list[list[Any]], patience: int, queries_min: int = 0
) -> Round:
    """The cheapest round, once `patience` more in a row have been no better by 3%."""
    rounds: list[Round] = []
    for _ in range(ROUNDS_MAX):
        rounds.append(broker.load(work.options + work.sql, right, ROUND_SECONDS, work.connections))
        costs = [each.cpu_seconds_each for each in rounds]
        is_warm = sum(each.rate for each in rounds) * ROUND_SECONDS >= queries_min
        is_level = len(costs) > patience and min(costs[-patience:]) > 0.97 * min(costs[:-patience])
        if is_warm and is_level:
            break
    assert is_warm, "the machine is too busy to warm the JVM"
    return min(rounds, key=lambda each: each.cpu_seconds_each)


def compare(folder: Path, ours: Target, pinot: Target) -> Iterator[Figure]:
    for work in (SMALL, SELECTION, MERGE):
        right = sales.right_rows(folder, work.sql)
        theirs = warm_round(pinot, work, right, 4, WARMING_QUERIES if work is SMALL else 0)
        mine = warm_round(ours, work, right, patience=1)
        costs = (1e3 * mine.cpu_seconds_each, 1e3 * theirs.cpu_seconds_each)
        yield Figure(f"Broker CPU a query: {work.name}", "ms", *costs, work.target)
        if work is SMALL:
            rates = (mine.rate, theirs.rate)
            yield Figure("Small aggregates on one core", "/s", *rates, 3, more_is_better=True)
            our_p99, their_p99 = (p99_ms(each, right, theirs.rate / 2) for each in (ours, pinot))
            yield Figure("Their p99 at half of Pinot's peak rate", "ms", our_p99, their_p99, 2)
    our_size, their_size = (resident_megabytes(each.pid, peak=True) for each in (ours, pinot))
    yield Figure("Broker memory, at its peak over all that", "MB", our_size, their_size, 10)


def p99_ms(broker: Target, right: list[list[Any]], rate: float) -> float:
    # With this many connections, a slow reply hardly holds the next request back.
    rounds = [broker.load(FEDERATED + SMALL.sql, right, ROUND_SECONDS, 128, rate) for _ in range(3)]
    return 1e3 * median(each.p99_seconds for each in rounds)


def measure(folder: Path) -> Iterator[Figure]:
    assert len(CORES) >= 2, "this row needs two cores"
    file = folder / "up.json"
    file.write_text(json.dumps(sales.federation(folder, sales.CUSTOMERS)))
    with on_cores(CORES[1]), Federation(file) as federation:
        zookeepers = zookeepers_of(federation)
        with CannedServers(zookeepers):
            with on_cores(CORES[0]):
                ours = cuvee_broker(broker_role(folder, zookeepers))
                jvm = Jvm(folder / "pinot.log", tuning=TUNING)
            with ours, jvm:
                pinot = Target(jvm.start(broker_role(folder, zookeepers)).url, jvm.process.pid)
                # A real controller would tell it of the local table, by a Helix message.
                http.put(f"{pinot.url}/routing/sales_east_OFFLINE").raise_for_status()
                # Pinot's broker is ready some seconds before it has seen the remote tables.
                total = Answer(sales.right_rows(folder, "SELECT SUM(revenue) FROM sales"), set())
                eventually(lambda: ask(pinot.url, TOTAL), total, 60)
                yield from compare(folder, Target(ours.url, ours.process.pid), pinot)
