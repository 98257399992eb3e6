"""What a piece of work costs the programs that serve it."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from bench.measures import cpu_seconds
from bench.wide.scenarios import Scenario
from support.programs import Broker, Federation


class Growth(Enum):
    """How a cost may grow when the size is ten times larger."""

    LINEAR = auto()
    NONE = auto()
    BOUNDED = auto()  # It is a wait, which has a limit at any size.


class Cost(NamedTuple):
    work: str
    seconds: float
    growth: Growth = Growth.LINEAR


Program = Federation | Broker
Rows = list[list[object]]


def write(folder: Path, scenario: Scenario) -> Path:
    (folder / "wide.json").write_text(json.dumps(scenario))
    return folder / "wide.json"


def name_of(program: Program) -> str:
    return "`up`" if isinstance(program, Federation) else "broker"


def spent(program: Program) -> float:
    return cpu_seconds(program.process.pid)


def cost(program: Program, work: Callable[[], object], times: int = 1) -> float:
    before = spent(program)
    for _ in range(times):
        work()
    return (spent(program) - before) / times


class Served(NamedTuple):
    """`cuvee up`, and a `cuvee-broker` before the same clusters."""

    up: Federation
    broker: Broker

    def starts(self) -> Iterator[Cost]:
        return (Cost(f"start, {name_of(program)}", spent(program)) for program in self)

    def asked(
        self, work: str, sql: str, rows: Rows, times: int, growth: Growth = Growth.LINEAR
    ) -> Iterator[Cost]:
        """Measures a query over HTTP. The first answer is not timed."""
        for program in self:

            def ask(program: Program = program) -> None:
                assert (answer := program.ask(sql)) == (rows, set()), answer

            ask()
            yield Cost(f"{work}, {name_of(program)}", cost(program, ask, times), growth)

    def typed(self, work: str, sql: str, rows: Rows, growth: Growth = Growth.LINEAR) -> Cost:
        """Measures a query sent by `cuvee query`."""

        def ask() -> None:
            done = self.up.cuvee("query", "--json", sql)
            assert done.returncode == 0, done.stdout + done.stderr
            assert json.loads(done.stdout)["resultTable"]["rows"] == rows

        return Cost(f"{work}, CLI", cost(self.up, ask, 20), growth)

    def changed(
        self, work: str, change: Callable[[], None], times: int, growth: Growth
    ) -> Iterator[Cost]:
        """Measures `change`, which must end when both programs know of it."""
        before = spent(self.broker)
        yield Cost(f"{work}, {name_of(self.up)}", cost(self.up, change, times), growth)
        yield Cost(f"{work}, {name_of(self.broker)}", (spent(self.broker) - before) / times, growth)


@contextmanager
def serve(folder: Path, scenario: Scenario) -> Iterator[Served]:
    settings = [f"{key}={value}" for key, value in scenario.get("config", {}).items()]
    with Federation(write(folder, scenario | {"steps": []})) as up:
        zookeepers = {name: up[f"{name.upper()}_ZK"] for name in scenario["clusters"]}
        with Broker.federating(folder, zookeepers, *settings) as broker:
            yield Served(up, broker)
