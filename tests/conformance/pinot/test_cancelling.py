"""Cancels that reach real servers in the middle of a scan."""

import signal
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest

from conformance.pinot.answers import MULTI_STAGE, Response, respond
from conformance.pinot.clusters import Cluster, Role, cuvee_broker
from conformance.pinot.controller import schema_of
from support.programs import FEDERATED, Broker, eventually, http

SCHEMA = schema_of(s="STRING")
ROW_COUNT = 5000
COUNT = "SELECT COUNT(*) FROM toil"
# Java backtracks on every row, for two seconds or so in all.
SLOW = "SELECT SUM(LENGTH(regexpExtract(s, '(.*a){3}b'))) FROM toil"
VERBOSE = "?verbose=true&timeoutMs=20000"


@pytest.fixture(scope="module")
def servers(east: Cluster, west: Cluster, pinot: Role) -> list[Role]:
    """Those that hold the table."""
    holders = []
    for cluster in east, west:
        cluster.controller.add_table("toil_copy", SCHEMA)
        cluster.controller.upload("toil_copy", "all", "s" + f"\n{'a' * 22}" * ROW_COUNT, "csv")
        placed = str(cluster.controller.call("GET", "/tables/toil_copy/idealstate"))
        holders += [server for server in cluster.servers if f"_{server.port}" in placed]
    east.controller.add_logical_table("toil", {"toil_copy": True}, SCHEMA)
    return holders


@pytest.fixture(scope="module")
def joined(east: Cluster, west: Cluster, servers: list[Role]) -> Iterator[Broker]:
    role = east.broker(west=west.zookeeper).configure("cuvee.broker.join=true")
    with cuvee_broker(role) as broker:
        live = "/tables/toil_copy/livebrokers"
        eventually(lambda: id_of(broker) in east.controller.call("GET", live), True)
        eventually(lambda: respond(broker.url, COUNT).rows, [(2 * ROW_COUNT,)])
        yield broker


def id_of(broker: Broker) -> str:
    return f"Broker_localhost_{broker.url.rpartition(':')[2]}"


def requests_on(servers: list[Role]) -> list[int]:
    return [len(http.get(f"{server.admin_url}/queries/id").json()) for server in servers]


@contextmanager
def scan(servers: list[Role], url: str, sql: str) -> Iterator[Future[Response]]:
    """Every server is at work on the query when the body begins."""
    eventually(lambda: requests_on(servers), [0, 0], 180)
    with ThreadPoolExecutor() as pool:
        response = pool.submit(respond, url, sql)
        eventually(lambda: requests_on(servers), [1, 1])
        yield response


def assert_cancelled(
    response: Future[Response], reply: httpx.Response, servers: list[Role]
) -> None:
    assert reply.status_code == 200
    for server in servers:
        assert f"localhost:{server.port + 1}=200" in reply.text
    assert response.result(5) == Response(200, {503})


@pytest.mark.parametrize("engine", ["", MULTI_STAGE], ids=["single-stage", "multi-stage"])
def test_our_broker_cancels_a_query_on_the_real_servers_of_two_clusters(
    engine: str, servers: list[Role], joined: Broker
) -> None:
    with scan(servers, joined.url, f"{engine}SET clientQueryId='job'; {SLOW}") as response:
        assert_cancelled(response, http.delete(f"{joined.url}/queryClient/job{VERBOSE}"), servers)


def test_a_real_controller_lists_and_cancels_a_query_on_our_broker(
    east: Cluster, servers: list[Role], joined: Broker
) -> None:
    assert east.controller.call("GET", "/queries")[id_of(joined)] == {}
    with scan(servers, joined.url, SLOW) as response:
        [(query, sql)] = east.controller.call("GET", "/queries")[id_of(joined)].items()
        url = f"{east.controller.url}/query/{id_of(joined)}/{query}{VERBOSE}"
        assert_cancelled(response, http.delete(url), servers)
    assert sql == FEDERATED + SLOW
    assert east.controller.call("GET", "/queries")[id_of(joined)] == {}
    assert http.delete(url).status_code == 404


def test_a_real_controller_cancels_by_client_id_on_our_broker(
    east: Cluster, servers: list[Role], joined: Broker
) -> None:
    url = f"{east.controller.url}/clientQuery/chore{VERBOSE}"
    assert http.delete(url).status_code == 404
    with scan(servers, joined.url, f"SET clientQueryId='chore'; {SLOW}") as response:
        assert_cancelled(response, http.delete(url), servers)


def test_pinots_servers_confirm_a_cancel_and_go_on_to_answer(
    pinot: Role, servers: list[Role]
) -> None:
    eventually(lambda: respond(pinot.url, COUNT).rows, [(2 * ROW_COUNT,)])
    with scan(servers, pinot.url, f"SET clientQueryId='vain'; {SLOW}") as response:
        # Its broker heeds no Database header here.
        elsewhere = {"Database": "elsewhere"}
        assert len(http.get(f"{pinot.url}/queries", headers=elsewhere).json()) == 1
        reply = http.delete(f"{pinot.url}/query/vain{VERBOSE}&client=true", headers=elsewhere)
        assert reply.text.count("=200") == 2
        assert (response.result().rows, response.result().codes) == ([(0,)], set())


def test_pinot_cancels_by_default_but_not_at_the_documented_path(
    east: Cluster, pinot: Role
) -> None:
    assert http.get(f"{pinot.url}/queries").json() == {}
    assert "HTTP 404 Not Found" in http.delete(f"{east.controller.url}/queryClient/x").text
    assert "HTTP 404 Not Found" not in http.delete(f"{east.controller.url}/clientQuery/x").text


def test_one_broker_out_of_reach_fails_pinots_listing_and_cancelling(
    east: Cluster, joined: Broker
) -> None:
    joined.process.send_signal(signal.SIGSTOP)
    try:
        for method, path in ("GET", "/queries"), ("DELETE", "/clientQuery/x"):
            reply = http.request(method, f"{east.controller.url}{path}?timeoutMs=1000")
            assert reply.status_code == 500
    finally:
        joined.process.send_signal(signal.SIGCONT)
