"""How Pinot's broker fails, with faults on fake remotes to provoke it.

A test that has `twins` in its name holds `broker: pinot` to the same. The others back what
docs/differences.md says of Pinot.
"""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import pytest

from conformance.pinot.answers import MULTI_STAGE, await_ids, respond
from conformance.pinot.clusters import Cluster, Jvm
from conformance.pinot.relay import ZooKeeperRelay
from conformance.pinot.twins import Lab, Twins, open_lab
from support.programs import eventually, http


@pytest.fixture(scope="module")
def lab(jvm: Jvm, east: Cluster, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Lab]:
    with open_lab(jvm, east, tmp_path_factory.mktemp("lab"), plain=["far"]) as lab:
        yield lab


@pytest.fixture
def twins(lab: Lab) -> Iterator[Twins]:
    yield lab.twins["plain"]
    lab.federation.fault("heal far")


def test_twins_read_every_copy_whatever_the_multicluster_flag(lab: Lab, twins: Twins) -> None:
    lab.add_far("copied_copy", 1)
    twins.federate("copied", flag=False)
    twins.give("copied", [1, 1])


def test_twins_say_nothing_of_a_member_that_is_missing_or_deleted(lab: Lab, twins: Twins) -> None:
    twins.federate("fleeting", "fleeting_far")
    twins.give("fleeting", [1])
    lab.add_far("fleeting_far", 2)
    twins.give("fleeting", [1, 2])
    lab.far.call("DELETE", "/tables/fleeting_far")
    twins.give("fleeting", [1])


def test_twins_find_a_new_remote_table_up_to_ten_seconds_late(lab: Lab, twins: Twins) -> None:
    waits: dict[str, list[float]] = {url: [] for url in twins.urls}
    for number in range(4):
        twins.federate(f"young{number}", f"young{number}_far")
    # A broker's second turn begins just after its timer has fired, so it waits a whole period.
    for number, url in enumerate(sorted(twins.urls * 2)):
        lab.add_far(f"young{number}_far", 2)
        began = time.monotonic()
        assert respond(url, f"SELECT id FROM young{number}").codes == set()
        await_ids(url, f"young{number}", [1, 2])
        waits[url].append(time.monotonic() - began)
    assert all(5 < second < 13 for _, second in waits.values()), waits


def test_twins_ignore_set_database(twins: Twins) -> None:
    twins.federate("homely", "homely_far")
    twins.give("homely", [1])
    for url in twins.urls:
        response = respond(url, "SET database='other'; SELECT id FROM homely")
        assert (response.rows, response.codes) == ([(1,)], set())


def test_twins_ask_no_other_replica_and_do_not_learn(lab: Lab, twins: Twins) -> None:
    lab.add_far("mirrored_far", 2, 3, replicas=2)
    twins.federate("mirrored", "mirrored_far")
    twins.give("mirrored", [1, 2, 3])
    lab.federation.fault("fail far/server1 211")
    for url in twins.urls * 5:
        response = respond(url, "SELECT id FROM mirrored")
        assert (len(response.rows), response.codes) == (2, {211})


def test_twins_blame_healthy_servers_for_a_refused_connection(lab: Lab, twins: Twins) -> None:
    lab.add_far("split_far", 2, 3)
    twins.federate("split", "split_far")
    twins.give("split", [1, 2, 3])
    lab.federation.fault("slow far/server2 2s")
    lab.federation.fault("crash far/server1")
    time.sleep(1)
    for url in twins.urls:
        response = respond(url, "SELECT id FROM split")
        assert response.codes == {425, 427}
        assert (3,) not in response.rows
        assert "2 servers [" in response.message or "3 servers [" in response.message


def test_twins_cancel_one_of_two_queries_with_the_same_client_id(lab: Lab, twins: Twins) -> None:
    lab.add_far("doubled_far", 2)
    twins.federate("doubled", "doubled_far")
    twins.give("doubled", [1, 2])
    lab.federation.fault("slow far/servers 5s")
    sql = "SET clientQueryId='twice'; SELECT id FROM doubled"
    for url in twins.urls:
        with ThreadPoolExecutor() as pool:
            responses = pool.map(respond, [url, url], [sql, sql])
            time.sleep(2)
            assert http.delete(f"{url}/query/twice?client=true").status_code == 200
            assert sorted(sorted(response.codes) for response in responses) == [[], [503]]


def test_twins_say_nothing_of_what_a_multi_stage_query_loses_of_a_logical_table(
    lab: Lab, twins: Twins, east: Cluster
) -> None:
    members = dict.fromkeys(("patchy_whole", "patchy_halted", "patchy_lost"), False)
    for controller in twins.controllers:
        for number, member in enumerate(members):
            controller.add_table(member)
            controller.upload_ids(member, number)
        controller.add_logical_table("patchy", members)
    twins.give("patchy", [0, 1, 2], prefix=MULTI_STAGE)
    for controller in twins.controllers:
        controller.call("PUT", "/tables/patchy_halted/state?type=offline&state=disable")
    twins.give("patchy", [0, 2], 191, prefix="")
    view = "/tables/patchy_halted/externalview"
    eventually(lambda: "ONLINE" in str(east.controller.call("GET", view)), False)
    east.controller.lose_segments("patchy_lost")
    lab.federation.fault("offline plain/patchy_lost")
    twins.give("patchy", [0], 191, 305, prefix="")
    twins.give("patchy", [0], prefix=MULTI_STAGE)
    lab.federation.fault("heal plain")


def test_pinots_cancelled_client_waits_for_a_hung_server_and_gets_the_others_rows(
    lab: Lab, twins: Twins
) -> None:
    lab.add_far("hung_far", 2)
    twins.federate("hung", "hung_far")
    twins.give("hung", [1, 2])
    lab.federation.fault("pause far/servers")
    url, sql = twins.urls[0], "SET timeoutMs=5000; SET clientQueryId='hung'; SELECT id FROM hung"
    with ThreadPoolExecutor() as pool:
        response = pool.submit(respond, url, sql)
        eventually(lambda: len(http.get(f"{url}/queries").json()), 1)
        time.sleep(1)
        http.delete(f"{url}/query/hung?client=true&timeoutMs=500")
        assert (response.result().rows, response.result().codes) == ([(1,)], {427})


def test_a_new_segment_that_is_not_online_is_left_out_unflagged(lab: Lab, twins: Twins) -> None:
    lab.add_far("pushed_far", 2)
    twins.federate("pushed", "pushed_far")
    twins.give("pushed", [1, 2])
    lab.federation.fault("lag far/servers 60s")
    lab.far.push("pushed_far", "unseen", '{"id": 3}')
    time.sleep(3)
    twins.give("pushed", [1, 2])


def test_twins_serve_stale_routes_unflagged_while_a_remote_zookeeper_is_lost(
    lab: Lab, twins: Twins, jvm: Jvm, east: Cluster
) -> None:
    lab.add_far("stale_far", 2)
    twins.federate("stale", "stale_far")
    twins.give("stale", [1, 2])
    with ZooKeeperRelay(east.zookeeper) as relay:
        cut_off = jvm.start(east.broker().configure(f"pinot.zk.server={relay.address}"))
        await_ids(cut_off.url, "stale", [1])
    lab.federation.fault("partition far/zk client")
    lab.federation.fault("partition far/zk plain")
    lab.far.upload_ids("stale_far", 3)
    time.sleep(45)
    for url, rows in *((url, [(1,), (2,)]) for url in twins.urls), (cut_off.url, [(1,)]):
        response = respond(url, "SELECT id FROM stale ORDER BY id")
        assert (response.rows, response.codes) == (rows, set())
