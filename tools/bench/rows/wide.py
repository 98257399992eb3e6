"""Growth in each direction. The peer of a large job is ten jobs of a tenth its size."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

from bench import wide_scenarios as wide
from bench.figure import Figure
from bench.measures import cpu_seconds, finish
from support.programs import Federation

# Sorted maps and the processor's caches take their share of a job ten times the size.
TARGET = 0.5


def write(folder: Path, scenario: wide.Scenario) -> Path:
    (folder / "wide.json").write_text(json.dumps(scenario))
    return folder / "wide.json"


def growth(work: str, size: int, seconds: Callable[[int], float]) -> Figure:
    return Figure(f"{size:,} {work}", "ms", seconds(size) * 1e3, seconds(size // 10) * 1e4, TARGET)


def measure(folder: Path) -> Iterator[Figure]:
    for make, (name, size) in wide.DIRECTIONS.items():
        yield simulated(folder, make, name, size)
    with Federation(write(folder, wide.in_list(1))) as federation:
        yield growth("values in IN, by HTTP", 100_000, lambda size: in_list(federation, size))
    small, large = (beside_a_table(folder, size) for size in (20_000, 200_000))
    yield Figure(
        "A narrow query on 200,000 segments, against 20,000", "ms", large[0], small[0], TARGET
    )
    yield Figure(
        "Adding one to 200,000 segments, by `cuvee load`", "ms", large[1], small[1] * 10, TARGET
    )


def simulated(folder: Path, make: Callable[[int], wide.Scenario], name: str, size: int) -> Figure:
    return growth(
        f"{name}, simulated",
        size,
        lambda size: finish("cuvee", "run", write(folder, make(size))).cpu_seconds,
    )


def cost(federation: Federation, work: Callable[[], None], times: int) -> float:
    before = cpu_seconds(federation.process.pid)
    for _ in range(times):
        work()
    return (cpu_seconds(federation.process.pid) - before) / times


def in_list(federation: Federation, size: int) -> float:
    def ask() -> None:
        assert federation.ask(wide.in_list_sql(size)) == ([[500]], set())

    return cost(federation, ask, 5)


def beside_a_table(folder: Path, size: int) -> tuple[float, float]:
    """The milliseconds of a narrow query, and of adding a segment."""
    rows = folder / "rows.csv"
    rows.write_text("n\n8\n")
    with Federation(write(folder, wide.segments(size))) as federation:

        def ask() -> None:
            assert federation.ask(wide.NARROW) == ([[3]], set())

        def load() -> None:
            federation.cuvee("load", "t", rows).check_returncode()
            assert federation.ask(wide.NARROW) == ([[4]], set())

        ask()
        return cost(federation, ask, 200) * 1e3, cost(federation, load, 1) * 1e3
