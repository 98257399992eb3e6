"""Long lists, many queries at once and many steps, on real sockets."""

import json
import resource
from collections.abc import Iterator
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path

import httpx

from bench.wide import scenarios
from bench.wide.costs import Cost, Program, cost, name_of, serve, spent
from bench.wide.scenarios import COUNT
from support.programs import Answer, eventually


def in_list(folder: Path, size: int) -> Iterator[Cost]:
    with serve(folder, scenarios.in_list(size)) as served:
        yield from served.asked("ask", scenarios.in_list_sql(size), [[500]], 5)
        # Linux takes no argument of over 128 KiB.
        yield served.typed("a tenth of them", scenarios.in_list_sql(size // 10), [[500]])


def running_queries(folder: Path, size: int) -> Iterator[Cost]:
    _, files_max = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (files_max, files_max))
    with serve(folder, scenarios.running_queries(size)) as served:
        up, broker = served
        up.fault(scenarios.HOLD_QUERIES)
        yield from held_and_cancelled(up, up["BROKER_URL"], up["CONTROLLER_URL"], size)
        # The broker gives half its files to clients, and the calls that list and cancel need some.
        fitting = min(size, files_max // 2 - 10)
        yield from held_and_cancelled(broker, broker.url, broker.url, fitting)


def held_and_cancelled(program: Program, url: str, cancel_url: str, size: int) -> Iterator[Cost]:
    """Each query has a connection of its own."""
    ids = scenarios.client_ids(size)
    with ExitStack() as stack:
        client = stack.enter_context(httpx.Client(base_url=cancel_url, timeout=60, trust_env=False))

        def listed() -> int:
            return client.get("/queries").text.count(COUNT)

        def list_all() -> None:
            assert listed() == size

        def send(id_: str) -> HTTPConnection:
            connection = stack.enter_context(closing(HTTPConnection(url.removeprefix("http://"))))
            body = {"sql": COUNT, "queryOptions": f"clientQueryId={id_};timeoutMs=600000"}
            connection.request("POST", "/query/sql", json.dumps(body).encode())
            return connection

        def cancel_all() -> None:
            for id_ in dict.fromkeys(ids):
                client.delete(f"/queryClient/{id_}").raise_for_status()
            for connection in connections:
                assert Answer.of(json.load(connection.getresponse())) == (None, {503})

        before = spent(program)
        connections = [send(id_) for id_ in ids]
        eventually(listed, size)
        yield Cost(f"begin them, {name_of(program)}", spent(program) - before)
        yield Cost(f"list them, {name_of(program)}", cost(program, list_all, 10))
        yield Cost(f"cancel them, {name_of(program)}", cost(program, cancel_all))
        assert listed() == 0


def many_steps(folder: Path, size: int) -> Iterator[Cost]:
    """Sends the steps in one control call. They have no waits, which would take real time."""
    steps = [{"query": COUNT, "rows": [[3]]}] * size
    with serve(folder, scenarios.many_steps(0)) as (up, _):

        def perform() -> None:
            assert len(up.control("/steps", steps).raise_for_status().json()["steps"]) == size

        yield Cost("queries, `up`", cost(up, perform))
