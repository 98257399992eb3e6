from collections.abc import Callable, Iterator
from typing import Any

import pytest

from conformance.pinot.answers import MULTI_STAGE, respond
from conformance.pinot.clusters import Cluster, Jvm, Retire, Role, cuvee_broker
from conformance.pinot.federations import Federations, open_federations
from support.programs import Broker, eventually, http


@pytest.fixture(scope="session")
def jvm(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Jvm]:
    with Jvm(tmp_path_factory.mktemp("pinot") / "pinot.log") as jvm:
        yield jvm


@pytest.fixture(scope="session")
def west(jvm: Jvm, east: Cluster) -> Cluster:
    return Cluster(jvm, "west", servers=2)


@pytest.fixture(scope="session")
def west_broker(jvm: Jvm, west: Cluster) -> Role:
    return jvm.start(west.broker())


@pytest.fixture(scope="session")
def east(jvm: Jvm) -> Cluster:
    """It must start first: all servers of a JVM seal consuming segments at the first controller."""
    return Cluster(jvm, "east", servers=1)


@pytest.fixture(scope="session")
def pinot(jvm: Jvm, east: Cluster, west: Cluster, west_broker: Role) -> Role:
    """Pinot's multi-cluster broker, in east."""
    role = jvm.start(east.broker(west=west.zookeeper))
    # On a busy machine, loading the multi-stage planner can outlast the first query's timeout.
    eventually(lambda: respond(role.url, "SELECT 1", MULTI_STAGE).rows, [(1,)], 300)
    return role


@pytest.fixture(scope="session")
def ours(east: Cluster, west: Cluster) -> Iterator[Broker]:
    """From a config file that differs from that broker's in its ports alone."""
    with cuvee_broker(east.broker(west=west.zookeeper)) as broker:
        yield broker


@pytest.fixture(scope="session")
def federations(
    jvm: Jvm,
    east: Cluster,
    west: Cluster,
    pinot: Role,
    ours: Broker,
    tmp_path_factory: pytest.TempPathFactory,
) -> Iterator[Federations]:
    folder = tmp_path_factory.mktemp("fakes")
    with open_federations(jvm, east, west, pinot.url, ours.url, folder) as federations:
        yield federations


@pytest.fixture
def note(request: pytest.FixtureRequest) -> Callable[[str], None]:
    """Puts a text, such as a count, in this test's row of the table."""
    return lambda text: request.node.user_properties.append(("note", text))


@pytest.fixture
def retire() -> Iterator[Retire]:
    """Disables an instance after the test, so that it upsets none that shares the cluster."""
    instances: list[tuple[Cluster, str]] = []
    yield lambda cluster, instance: instances.append((cluster, instance))
    for cluster, instance in instances:
        # This gives 500 for a server that was killed, which cannot report that it has gone offline.
        http.put(f"{cluster.controller.url}/instances/{instance}/state?state=disable")
        assert not cluster.controller.call("GET", f"/instances/{instance}")["enabled"]


def pytest_terminal_summary(terminalreporter: Any) -> None:
    verdicts = {"passed": "ok", "failed": "DIFFERS", "error": "NOT RUN", "skipped": "skipped"}
    terminalreporter.section("cuvee and Pinot 1.5.1")
    reports = [
        (report.location[:2], verdict, report)
        for outcome, verdict in verdicts.items()
        for report in terminalreporter.stats.get(outcome, [])
        if isinstance(report, pytest.TestReport)
    ]
    for _, verdict, report in sorted(reports, key=lambda entry: entry[0]):
        claim = report.nodeid.partition("::test_")[2].replace("_", " ")
        notes = "; ".join(str(text) for _, text in report.user_properties)
        terminalreporter.line(f"{verdict:8} {report.duration:4.0f}s  {claim:84} {notes}".rstrip())
