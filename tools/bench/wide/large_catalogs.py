"""Many clusters, tables or segments, on real sockets."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count
from pathlib import Path
from threading import Event
from typing import Any

from bench.measures import seconds_of
from bench.wide import scenarios
from bench.wide.costs import Cost, Growth, Program, Served, cost, name_of, serve
from bench.wide.scenarios import COUNT, NARROW, PARTITIONS
from support.programs import FEDERATED, Answer, eventually, http


def control(served: Served, path: str, method: str = "GET", **request: Any) -> Any:
    reply = http.request(method, served.up["CONTROLLER_URL"] + path, **request)
    assert reply.status_code == 200, reply.text
    return reply.json()


def await_answer(served: Served, sql: str, wanted: Answer) -> None:
    for program in served:
        eventually(partial(program.ask, sql), wanted, seconds=60)


def await_count(served: Served, sql: str, rows: int) -> None:
    await_answer(served, sql, Answer([[rows]], set()))


def loader(served: Served, folder: Path, table: str, csv: str = "n\n0\n") -> Callable[[], None]:
    """Each call adds a segment by `cuvee load`, and waits until both brokers read it."""
    file = folder / f"{table}.csv"
    file.write_text(csv)
    loads = count(1)

    def load() -> None:
        served.up.cuvee("load", table, file).check_returncode()
        await_count(served, f"SELECT COUNT(*) FROM {table} WHERE n = 0", next(loads))

    return load


def clusters(folder: Path, size: int) -> Iterator[Cost]:
    with serve(folder, scenarios.clusters(size)) as served:
        await_count(served, FEDERATED + COUNT, 30 * size)
        yield from served.starts()
        yield from served.asked("read all", FEDERATED + COUNT, [[30 * size]], 100)
        yield served.typed("read all", FEDERATED + COUNT, [[30 * size]])


def tables(folder: Path, size: int) -> Iterator[Cost]:
    with serve(folder, scenarios.tables(size)) as served:
        names = sorted(f"t{number}" for number in range(size))
        config = control(served, "/tables/t1")["OFFLINE"]
        schema = control(served, "/schemas/t1")
        additions = count(size)

        def list_all() -> None:
            assert control(served, "/tables")["tables"] == names

        def configure() -> None:
            control(served, "/tables/t1", "PUT", json=config | {"query": {"timeoutMs": 9000}})

        def add() -> None:
            name = f"t{next(additions)}"
            control(served, "/schemas", "POST", json=schema | {"schemaName": name})
            control(served, "/tables", "POST", json=config | {"tableName": name})
            await_count(served, f"SELECT COUNT(*) FROM {name}", 0)

        yield from served.starts()
        yield from served.asked("read one", COUNT + "7", [[2]], 200, Growth.NONE)
        yield served.typed("read one", COUNT + "7", [[2]], Growth.NONE)
        yield Cost("list them, `up`", cost(served.up, list_all, 20))
        yield from served.changed("load one", loader(served, folder, "t2"), 20, Growth.NONE)
        yield from served.changed("configure one", configure, 50, Growth.NONE)
        # Pinot keeps the brokers of all tables in one record.
        yield from served.changed("add one", add, 5, Growth.LINEAR)


def segments(folder: Path, size: int) -> Iterator[Cost]:
    with serve(folder, scenarios.partitioned_segments(size)) as served:

        def list_all() -> None:
            assert len(control(served, "/segments/t")[0]["OFFLINE"]) == size

        def plan() -> None:
            reply = control(served, "/tables/t_OFFLINE/rebalance?dryRun=true&replicas=2", "POST")
            assert reply["rebalanceSummaryResult"]["segmentInfo"]["totalSegmentsToBeMoved"] == size

        def delete() -> None:
            control(served, "/tables/t", "DELETE")
            await_answer(served, NARROW, Answer(None, {190}))

        replicas = "SELECT COUNT(*) FROM clusterAllReplicas('default', default.t)"
        yield from served.starts()
        yield from served.asked("read all", COUNT, [[size]], 5)
        yield from served.asked("each replica", replicas, [[size]], 5)
        yield from served.asked("a partition", f"{COUNT} WHERE k = 7", [[size // PARTITIONS]], 20)
        yield from served.asked("a short time", NARROW, [[3]], 200, Growth.NONE)
        yield served.typed("a short time", NARROW, [[3]], Growth.NONE)
        yield Cost("list them, `up`", cost(served.up, list_all, 3))
        yield Cost("plan a rebalance, `up`", cost(served.up, plan))
        load_small = loader(served, folder, "small")
        load_large = loader(served, folder, "t", "n,k\n0,0\n")
        yield from served.changed("load another table", load_small, 20, Growth.NONE)
        yield from served.changed("add one", load_large, 2, Growth.LINEAR)
        yield from waits_during(served, load_large)
        yield from served.changed("delete all", delete, 1, Growth.LINEAR)


def waits_during(served: Served, change: Callable[[], None]) -> Iterator[Cost]:
    """The broker's query is pruned to nothing, so that it does not wait for the servers in `up`."""
    is_done = Event()

    def worst_wait(program: Program, condition: str, rows: int) -> Cost:
        def ask() -> None:
            assert program.ask(f"SELECT COUNT(*) FROM small WHERE {condition}") == ([[rows]], set())

        waits = []
        while not is_done.is_set():
            waits.append(seconds_of(ask))
            time.sleep(0.005)
        return Cost(f"worst wait meanwhile, {name_of(program)}", max(waits), Growth.BOUNDED)

    with ThreadPoolExecutor() as pool:
        waits = [
            pool.submit(worst_wait, served.up, "n = 1", 1),
            pool.submit(worst_wait, served.broker, "n < 0", 0),
        ]
        try:
            change()
        finally:
            is_done.set()
    return (wait.result() for wait in waits)
