"""Three clusters, from their start to the first right federated answer, against real Pinot."""

import json
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from statistics import median

from bench import sales
from bench.figure import Figure
from bench.measures import resident_megabytes
from conformance.pinot.clusters import Cluster, Jvm, Role
from conformance.pinot.controller import schema_of
from support.programs import TOTAL, Answer, Federation, ask, eventually

NEEDS_PINOT = True
STARTS = 21
PINOT_TRIES = 8
SCHEMA = schema_of(**sales.COLUMNS)


def start_ours(file: Path, right: Answer) -> tuple[float, float]:
    start = time.perf_counter()
    with Federation(file) as federation:
        assert federation.ask(TOTAL) == right
        return time.perf_counter() - start, resident_megabytes(federation.process.pid)


def start_pinot(folder: Path, right: Answer) -> tuple[float, float]:
    """Starts all roles at once in one JVM with the quick compiler: Pinot's fastest start."""
    home = Path(tempfile.mkdtemp(dir=folder))

    def start_cluster(name: str) -> Cluster:
        return Cluster(jvm, name, servers=1)

    def fill(cluster: Cluster) -> Role:
        remotes = {other.name: other.zookeeper for other in clusters if other is not cluster}
        member = f"sales_{cluster.name}"
        broker = jvm.start(cluster.broker(**remotes))
        cluster.controller.add_table(member, SCHEMA)
        cluster.controller.push(member, member, (folder / f"{member}.csv").read_text(), "csv")
        flags = {member: False} | {f"sales_{name}": True for name in remotes}
        cluster.controller.add_logical_table("sales", flags, SCHEMA)
        return broker

    with Jvm(home / "pinot.log") as jvm, ThreadPoolExecutor() as pool:
        # The clock waits until the JVM has compiled the launcher, which is not Pinot's work.
        (home / "spare.conf").write_text("clientPort=0")
        jvm.start(Role("zookeeper", home / "spare.conf", 0))
        start = time.perf_counter()
        clusters = list(pool.map(start_cluster, sales.CLUSTERS))
        broker, *_ = pool.map(fill, clusters)
        eventually(lambda: ask(broker.url, TOTAL), right, 20)
        return time.perf_counter() - start, resident_megabytes(jvm.process.pid)


def start_pinot_until_right(folder: Path, right: Answer) -> tuple[float, float]:
    """Started all at once, a role may fail, or a broker never be given its table."""
    for _ in range(PINOT_TRIES - 1):
        with suppress(AssertionError):
            return start_pinot(folder, right)
    return start_pinot(folder, right)


def measure(folder: Path) -> Iterator[Figure]:
    file = folder / "up.json"
    file.write_text(json.dumps(sales.federation(folder, 100)))
    right = Answer(sales.right_rows(folder, "SELECT SUM(revenue) FROM sales"), set())
    times, sizes = zip(*(start_ours(file, right) for _ in range(STARTS)), strict=True)
    seconds, size = start_pinot_until_right(folder, right)
    work = "Three clusters, to the first answer"
    yield Figure(f"{work}: time", "ms", median(times) * 1e3, seconds * 1e3, 500)
    yield Figure(f"{work}: memory", "MB", median(sizes), size, 50)
