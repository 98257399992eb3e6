"""Growth in each direction: each job is timed at a large size, and at a tenth of that."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from bench.figure import Figure
from bench.measures import finish
from bench.wide import large_catalogs, large_requests, scenarios
from bench.wide.costs import Cost, Growth, write

# Sorted maps and the processor's caches take their share of a job ten times the size.
TARGET = 0.5
WAIT_MS_MAX = 100


class Direction(NamedTuple):
    name: str
    size: int
    scenario: Callable[[int], scenarios.Scenario]
    served: Callable[[Path, int], Iterator[Cost]] | None = None

    def costs(self, folder: Path, size: int) -> Iterator[Cost]:
        file = write(folder, self.scenario(size))
        yield Cost("simulated", finish("cuvee", "run", file).cpu_seconds)
        if self.served:
            yield from self.served(folder, size)

    def figures(self, folder: Path) -> Iterator[Figure]:
        smaller = list(self.costs(folder, self.size // 10))
        for large, small in zip(self.costs(folder, self.size), smaller, strict=True):
            work, ours = f"{self.size:,} {self.name}: {large.work}", large.seconds * 1e3
            if large.growth is Growth.BOUNDED:
                yield Figure(work, "ms", ours, WAIT_MS_MAX, 1)
            else:
                jobs = 10 if large.growth is Growth.LINEAR else 1
                yield Figure(work, "ms", ours, jobs * small.seconds * 1e3, TARGET)


DIRECTIONS = (
    Direction("clusters", 20, scenarios.clusters, large_catalogs.clusters),
    Direction("tables", 5_000, scenarios.tables, large_catalogs.tables),
    Direction("segments", 200_000, scenarios.segments, large_catalogs.segments),
    Direction("values in IN", 100_000, scenarios.in_list, large_requests.in_list),
    Direction("terms in OR", 100_000, scenarios.alternatives),
    Direction("running queries", 10_000, scenarios.running_queries, large_requests.running_queries),
    Direction("steps", 10_000, scenarios.many_steps, large_requests.many_steps),
    Direction("idle minutes", 1_440, scenarios.idleness),
)


def measure(folder: Path) -> Iterator[Figure]:
    for direction in DIRECTIONS:
        yield from direction.figures(folder)
