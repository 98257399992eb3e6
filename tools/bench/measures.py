"""Time and memory, as the kernel counts them."""

import os
import re
import resource
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

from support.programs import run

CORES = sorted(os.sched_getaffinity(0))


class Finished(NamedTuple):
    output: str
    wall_seconds: float
    cpu_seconds: float


def finish(*command: str | Path) -> Finished:
    """Runs a program, which must succeed."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = run(*command)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    assert done.returncode == 0, done.stdout + done.stderr
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Finished(done.stdout, wall, cpu)


def seconds_of(work: Callable[[], object], times: int = 1) -> float:
    """The median wall-clock time of several runs."""

    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return median(once() for _ in range(times))


def cpu_seconds(pid: int) -> float:
    """The processor time so far of all the threads that a running process has or had."""
    # This is the clock that clock_getcpuclockid() gives, which Python lacks.
    return time.clock_gettime(~pid << 3 | 2)


def resident_megabytes(pid: int, peak: bool = False) -> float:
    key = "VmHWM" if peak else "VmRSS"
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.findall(rf"{key}:\s*(\d+)", status)[0]) * 1024 / 1e6


@contextmanager
def on_cores(*cores: int) -> Iterator[None]:
    """Pins this thread to the cores for the block. Programs that it starts stay pinned."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)
