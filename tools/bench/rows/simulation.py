"""A whole simulated run on one core, from the program's start to its exit, against real time."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench import sales
from bench.figure import Figure
from bench.measures import CORES, finish, on_cores

SEEDS = 21
# These steps, with the start, the queries and the final recovery, make a run of two minutes.
WAIT = "1s"
FAULTS = (
    "crash west/server1 for 5s",
    "delay east apac 30ms jitter 10ms for 5s",
    "slow east/server2 100ms for 3s",
    "restart apac/server3",
    "fail west/server2 235 times 2",
    "refuse east/broker1 apac/server1 for 4s",
    "expire east/broker1 west",
    "partition east west for 500ms",
    "lag east/broker1 1s for 5s",
    "garble east/server1 times 2",
)
# Each query is SQLite's SQL too, and so is its own model.
QUERIES = (
    "SELECT COUNT(*) FROM sales WHERE quantity > {n}",
    "SELECT region, SUM(revenue) FROM sales WHERE day > {n} GROUP BY region ORDER BY 1 LIMIT 20",
    "SELECT id, revenue FROM sales WHERE quantity < {n} ORDER BY revenue DESC, id LIMIT 10",
    "SELECT COUNT(DISTINCT product) FROM sales WHERE day < {n}",
    "SELECT product, COUNT(*) FROM sales WHERE day >= {n} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5",
)


def write_scenario(folder: Path, has_models: bool) -> Path:
    steps: list[dict[str, object]] = []
    for number in range(100):
        if number % 10 == 0:
            steps.append({"fault": FAULTS[number // 10]})
        sql = QUERIES[number % len(QUERIES)].format(n=5 + number // 3)
        model = {"model": sql} if has_models else {}
        steps += [{"query": sql, "errors": "any", **model}, {"wait": WAIT}]
    federation = sales.federation(folder, 1000, servers=3, segments=3, replicas=2)
    defaults = {"options": {"enableMultiClusterRouting": True}}
    file = folder / "simulation.json"
    file.write_text(json.dumps(federation | {"defaults": defaults, "steps": steps}))
    return file


def milliseconds_a_run(folder: Path, has_models: bool) -> float:
    file, trace = write_scenario(folder, has_models), folder / "trace.jsonl"
    finish("cuvee", "run", file, "--trace", trace)
    simulated_seconds = json.loads(trace.read_text().splitlines()[-1])["time_ns"] / 1e9
    assert 120 <= simulated_seconds < 125, simulated_seconds
    with on_cores(CORES[0]):
        runs = [finish("cuvee", "run", file, f"--seed={seed}") for seed in range(SEEDS)]
    checks = r"(\d+) also row by row" if has_models else r"(\d+) checked against the wire"
    for run in runs:
        assert int(re.findall(checks, run.output)[0]) >= 100, run.output
    return 1e3 * median(run.cpu_seconds for run in runs)


def measure(folder: Path) -> Iterator[Figure]:
    plain, modelled = (milliseconds_a_run(folder, has_models) for has_models in (False, True))
    yield Figure("A simulated run, against real time", "ms", plain, 120e3, 2500)
    yield Figure("The same, with SQLite answering each query too", "ms", modelled, 120e3, None)
