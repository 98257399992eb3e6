"""Our broker follows real clusters as they change, and ends where Pinot's broker does."""

from collections.abc import Callable
from pathlib import Path

import pytest

from conformance.pinot.answers import await_ids
from conformance.pinot.clusters import Cluster, Jvm, Retire, Role
from support.programs import Broker, eventually

Check = Callable[..., None]


@pytest.fixture
def both_give(pinot: Role, ours: Broker) -> Check:
    def check(table: str, ids: list[int], *codes: int) -> None:
        for url in ours.url, pinot.url:
            await_ids(url, table, ids, *codes)

    return check


def federate(east: Cluster, name: str) -> None:
    east.controller.add_table(f"{name}_near")
    east.controller.upload_ids(f"{name}_near", 1)
    east.controller.add_logical_table(name, {f"{name}_near": False, f"{name}_far": True})


def test_a_new_table_and_new_refreshed_and_deleted_segments_are_followed(
    east: Cluster, west: Cluster, ours: Broker, both_give: Check
) -> None:
    federate(east, "growing")
    await_ids(ours.url, "growing", [1], 190)
    west.controller.add_table("growing_far")
    both_give("growing", [1])
    west.controller.upload_ids("growing_far", 2, 3)
    east.controller.upload_ids("growing_near", 4)
    both_give("growing", [1, 2, 3, 4])
    west.controller.upload("growing_far", "ids_2", '{"id": 5}')
    both_give("growing", [1, 3, 4, 5])
    west.controller.call("DELETE", "/segments/growing_far_OFFLINE/ids_3")
    both_give("growing", [1, 4, 5])


def test_a_server_killed_and_restarted_is_followed(
    east: Cluster, west: Cluster, ours: Broker, both_give: Check, retire: Retire, tmp_path: Path
) -> None:
    server = west.server()
    instance = f"Server_localhost_{server.port}"
    with Jvm(tmp_path / "server.log", "-Dzk.session.timeout=10000") as host:
        host.start(server)
        retire(west, instance)
        west.controller.call("PUT", f"/instances/{instance}/updateTags?tags=Mortal_OFFLINE")
        west.controller.add_table("mortal_far", tenants={"server": "Mortal"})
        west.controller.upload_ids("mortal_far", 2)
        federate(east, "mortal")
        both_give("mortal", [1, 2])
    await_ids(ours.url, "mortal", [1], 425, 427)
    both_give("mortal", [1], 305)
    with Jvm(tmp_path / "server.log") as host:
        host.start(server)
        eventually(lambda: west.controller.is_settled("mortal_far"), True, 60)
        both_give("mortal", [1, 2])
