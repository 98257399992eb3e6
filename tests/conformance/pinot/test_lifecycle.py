"""How a broker registers, moves between tenants and shuts down: ours beside Pinot's."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import httpx
import pytest

from conformance.pinot.answers import await_ids
from conformance.pinot.clusters import Cluster, Jvm, Role, cuvee_broker, fakes, ports
from conformance.pinot.controller import Controller
from support.programs import Answer, Broker, ask, eventually, http

JOIN = "cuvee.broker.join=true"
NO_DELAY = "pinot.broker.delayShutdownTimeMs=0"
LISTENERS = "pinot.broker.client.access.protocols"
# What Pinot's Helm chart renders from its default values, but for the line with the port.
CHART = (
    "pinot.broker.routing.table.builder.class=random",
    "pinot.set.instance.id.to.hostname=true",
    "pinot.query.server.port=7321",
    "pinot.query.runner.port=7732",
)


@pytest.fixture(scope="module")
def north(jvm: Jvm, east: Cluster) -> Cluster:
    """A cluster of its own, with a broker that stays, since these tests move the others about."""
    cluster = Cluster(jvm, "north", servers=1)
    jvm.start(cluster.broker())
    cluster.controller.add_table("common")
    cluster.controller.upload_ids("common", 1)
    cluster.controller.add_logical_table("all_common", {"common": False})
    return cluster


@pytest.fixture(scope="module")
def host(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Jvm]:
    """For the brokers that are stopped, which shut down what all roles of their JVM share."""
    with Jvm(tmp_path_factory.mktemp("brokers") / "pinot.log") as jvm:
        yield jvm


def stop_of(role: Role) -> Role:
    """To start this is to stop the role."""
    return replace(role, starter="stop")


def id_of(role: Role) -> str:
    return f"Broker_localhost_{role.port}"


def live_brokers(cluster: Cluster) -> set[str]:
    live = cluster.controller.call("GET", f"/zk/ls?path=/{cluster.name}/LIVEINSTANCES")
    return {name for name in live if name.startswith("Broker_")}


def retag(controller: Controller, instance: str, tags: str, moves_tables: bool) -> None:
    query = {"tags": tags, "updateBrokerResource": moves_tables}
    controller.call("PUT", f"/instances/{instance}/updateTags", params=query)


def test_a_broker_that_is_stopped_leaves_fails_health_and_serves_on(
    host: Jvm, north: Cluster, note: Callable[[str], None]
) -> None:
    def seconds_served(role: Role, stop: Callable[[], object]) -> float:
        await_ids(role.url, "common", [1], prefix="")
        began = time.monotonic()
        stop()
        eventually(lambda: id_of(role) in live_brokers(north), False, 5)
        health = http.get(f"{role.url}/health")
        assert health.status_code == 503
        assert "Pinot broker status is SHUTTING_DOWN" in health.text
        served = 0.0
        try:
            while (asked := time.monotonic() - began) < 30:
                if ask(role.url, "SELECT id FROM common") != ([[1]], set()):
                    break
                served = asked
                time.sleep(0.1)
        except (httpx.TransportError, KeyError, ValueError):
            pass
        return served

    pinots, our_role = host.start(north.broker()), north.broker().configure(JOIN)
    log = our_role.file.with_name("cuvee.log")
    with Broker(log, "-config", our_role.file, lingers=True) as ours, ThreadPoolExecutor() as pool:
        stops = (lambda: host.begin(stop_of(pinots)), ours.process.terminate)
        seconds = list(pool.map(seconds_served, (pinots, our_role), stops))
        assert ours.process.wait(20) == 0
    note("Pinot served for {:.1f} s, and ours for {:.1f} s".format(*seconds))
    assert seconds == pytest.approx([10, 10], abs=2)


def test_a_retagged_broker_serves_what_the_cluster_assigns(host: Jvm, north: Cluster) -> None:
    controller = north.controller
    pinots, ours = north.broker().configure(NO_DELAY), north.broker().configure(JOIN)

    def serves(role: Role, table: str, wanted: bool) -> None:
        answer = Answer([[1]], set()) if wanted else Answer(None, {410})
        eventually(lambda: ask(role.url, f"SELECT id FROM {table}"), answer, 60)

    def both_serve(**tables: bool) -> None:
        for role in (pinots, ours):
            for table, wanted in tables.items():
                serves(role, table, wanted)

    def retag_both(tags: str, moves_tables: bool) -> None:
        for role in (pinots, ours):
            retag(controller, id_of(role), tags, moves_tables)

    host.start(pinots)
    with cuvee_broker(ours):
        both_serve(common=True, all_common=True)
        retag_both("Gold_BROKER", moves_tables=False)
        controller.add_table("golden", tenants={"broker": "Gold"})
        controller.upload_ids("golden", 1)
        controller.add_logical_table("all_golden", {"golden": False}, brokerTenant="Gold")
        both_serve(golden=True, all_golden=True, common=True)

    host.start(stop_of(pinots))
    host.start(pinots)
    with cuvee_broker(ours):
        both_serve(golden=True, all_golden=True, common=True)
        assert controller.call("GET", f"/instances/{id_of(ours)}")["tags"] == ["Gold_BROKER"]
        controller.call("POST", "/tables/common_OFFLINE/rebuildBrokerResourceFromHelixTags")
        both_serve(common=False, golden=True)

        # As docs/differences.md lists, ours also goes by its tags alone, and Pinot's does not.
        retag_both("DefaultTenant_BROKER", moves_tables=False)
        serves(ours, "common", True)
        serves(pinots, "common", False)
        for role in (pinots, ours):
            controller.call("POST", f"/instances/{id_of(role)}/updateBrokerResource")
        both_serve(common=True, all_common=True, golden=False)
        serves(ours, "all_golden", False)

        for role in (pinots, ours):
            controller.call("PUT", f"/instances/{id_of(role)}/state?state=disable")
        serves(pinots, "common", False)
        serves(ours, "common", True)
        for role in (pinots, ours):
            controller.call("PUT", f"/instances/{id_of(role)}/state?state=enable")

        retag_both("broker_untagged", moves_tables=True)
        both_serve(common=False, golden=False)
    host.start(stop_of(pinots))


def test_the_fake_controller_retags_as_pinots_does(jvm: Jvm, east: Cluster, tmp_path: Path) -> None:
    def transcript(controller: Controller) -> list[object]:
        controller.add_table("moved")
        controller.add_logical_table("all_moved", {"moved": False})
        names = controller.call("GET", "/instances")["instances"]
        broker, server = min(names), max(names)
        tags, rebuild = f"/instances/{broker}/updateTags", "rebuildBrokerResourceFromHelixTags"
        replies: list[object] = []
        for method, path in (
            ("PUT", tags),
            ("PUT", f"{tags}?tags=DefaultTenant_BROKER,other&updateBrokerResource=true"),
            ("POST", f"/tables/moved_OFFLINE/{rebuild}"),
            ("PUT", f"{tags}?tags=Gold_BROKER"),
            ("POST", f"/tables/moved_OFFLINE/{rebuild}"),
            ("POST", f"/tables/moved/{rebuild}"),
            ("POST", f"/tables/all_moved/{rebuild}"),
            ("PUT", f"{tags}?tags=DefaultTenant_BROKER&updateBrokerResource=true"),
            ("PUT", f"{tags}?tags="),
            ("POST", f"/instances/{broker}/updateBrokerResource"),
            ("POST", f"/instances/{server}/updateBrokerResource"),
            ("POST", "/instances/Broker_absent/updateBrokerResource"),
        ):
            reply = http.request(method, controller.url + path)
            text = reply.json().get("status", "").replace(broker, "BROKER")
            replies.append((reply.status_code, text))
        return replies

    south = Cluster(jvm, "south", servers=1)
    jvm.start(south.broker())
    with fakes(tmp_path, clusters={"south": {}}) as federation:
        assert transcript(Controller(federation["CONTROLLER_URL"])) == transcript(south.controller)


@pytest.mark.parametrize(
    "listeners",
    [
        ["pinot.broker.client.queryPort=8099"],
        [f"{LISTENERS}=http", f"{LISTENERS}.http.port={{0}}"],
        [
            f"{LISTENERS}=inner,http",
            f"{LISTENERS}.inner.protocol=http",
            f"{LISTENERS}.inner.host=127.0.0.1",
            f"{LISTENERS}.inner.port={{1}}",
            f"{LISTENERS}.http.port={{0}}",
        ],
    ],
    ids=["the default port", "a listener", "two listeners"],
)
def test_from_the_helm_chart_it_registers_as_pinots_broker_does(
    host: Jvm, north: Cluster, listeners: list[str], tmp_path: Path, note: Callable[[str], None]
) -> None:
    free = next(ports), next(ports)
    lines = [line.format(*free) for line in listeners]
    listening = [line.partition("=")[2] for line in lines if "port=" in line.lower()]
    (tmp_path / "pinot-broker.conf").write_text("\n".join([*lines, *CHART]))
    others = live_brokers(north)

    def registration() -> list[object]:
        (name,) = live_brokers(north) - others
        for port in listening:
            await_ids(f"http://127.0.0.1:{port}", "common", [1], prefix="")
        instance = north.controller.call("GET", f"/instances/{name}")
        return [instance[key] for key in ("instanceName", "hostName", "port", "tags")]

    role = north.broker()
    role.file.write_text("\n".join([*lines, *CHART]))
    role.configure("pinot.cluster.name=north", f"pinot.zk.server={north.zookeeper}", NO_DELAY)
    host.start(role)
    wanted = registration()
    host.start(stop_of(role))
    retag(north.controller, str(wanted[0]), "broker_untagged", moves_tables=True)
    eventually(
        lambda: http.delete(f"{north.controller.url}/instances/{wanted[0]}").is_success, True
    )

    arguments = ("StartBroker", "-clusterName", "north", "-zkAddress", north.zookeeper)
    file = ("-configFileName", tmp_path / "pinot-broker.conf")
    with Broker(tmp_path / "log", *arguments, *file, "-configOverrides", JOIN):
        eventually(lambda: len(live_brokers(north) - others), 1)
        assert registration() == wanted
    note(str(wanted[0]))
