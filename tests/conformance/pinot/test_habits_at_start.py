"""How Pinot's broker, and `broker: pinot`, go on when a remote was down as they started."""

import time
from collections.abc import Iterator

import pytest

from conformance.pinot.answers import await_ids, respond
from conformance.pinot.clusters import Cluster, Jvm
from conformance.pinot.twins import Lab, open_lab


@pytest.fixture(scope="module")
def lab(jvm: Jvm, east: Cluster, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Lab]:
    folder = tmp_path_factory.mktemp("lab")
    with open_lab(jvm, east, folder, half=["far", "late"], alone=["late"]) as lab:
        yield lab


def test_a_remote_that_is_down_holds_pinots_start_for_a_minute(lab: Lab) -> None:
    assert lab.start_seconds > 55


def test_twins_give_no_510_when_every_remote_was_down_at_the_start(lab: Lab) -> None:
    lab.twins["alone"].federate("tardy", "late_ids")
    lab.twins["alone"].give("tardy", [1])


def test_twins_give_510_only_when_they_ask_a_server(lab: Lab) -> None:
    lab.twins["half"].federate("tardy", "late_ids")
    lab.twins["half"].give("tardy", [1], 510)
    for controller in lab.twins["half"].controllers:
        controller.add_table("bare")
        controller.add_logical_table("hollow", {"bare": False, "late_ids": True})
    for url in lab.twins["half"].urls:
        await_ids(url, "hollow", [])
        assert respond(url, "SELECT id FROM tardy WHERE 1 = 0").codes == set()


def test_twins_give_510_for_a_table_with_no_multicluster_member(lab: Lab) -> None:
    lab.twins["half"].federate("homebound", flag=False)
    lab.twins["half"].give("homebound", [1], 510)


def test_twins_leave_out_a_remote_that_recovers_after_the_start(lab: Lab) -> None:
    lab.twins["half"].federate("tardy", "late_ids")
    lab.twins["alone"].federate("tardy", "late_ids")
    lab.federation.fault("start late")
    time.sleep(25)
    lab.twins["half"].give("tardy", [1], 510)
    lab.twins["alone"].give("tardy", [1])
