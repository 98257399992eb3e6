"""Cancels that reach real servers in the middle of a scan."""

import signal
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from conformance.pinot.answers import MULTI_STAGE, Response, respond
from conformance.pinot.clusters import Cluster, Jvm, Role, cuvee_broker
from conformance.pinot.controller import schema_of
from support.programs import Broker, eventually, http

SCHEMA = schema_of(id="INT", s="STRING")
ROWS = "id,s\n" + "".join(f"{number % 10},{'a' * 22}\n" for number in range(400_000))
# Java backtracks on every row, for a minute or more in all. A server looks up every 10,000 rows.
SLOW = "SET timeoutMs=600000; SELECT SUM(LENGTH(regexpExtract(s, '(.*a){4}b'))) FROM toil"


@pytest.fixture(scope="module")
def servers(east: Cluster, west: Cluster, pinot: Role) -> list[Role]:
    """Those that hold the table."""
    holders = []
    for cluster in east, west:
        cluster.controller.add_table("toil_copy", SCHEMA)
        cluster.controller.upload("toil_copy", "all", ROWS, "csv")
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
        eventually(lambda: respond(broker.url, "SELECT COUNT(*) FROM toil").rows, [(800_000,)])
        yield broker


def id_of(broker: Broker) -> str:
    return f"Broker_localhost_{broker.url.rpartition(':')[2]}"


def requests_on(servers: list[Role]) -> list[int]:
    return [len(http.get(f"{server.admin_url}/queries/id").json()) for server in servers]


@contextmanager
def cancelled_scan(jvm: Jvm, servers: list[Role], broker: Broker, sql: str) -> Iterator[None]:
    """The body must cancel the query, which every server is then at work on."""
    with ThreadPoolExecutor() as pool:
        response = pool.submit(respond, broker.url, sql)
        eventually(lambda: requests_on(servers), [1, 1])
        eventually(jvm.busy_query_threads, 2)
        yield
        assert response.result(5) == Response(200, {503})
    eventually(lambda: requests_on(servers), [0, 0])
    eventually(jvm.busy_query_threads, 0)


@pytest.mark.parametrize("engine", ["", MULTI_STAGE], ids=["single-stage", "multi-stage"])
def test_our_broker_stops_a_query_on_the_real_servers_of_two_clusters(
    engine: str, jvm: Jvm, servers: list[Role], joined: Broker
) -> None:
    with cancelled_scan(jvm, servers, joined, f"{engine}SET clientQueryId='job'; {SLOW}"):
        reply = http.delete(f"{joined.url}/queryClient/job?verbose=true&timeoutMs=20000")
        assert reply.status_code == 200
        for server in servers:
            assert f"localhost:{server.port + 1}=200" in reply.text


def test_a_real_controller_lists_and_cancels_a_query_on_our_broker(
    jvm: Jvm, east: Cluster, servers: list[Role], joined: Broker
) -> None:
    controller = east.controller
    with cancelled_scan(jvm, servers, joined, SLOW):
        [(query, sql)] = controller.call("GET", "/queries?timeoutMs=20000")[id_of(joined)].items()
        assert sql.endswith(SLOW)
        reply = http.delete(f"{controller.url}/query/{id_of(joined)}/{query}?timeoutMs=20000")
        assert (reply.status_code, reply.text) == (200, f"Cancelled query: {query}")
    assert controller.call("GET", "/queries")[id_of(joined)] == {}
    assert http.delete(f"{controller.url}/query/{id_of(joined)}/{query}").status_code == 404


def test_a_real_controller_cancels_by_client_id_on_our_broker(
    jvm: Jvm, east: Cluster, servers: list[Role], joined: Broker
) -> None:
    url = f"{east.controller.url}/clientQuery/chore?timeoutMs=20000"
    with cancelled_scan(jvm, servers, joined, f"SET clientQueryId='chore'; {SLOW}"):
        reply = http.delete(url)
        assert (reply.status_code, reply.text) == (200, "Cancelled client query: chore")
    assert http.delete(url).status_code == 404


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
