"""Our broker as a member of a real cluster, and as a guest."""

import os
import signal
from collections.abc import Callable
from pathlib import Path
from typing import Any

from conformance.pinot.answers import await_ids
from conformance.pinot.clusters import Cluster, Role, cuvee_broker
from conformance.pinot.relay import READS, ZooKeeperRelay
from support.probe import probe
from support.programs import eventually


def test_a_joined_broker_is_listed_and_found_also_after_its_session_expires(
    west: Cluster, west_broker: Role
) -> None:
    controller = west.controller
    controller.add_table("before")
    controller.upload_ids("before", 1)
    role = west.broker().configure("cuvee.broker.join=true", "zk.client.session.timeout.ms=6000")
    alone = [f"Broker_localhost_{west_broker.port}"]
    together = [*alone, f"Broker_localhost_{role.port}"]

    def listed(table: str) -> list[str]:
        brokers = controller.call("GET", "/v2/brokers/tables?state=ONLINE").get(table, [])
        return sorted(broker["instanceName"] for broker in brokers)

    def check(find: Callable[[str], Any], table: str, brokers: list[str]) -> None:
        live = f"/tables/{table}/livebrokers"
        eventually(lambda: sorted(controller.call("GET", live)), brokers, 60)
        # A client that asks the frozen broker before it has heard waits a minute for it.
        eventually(lambda: find(f"SELECT id FROM {table}"), brokers, 150)

    client = os.environ.get("CUVEE_JDBC_CLASSPATH") or os.environ["CUVEE_PINOT"]
    java = ("java", "-XX:TieredStopAtLevel=1", "-cp", client)
    with probe(*java, Path(__file__).with_name("Finder.java"), f"{west.zookeeper}/west") as find:
        with cuvee_broker(role) as broker:
            check(find, "before", together)
            assert listed("before") == together
            broker.process.send_signal(signal.SIGSTOP)
            try:
                check(find, "before", alone)
            finally:
                broker.process.send_signal(signal.SIGCONT)
            check(find, "before", together)

            # The controller's messages to it are taken, and its own work goes on.
            controller.add_table("after")
            controller.upload_ids("after", 2)
            controller.upload("after", "ids_2", '{"id": 3}')
            controller.add_logical_table("lasting", {"after": False})
            check(find, "after", together)
            assert listed("after") == together
            await_ids(broker.url, "lasting", [3])
            messages = f"/zk/ls?path=/west/INSTANCES/{together[1]}/MESSAGES"
            eventually(lambda: controller.call("GET", messages), [], 60)
            controller.call("DELETE", "/logicalTables/lasting")
            controller.call("DELETE", "/tables/after")
            eventually(lambda: len(listed("after")), 0, 60)
        check(find, "before", alone)
    assert controller.is_settled("before")


def test_a_broker_that_does_not_join_writes_nothing_to_zookeeper(
    east: Cluster, west: Cluster, pinot: Role, note: Callable[[str], None]
) -> None:
    with ZooKeeperRelay(east.zookeeper) as local, ZooKeeperRelay(west.zookeeper) as remote:
        role = east.broker(west=remote.address).configure(f"pinot.zk.server={local.address}")
        with cuvee_broker(role) as broker:
            for number, cluster in enumerate((east, west)):
                cluster.controller.add_table("watched")
                cluster.controller.upload_ids("watched", number)
            east.controller.add_logical_table("all_watched", {"watched": True})
            await_ids(broker.url, "all_watched", [0, 1])
    assert local.operations
    assert remote.operations
    assert {*local.operations, *remote.operations} <= READS
    note(f"{len(local.operations) + len(remote.operations)} calls, all reads")
