"""256 connections on loopback, half to cuvee-broker and half to a broker inside `cuvee up`."""

import asyncio
import itertools
import json
import os
import re
import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from support.programs import FEDERATED, TOTAL, Answer, Broker, Federation, eventually, zookeepers_of

SECONDS = int(os.environ.get("CUVEE_LOAD_SECONDS", "120"))
CONNECTIONS = 256
PAUSE = float(os.environ.get("CUVEE_LOAD_PAUSE", "0.05"))  # Between a connection's queries.
CITIES = 60
REVENUES = range(3_000)  # For each cluster. Enough rows for work to go to the pool's threads.

# Each is (SQL, its rows when nothing is missing).
QUERIES = [
    (TOTAL, [[3 * sum(REVENUES)]]),
    (
        FEDERATED + "SELECT city, COUNT(*) FROM sales GROUP BY city ORDER BY city LIMIT 3",
        [[city, 3 * len(REVENUES) // CITIES] for city in range(3)],
    ),
    (
        FEDERATED + "SELECT revenue FROM sales WHERE revenue < 9 ORDER BY revenue DESC LIMIT 4",
        [[8], [8], [8], [7]],
    ),
    ("SELECT COUNT(*) FROM sales_east", [[len(REVENUES)]]),
]

# One begins each second, so that they overlap. None stands between the load and its brokers.
FAULTS = [
    "crash west/server1 for 2s",
    "delay east west 40ms jitter 20ms for 3s",
    "garble apac/server1 for 1s",
    "partition client west for 6s",
    "partition east west for 6s",
    "fail east/server1 211 for 2s",
    "expire east/broker1 apac",
    "expire client apac",
    "crash apac/zk for 6s",
    "slow west 300ms for 2s",
    "pause east/server2 for 2s",
    "refuse client apac for 2s",
    "stop west/server2 for 2s",
    "offline apac/sales_apac for 1s",
    "throttle east apac 200KB/s for 2s",
    "lag east/broker1 1s for 2s",
    "restart east/controller",
    *["heal"] * 3,
]


@pytest.fixture
def federation(tmp_path):
    table = {
        "columns": {"city": "INT", "revenue": "LONG"},
        "rows": [[revenue % CITIES, revenue] for revenue in REVENUES],
    }
    layouts = {"east": (2, 4), "west": (2, 4), "apac": (1, 1)}
    clusters = {
        name: {
            "servers": servers,
            "tables": {f"sales_{name}": table | {"replicas": servers, "segments": segments}},
        }
        for name, (servers, segments) in layouts.items()
    }
    file = {
        "config": {"zk.client.session.timeout.ms": 4000, "pinot.broker.timeoutMs": 3000},
        "clusters": clusters,
        "logical_tables": {"sales": [f"sales_{name}" for name in clusters]},
    }
    (tmp_path / "load.json").write_text(json.dumps(file))
    with Federation(tmp_path / "load.json") as started:
        yield started


async def query_until(end, url, first, outcomes):
    """Any reply but a right or a flagged answer fails, and so does none."""
    broker = urlsplit(url)
    reader, writer = await asyncio.open_connection(broker.hostname, broker.port)
    await asyncio.sleep(PAUSE * first * 2 / CONNECTIONS)
    for sql, rows in itertools.islice(itertools.cycle(QUERIES), first, None):
        body = json.dumps({"sql": sql})
        head = f"POST /query/sql HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
        writer.write((head + body).encode())
        async with asyncio.timeout(30):
            reply = (await reader.readuntil(b"\r\n\r\n")).decode()
            size = int(re.search(r"(?i)content-length: (\d+)", reply)[1])
            answer = Answer.of(json.loads(await reader.readexactly(size)))
        assert reply.startswith("HTTP/1.1 200"), reply
        assert answer.codes or answer.rows == rows, (sql, answer)
        outcomes.update(answer.codes or ["right"])
        if time.monotonic() > end:
            break
        await asyncio.sleep(PAUSE)
    writer.close()


def usage_of(program):
    """Resident megabytes, and open descriptors."""
    return program.megabytes(), len(os.listdir(f"/proc/{program.process.pid}/fd"))


async def break_until(end, federation):
    for fault in itertools.takewhile(lambda _: time.monotonic() < end, itertools.cycle(FAULTS)):
        await asyncio.gather(asyncio.to_thread(federation.fault, fault), asyncio.sleep(1))


async def measure_until(end, usages):
    while time.monotonic() < end:
        for program, samples in usages.items():
            samples.append(usage_of(program))
        await asyncio.sleep(1)


async def apply_load(federation, outcomes, usages):
    end = time.monotonic() + SECONDS
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(break_until(end, federation))
        tasks.create_task(measure_until(end, usages))
        for number, url in zip(range(CONNECTIONS), itertools.cycle(outcomes)):
            tasks.create_task(query_until(end, url, number // 2, outcomes[url]))


def assert_flat(samples):
    """The last third against the middle third; the first is for warming up."""
    third = len(samples) // 3
    for measure, slack in ((0, 2), (1, 10)):
        middle = statistics.median(sample[measure] for sample in samples[third:-third])
        last = statistics.median(sample[measure] for sample in samples[-third:])
        print(f"{('megabytes', 'descriptors')[measure]}: {middle:.0f}, then {last:.0f}")
        assert last <= middle * 1.1 + slack


def test_under_load_and_faults_answers_are_right_or_flagged_and_usage_is_flat(federation, tmp_path):
    settings = ["zk.client.session.timeout.ms=4000", "pinot.broker.timeoutMs=3000"]
    with Broker.federating(tmp_path, zookeepers_of(federation), *settings) as broker:
        outcomes = {broker.url: Counter(), federation["BROKER_URL"]: Counter()}
        usages = {broker: [], federation: []}
        asyncio.run(apply_load(federation, outcomes, usages))
        print(*outcomes.values(), sep="\n")

        federation.fault("heal")
        for program, samples in usages.items():
            eventually(lambda asked=program: asked.ask(TOTAL), (QUERIES[0][1], set()), seconds=15)
            assert_flat(samples)
        for counts in outcomes.values():
            assert counts["right"] > counts.total() / 20
            assert counts[510] > 0


def test_large_merges_run_side_by_side_on_the_brokers_threads(federation, tmp_path):
    sql = FEDERATED + (
        "SET timeoutMs=50000; SELECT revenue, SUM(revenue) FROM sales "
        "GROUP BY revenue ORDER BY SUM(revenue) DESC LIMIT 1"
    )
    with Broker.federating(tmp_path, zookeepers_of(federation)) as broker:
        with ThreadPoolExecutor(8) as pool:
            answers = list(pool.map(broker.ask, [sql] * 16))
        assert answers == [([[REVENUES[-1], 3 * REVENUES[-1]]], set())] * 16
        assert len(os.listdir(f"/proc/{broker.process.pid}/task")) > 2


def test_resets_leave_nothing_behind(sample):
    samples = []
    for _ in range(120):
        sample.fault("crash west/server1")
        assert sample.ask(TOTAL) == ([[700]], set())
        sample.control("/reset")
        samples.append(usage_of(sample))
    assert_flat(samples)
