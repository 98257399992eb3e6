"""Our broker over real servers, and Pinot's broker over our fakes, against Pinot alone."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import pytest

from conformance.pinot.answers import difference, respond, with_all_groups
from conformance.pinot.clusters import Cluster, Jvm, Role, fakes
from conformance.pinot.controller import Controller
from conformance.pinot.datasets import SUITES, Dataset, queries_in, types
from support.programs import Broker, Federation, eventually

Loader = Callable[[Callable[[], Dataset]], Dataset]


@pytest.fixture(scope="module")
def fake_west(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Federation]:
    with fakes(tmp_path_factory.mktemp("fakes"), clusters={"west": {"servers": 2}}) as federation:
        yield federation


@pytest.fixture(scope="module")
def pinot_over_fakes(jvm: Jvm, east: Cluster, fake_west: Federation) -> Role:
    return jvm.start(east.broker(west=fake_west["ZK"]))


@pytest.fixture(scope="module")
def load(east: Cluster, west: Cluster, pinot: Role, fake_west: Federation) -> Loader:
    @cache
    def load_once(make: Callable[[], Dataset]) -> Dataset:
        dataset = make()
        dataset.load_remote(Controller(fake_west["CONTROLLER_URL"]))
        dataset.load_remote(west.controller)
        dataset.load_local(east.controller)
        return dataset

    return load_once


def await_rows(dataset: Dataset, *urls: str) -> None:
    count = f"SELECT COUNT(*) FROM {dataset.name}"
    wanted = [[(dataset.row_count,)]] * len(urls)
    eventually(lambda: [respond(url, count).rows for url in urls], wanted, 60)


def compare(
    dataset: Dataset, queries: list[str], reference: str, url: str, note: Callable[[str], None]
) -> None:
    await_rows(dataset, reference, url)
    differences = [text for sql in queries if (text := difference(sql, reference, url))]
    note(f"{len(queries) - len(differences)} of {len(queries)} queries agree")
    if differences:
        pytest.fail("\n".join(differences), pytrace=False)


@pytest.mark.parametrize("suite", SUITES)
def test_our_broker_answers_as_pinots_over_real_servers(
    suite: str, load: Loader, pinot: Role, ours: Broker, note: Callable[[str], None]
) -> None:
    make, list_queries = SUITES[suite]
    compare(load(make), list_queries(), pinot.url, ours.url, note)


def test_the_listed_differences_in_the_dialect_are_still_there(
    load: Loader, pinot: Role, ours: Broker, note: Callable[[str], None]
) -> None:
    await_rows(load(types), pinot.url, ours.url)
    queries = queries_in(Path(__file__).with_name("types-different.sql"))
    assert [sql for sql in queries if not difference(sql, pinot.url, ours.url)] == []
    note(f"{len(queries)} queries")


@pytest.mark.parametrize("suite", SUITES)
def test_pinots_broker_answers_the_same_over_our_fakes(
    suite: str, load: Loader, pinot: Role, pinot_over_fakes: Role, note: Callable[[str], None]
) -> None:
    make, list_queries = SUITES[suite]
    queries = list(map(with_all_groups, list_queries()))
    compare(load(make), queries, pinot.url, pinot_over_fakes.url, note)
    if unlimited := len(set(queries) - set(list_queries())):
        note(f"{unlimited} asked for all groups")
