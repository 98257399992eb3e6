"""`cuvee explore` on two cores, against itself on one."""

import json
from collections.abc import Iterator
from pathlib import Path

from bench.figure import Figure
from bench.measures import CORES, finish, on_cores

RUNS = 600


def measure(folder: Path) -> Iterator[Figure]:
    assert len(CORES) >= 2, "this row needs two cores"
    rates, totals = [], []
    for jobs in (1, 2):
        with on_cores(*CORES[:jobs]):
            flags = (f"--runs={RUNS}", "--seed=0", f"--jobs={jobs}", f"--out={folder}", "--json")
            sweep = finish("cuvee", "explore", *flags)
        rates.append(RUNS / sweep.wall_seconds)
        totals.append(json.loads(sweep.output) | {"wall_seconds": None})
    assert totals[0] == totals[1], "the two sweeps did different work"
    assert totals[0]["runs"] == RUNS
    yield Figure("explore on two cores, against one", "runs/s", rates[1], rates[0], 1.8, True)
