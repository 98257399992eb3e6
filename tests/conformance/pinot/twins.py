"""Pinot's broker beside `broker: pinot`, before fake remotes whose faults provoke both."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from conformance.pinot.answers import await_ids
from conformance.pinot.clusters import Cluster, Jvm, fakes
from conformance.pinot.controller import Controller
from support.programs import FEDERATED, Federation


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

    def give(self, table: str, ids: list[int], *codes: int, prefix: str = FEDERATED) -> None:
        for url in self.urls:
            await_ids(url, table, ids, *codes, prefix=prefix)


@dataclass
class Lab:
    federation: Federation
    twins: dict[str, Twins]
    start_seconds: float

    @property
    def far(self) -> Controller:
        return Controller(self.federation["FAR_CONTROLLER_URL"])

    def add_far(self, table: str, *ids: int, replicas: int = 1) -> None:
        self.far.add_table(table, replicas=replicas)
        self.far.upload_ids(table, *ids)


@contextmanager
def open_lab(jvm: Jvm, east: Cluster, folder: Path, **remotes: list[str]) -> Iterator[Lab]:
    """A pair of twins for each keyword. Of the remotes `far` is up, and `late` is down."""
    clusters = {name: {"remotes": names} for name, names in remotes.items()}
    late = {"brokers": 0, "tables": {"late_ids": {"columns": {"id": "INT"}, "rows": [[9]]}}}
    with fakes(
        folder,
        broker="pinot",
        clusters={**clusters, "far": {"servers": 2, "remotes": []}, "late": late},
        config={"pinot.server.enable.query.cancellation": True},
        faults=["crash late"],
    ) as federation:
        began = time.monotonic()
        roles = {
            name: jvm.begin(east.broker(**{at: federation[f"{at.upper()}_ZK"] for at in names}))
            for name, names in remotes.items()
        }
        twins = {
            name: Twins(
                (jvm.wait_for(role).url, federation[f"{name.upper()}_BROKER_URL"]),
                (east.controller, Controller(federation[f"{name.upper()}_CONTROLLER_URL"])),
            )
            for name, role in roles.items()
        }
        yield Lab(federation, twins, time.monotonic() - began)
