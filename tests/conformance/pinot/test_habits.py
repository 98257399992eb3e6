"""How Pinot's broker fails, with faults on fake remotes to provoke it.

A test that has `twins` in its name holds `broker: pinot` to the same. The others back what
docs/differences.md says of Pinot.
"""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from conformance.pinot.answers import await_ids, respond
from conformance.pinot.clusters import Cluster, Jvm, fakes
from conformance.pinot.controller import Controller
from conformance.pinot.relay import ZooKeeperRelay
from support.programs import Federation, http

# The remotes of three brokers. `late` is down as they start.
REMOTES = {"plain": ["far"], "half": ["far", "late"], "alone": ["late"]}


@dataclass
class Twins:
    """Pinot's broker in a real cluster, and `broker: pinot` in a fake one with the same tables."""

    urls: tuple[str, str]
    controllers: tuple[Controller, Controller]

    def federate(self, name: str, remote: str | None = None, flag: bool = True) -> None:
        """A logical table of a local member with the id 1, and another member."""
        for controller in self.controllers:
            if name not in controller.call("GET", "/logicalTables"):
                local = f"{name}_here" if remote else f"{name}_copy"
                controller.add_table(local)
                controller.upload_ids(local, 1)
                controller.add_logical_table(name, {local: False} | {remote or local: flag})

    def give(self, table: str, ids: list[int], *codes: int) -> None:
        for url in self.urls:
            await_ids(url, table, ids, *codes)


@dataclass
class Lab:
    federation: Federation
    plain: Twins
    half: Twins
    alone: Twins
    start_seconds: float

    def controller(self, cluster: str) -> Controller:
        return Controller(self.federation[f"{cluster.upper()}_CONTROLLER_URL"])

    def add_far(self, table: str, *ids: int, replicas: int = 1) -> None:
        self.controller("far").add_table(table, replicas=replicas)
        self.controller("far").upload_ids(table, *ids)


@pytest.fixture(scope="module")
def running_lab(jvm: Jvm, east: Cluster, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Lab]:
    clusters = {name: {"remotes": remotes} for name, remotes in REMOTES.items()}
    late = {"brokers": 0, "tables": {"late_ids": {"columns": {"id": "INT"}, "rows": [[9]]}}}
    with fakes(
        tmp_path_factory.mktemp("lab"),
        broker="pinot",
        clusters={**clusters, "far": {"servers": 2, "remotes": []}, "late": late},
        config={"pinot.server.enable.query.cancellation": True},
        faults=["crash late"],
    ) as federation:
        began = time.monotonic()
        roles = {
            name: east.broker(**{at: federation[f"{at.upper()}_ZK"] for at in remotes})
            for name, remotes in REMOTES.items()
        }
        for role in roles.values():
            jvm.begin(role.configure("pinot.broker.enable.query.cancellation=true"))
        twins = {
            name: Twins(
                (jvm.wait_for(role).url, federation[f"{name.upper()}_BROKER_URL"]),
                (east.controller, Controller(federation[f"{name.upper()}_CONTROLLER_URL"])),
            )
            for name, role in roles.items()
        }
        yield Lab(federation, start_seconds=time.monotonic() - began, **twins)


@pytest.fixture
def lab(running_lab: Lab) -> Iterator[Lab]:
    yield running_lab
    running_lab.federation.fault("heal far")


def test_a_remote_that_is_down_holds_pinots_start_for_a_minute(lab: Lab) -> None:
    assert lab.start_seconds > 55


def test_twins_give_no_510_when_every_remote_was_down_at_the_start(lab: Lab) -> None:
    lab.alone.federate("tardy", "late_ids")
    lab.alone.give("tardy", [1])


def test_twins_give_510_only_when_they_ask_a_server(lab: Lab) -> None:
    lab.half.federate("tardy", "late_ids")
    lab.half.give("tardy", [1], 510)
    for controller in lab.half.controllers:
        controller.add_table("bare")
        controller.add_logical_table("hollow", {"bare": False, "late_ids": True})
    for url in lab.half.urls:
        await_ids(url, "hollow", [])
        assert respond(url, "SELECT id FROM tardy WHERE 1 = 0").codes == set()


def test_twins_leave_out_a_remote_that_recovers_after_the_start(lab: Lab) -> None:
    lab.half.federate("tardy", "late_ids")
    lab.alone.federate("tardy", "late_ids")
    lab.federation.fault("start late")
    time.sleep(25)
    lab.half.give("tardy", [1], 510)
    lab.alone.give("tardy", [1])


def test_twins_read_every_copy_whatever_the_multicluster_flag(lab: Lab) -> None:
    lab.add_far("copied_copy", 1)
    lab.plain.federate("copied", flag=False)
    lab.half.federate("copied", flag=False)
    lab.plain.give("copied", [1, 1])
    lab.half.give("copied", [1, 1], 510)


def test_twins_say_nothing_of_a_member_that_is_missing_or_deleted(lab: Lab) -> None:
    lab.plain.federate("fleeting", "fleeting_far")
    lab.plain.give("fleeting", [1])
    lab.add_far("fleeting_far", 2)
    lab.plain.give("fleeting", [1, 2])
    lab.controller("far").call("DELETE", "/tables/fleeting_far")
    lab.plain.give("fleeting", [1])


def test_twins_find_a_new_remote_table_up_to_ten_seconds_late(lab: Lab) -> None:
    waits: dict[str, list[float]] = {url: [] for url in lab.plain.urls}
    for number in range(4):
        lab.plain.federate(f"young{number}", f"young{number}_far")
    # A broker's second turn begins just after its timer has fired, so it waits a whole period.
    for number, url in enumerate(sorted(lab.plain.urls * 2)):
        lab.add_far(f"young{number}_far", 2)
        began = time.monotonic()
        assert respond(url, f"SELECT id FROM young{number}").codes == set()
        await_ids(url, f"young{number}", [1, 2])
        waits[url].append(time.monotonic() - began)
    assert all(5 < second < 13 for _, second in waits.values()), waits


def test_twins_ignore_set_database(lab: Lab) -> None:
    lab.plain.federate("homely", "homely_far")
    lab.plain.give("homely", [1])
    for url in lab.plain.urls:
        response = respond(url, "SET database='other'; SELECT id FROM homely")
        assert (response.rows, response.codes) == ([(1,)], set())


def test_twins_ask_no_other_replica_and_do_not_learn(lab: Lab) -> None:
    lab.add_far("mirrored_far", 2, 3, replicas=2)
    lab.plain.federate("mirrored", "mirrored_far")
    lab.plain.give("mirrored", [1, 2, 3])
    lab.federation.fault("fail far/server1 211")
    for url in lab.plain.urls * 5:
        response = respond(url, "SELECT id FROM mirrored")
        assert (len(response.rows), response.codes) == (2, {211})


def test_twins_blame_healthy_servers_for_a_refused_connection(lab: Lab) -> None:
    lab.add_far("split_far", 2, 3)
    lab.plain.federate("split", "split_far")
    lab.plain.give("split", [1, 2, 3])
    lab.federation.fault("slow far/server2 2s")
    lab.federation.fault("crash far/server1")
    time.sleep(1)
    for url in lab.plain.urls:
        response = respond(url, "SELECT id FROM split")
        assert response.codes == {425, 427}
        assert (3,) not in response.rows
        assert "2 servers [" in response.message or "3 servers [" in response.message


def test_twins_cancel_one_of_two_queries_with_the_same_client_id(lab: Lab) -> None:
    lab.add_far("doubled_far", 2)
    lab.plain.federate("doubled", "doubled_far")
    lab.plain.give("doubled", [1, 2])
    lab.federation.fault("slow far/servers 5s")
    sql = "SET clientQueryId='twice'; SELECT id FROM doubled"
    for url in lab.plain.urls:
        with ThreadPoolExecutor() as pool:
            responses = pool.map(respond, [url, url], [sql, sql])
            time.sleep(2)
            assert http.delete(f"{url}/query/twice?client=true").status_code == 200
            assert sorted(sorted(response.codes) for response in responses) == [[], [503]]


def test_a_new_segment_that_is_not_online_is_left_out_unflagged(lab: Lab) -> None:
    lab.add_far("pushed_far", 2)
    lab.plain.federate("pushed", "pushed_far")
    lab.plain.give("pushed", [1, 2])
    lab.federation.fault("lag far/servers 60s")
    lab.controller("far").push("pushed_far", "unseen", '{"id": 3}')
    time.sleep(3)
    lab.plain.give("pushed", [1, 2])


def test_twins_serve_stale_routes_unflagged_while_a_remote_zookeeper_is_lost(
    lab: Lab, jvm: Jvm, east: Cluster
) -> None:
    lab.add_far("stale_far", 2)
    lab.plain.federate("stale", "stale_far")
    lab.plain.give("stale", [1, 2])
    with ZooKeeperRelay(east.zookeeper) as relay:
        cut_off = jvm.start(east.broker().configure(f"pinot.zk.server={relay.address}"))
        await_ids(cut_off.url, "stale", [1])
    lab.federation.fault("partition far/zk client")
    lab.federation.fault("partition far/zk plain")
    lab.controller("far").upload_ids("stale_far", 3)
    time.sleep(45)
    for url, rows in *((url, [(1,), (2,)]) for url in lab.plain.urls), (cut_off.url, [(1,)]):
        response = respond(url, "SELECT id FROM stale ORDER BY id")
        assert (response.rows, response.codes) == (rows, set())
