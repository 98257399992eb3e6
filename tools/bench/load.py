"""Puts a broker under load with wrk, which checks each response."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from bench.measures import cpu_seconds, finish
from support.programs import ask


class Round(NamedTuple):
    rate: float
    p99_seconds: float
    cpu_seconds_each: float


@dataclass
class Target:
    url: str
    pid: int

    def load(
        self, sql: str, right: list[list[Any]], seconds: int, connections: int, rate: float = 0
    ) -> Round:
        """Sends requests as fast as possible, or at about the given rate with random gaps."""
        answer = ask(self.url, sql)
        assert not answer.codes, answer.codes
        assert sorted(answer.rows or []) == sorted(right), sql
        wanted = [f'"numRowsResultSet":{len(right)},', '"partialResult":false']
        if len(right) <= 10:
            wanted += [json.dumps(row[0]) for row in right]
        pause_ms = 1e3 * connections / rate if rate else 0
        before = cpu_seconds(self.pid)
        done = finish(
            *("wrk", "--threads=1", f"--connections={connections}", f"--duration={seconds}"),
            *("--timeout=30", "--script", Path(__file__).with_name("load.lua")),
            *(f"{self.url}/query/sql", "--", json.dumps({"sql": sql}), str(pause_ms), *wanted),
        )
        cpu = cpu_seconds(self.pid) - before
        count, microseconds, p99, failed = map(int, done.output.splitlines()[-1].split())
        assert count > 0, done.output
        assert failed == 0, done.output
        return Round(1e6 * count / microseconds, p99 / 1e6, cpu / count)
