"""How long a server's thread works on after its scan of ten million rows is given up."""

import json
import os
import socket
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import urlsplit

from bench import sales
from bench.figure import Figure
from support.programs import Federation, http

ROWS = 10_000_000
LIMIT_MS = 50
# How long each scan runs first.
LEADS = (0.02, 0.04, 0.06, 0.08, 0.1)
# A filter, a grouping and a sort. The casts make each outlast the longest lead.
QUERIES = (
    "SELECT COUNT(*) FROM readings WHERE LENGTH(CAST(id AS STRING)) < 0",
    "SELECT level, SUM(LENGTH(CAST(id AS STRING))) FROM readings GROUP BY level",
    "SELECT id FROM readings ORDER BY CAST(id AS STRING) DESC",
)


class Workers:
    """The threads of a process, less the one that runs its loop."""

    def __init__(self, pid: int) -> None:
        threads = Path(f"/proc/{pid}/task").iterdir()
        self.threads = [thread for thread in threads if thread.name != str(pid)]

    def are_busy(self) -> bool:
        stats = ((thread / "stat").read_text() for thread in self.threads)
        return any(stat.rpartition(") ")[2][0] != "S" for stat in stats)

    def await_rest(self) -> float:
        """When the threads last stopped working. One that waits for a lock has not stopped."""
        rested: float | None = None
        while rested is None or time.perf_counter() < rested + 0.1:
            rested = None if self.are_busy() else rested or time.perf_counter()
            os.sched_yield()
        return rested


def begin(federation: Federation, sql: str) -> socket.socket:
    broker, body = urlsplit(federation["BROKER_URL"]), json.dumps({"sql": sql})
    head = f"POST /query/sql HTTP/1.1\r\nConnection: close\r\nContent-Length: {len(body)}\r\n\r\n"
    client = socket.create_connection((broker.hostname, broker.port or 0))
    client.sendall((head + body).encode())
    return client


def codes_on(client: socket.socket) -> set[int]:
    response = json.loads(client.makefile("rb").read().partition(b"\r\n\r\n")[2])
    return {exception["errorCode"] for exception in response["exceptions"]}


def measure(folder: Path) -> Iterator[Figure]:
    columns = {"id": "LONG", "level": "INT"}
    file = sales.write_csv(folder / "readings.csv", columns, ((n, n % 1000) for n in range(ROWS)))
    scenario = {
        "config": {"pinot.server.enable.query.cancellation": True},
        "clusters": {"east": {"tables": {"readings": {"columns": columns, "file": str(file)}}}},
    }
    (folder / "up.json").write_text(json.dumps(scenario))
    with Federation(folder / "up.json") as federation:
        assert federation.ask("SELECT SUM(level) FROM readings").rows == [[ROWS * 499.5]]
        workers = Workers(federation.process.pid)

        def let_run(seconds: float) -> float:
            time.sleep(seconds)
            assert workers.are_busy(), "the scan was over before it could be given up"
            return time.perf_counter()

        def cancel(sql: str, lead: float) -> float:
            with begin(federation, f"SET clientQueryId='scan'; {sql}") as client:
                given_up = let_run(lead)
                http.delete(federation["CONTROLLER_URL"] + "/queryClient/scan").raise_for_status()
                rested = workers.await_rest()
                assert codes_on(client) == {503}
            return rested - given_up

        def hang_up(sql: str, lead: float) -> float:
            with begin(federation, sql):
                given_up = let_run(lead)
            return workers.await_rest() - given_up

        def time_out(sql: str, lead: float) -> float:
            deadline = time.perf_counter() + lead
            with begin(federation, f"SET timeoutMs={lead * 1000:.0f}; {sql}") as client:
                let_run(lead / 2)
                rested = workers.await_rest()
                assert codes_on(client) & {250, 427}
            return rested - deadline

        causes: dict[str, Callable[[str, float], float]] = {
            "a cancel": cancel,
            "a hang-up": hang_up,
            "the deadline": time_out,
        }
        for cause, give_up in causes.items():
            worst = max(give_up(sql, lead) for sql in QUERIES for lead in LEADS)
            yield Figure(
                f"Free a scan's thread after {cause}, at worst", "ms", worst * 1000, LIMIT_MS, 1
            )
