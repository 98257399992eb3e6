"""The same tables in real and in fake clusters, with brokers before each and before a mix."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from conformance.pinot.answers import respond
from conformance.pinot.clusters import Cluster, Jvm, cuvee_broker, fakes
from conformance.pinot.controller import Controller
from conformance.pinot.datasets import Dataset
from support.programs import Federation, eventually


@dataclass
class Federations:
    """East is local and west remote. A mix has the real east and the fake west."""

    jvm: Jvm
    east: Cluster
    west: Cluster
    fake: Federation
    # The brokers' addresses.
    pinot: str
    ours_over_real: str
    ours_over_mix: str
    loaded: set[str] = field(default_factory=set)

    @property
    def ours_over_fakes(self) -> str:
        return self.fake["BROKER_URL"]

    @cached_property
    def pinot_over_mix(self) -> str:
        return self.jvm.start(self.east.broker(west=self.fake["WEST_ZK"])).url

    def load(self, datasets: list[Dataset], *urls: str) -> None:
        """Returns once Pinot's broker and those others give all the rows."""
        for dataset in datasets:
            if dataset.name not in self.loaded:
                self.loaded.add(dataset.name)
                dataset.load(self.east.controller, self.west.controller)
                dataset.load(
                    *(Controller(self.fake[f"{at}_CONTROLLER_URL"]) for at in ("EAST", "WEST"))
                )
        for dataset in datasets:
            for url in self.pinot, *urls:
                await_count(url, dataset)


def await_count(url: str, dataset: Dataset) -> None:
    sql = f"SELECT COUNT(*) FROM {dataset.name}"
    eventually(lambda: respond(url, sql).rows, [(dataset.row_count,)], 90)


# Each picks a broker to hold against Pinot's over real servers.
Subject = Callable[[Federations], str]
OURS: dict[str, Subject] = {
    "ours-over-real": lambda federations: federations.ours_over_real,
    "ours-over-fakes": lambda federations: federations.ours_over_fakes,
}
SUBJECTS = OURS | {"pinots-over-fakes": lambda federations: federations.pinot_over_mix}


@contextmanager
def open_federations(
    jvm: Jvm, east: Cluster, west: Cluster, pinot: str, ours: str, folder: Path
) -> Iterator[Federations]:
    with (
        fakes(folder, clusters={"east": {"servers": 1}, "west": {"servers": 2}}) as fake,
        cuvee_broker(east.broker(west=fake["WEST_ZK"])) as mixed,
    ):
        yield Federations(jvm, east, west, fake, pinot, ours, mixed.url)
