"""Brokers restarted one after the other, behind a balancer that is slow to notice."""

import asyncio
import itertools
import socket
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import httpx
import pytest

from support.programs import TOTAL, Answer, Broker, eventually, http, zookeepers_of

NOTICE_SECONDS = 2


class Balancer:
    """Deals TCP connections to its ports in turn, and tries no other port when one fails.

    A port is given connections until its /health has failed for NOTICE_SECONDS. Those that it has
    stay with it, as under a Kubernetes service.
    """

    def __init__(self, ports: list[int]) -> None:
        self.healthy_at = dict.fromkeys(ports, time.monotonic())
        self.turns = itertools.count()
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self.listener.getsockname()[1]}"

    def in_service(self) -> list[int]:
        since = time.monotonic() - NOTICE_SECONDS
        return [port for port, time_seen in self.healthy_at.items() if time_seen > since]

    def check_health(self) -> None:
        for port in self.healthy_at:
            with suppress(httpx.TransportError):
                if http.get(f"http://127.0.0.1:{port}/health").status_code == 200:
                    self.healthy_at[port] = time.monotonic()

    async def relay(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        async def copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
            with suppress(OSError):
                while data := await source.read(65536):
                    sink.write(data)
            sink.close()

        ports = self.in_service()
        with suppress(OSError):
            port = ports[next(self.turns) % len(ports)]
            replies, requests = await asyncio.open_connection("127.0.0.1", port)
            await asyncio.gather(copy(reader, requests), copy(replies, writer))
        writer.close()

    async def serve(self, done: threading.Event) -> None:
        async with await asyncio.start_server(self.relay, sock=self.listener):
            while not done.is_set():
                await asyncio.to_thread(self.check_health)
                await asyncio.sleep(0.05)


def ask_until(done: Callable[[], bool], url: str, kept_alive: int) -> Counter[str]:
    outcomes: Counter[str] = Counter()
    limits = httpx.Limits(max_keepalive_connections=kept_alive, keepalive_expiry=None)
    with httpx.Client(timeout=30, trust_env=False, limits=limits) as client:
        while not done():
            try:
                reply = client.post(f"{url}/query/sql", json={"sql": TOTAL})
                is_right = reply.is_success and Answer.of(reply.json()) == ([[700]], set())
                outcomes["right" if is_right else reply.text] += 1
            except httpx.TransportError as error:
                outcomes[repr(error)] += 1
            time.sleep(0.02)
    return outcomes


@contextmanager
def traffic(balancer: Balancer) -> Iterator[Counter[str]]:
    """One client dials for each query, and two keep their connections. Counts at the end."""
    outcomes: Counter[str] = Counter()
    clients_done, balancer_done = threading.Event(), threading.Event()
    with ThreadPoolExecutor(4) as pool:
        serving = pool.submit(asyncio.run, balancer.serve(balancer_done))
        clients = [
            pool.submit(ask_until, clients_done.is_set, balancer.url, kept) for kept in (0, 1, 1)
        ]
        try:
            yield outcomes
        finally:
            clients_done.set()
            for client in clients:
                outcomes.update(client.result())
            balancer_done.set()
            serving.result()


@pytest.mark.parametrize("delay_ms", [0, 4000])
def test_a_rolling_restart_fails_queries_only_without_the_delay(sample, tmp_path, delay_ms):
    def start(port: int = 0) -> Broker:
        folder = tmp_path / str(next(folders))
        folder.mkdir()
        delay = f"pinot.broker.delayShutdownTimeMs={delay_ms}"
        broker = Broker.federating(folder, zookeepers_of(sample), delay, port=port, lingers=True)
        running.callback(broker.process.wait)
        running.callback(broker.process.kill)
        return broker

    folders = itertools.count()
    with ExitStack() as running:
        brokers = {httpx.URL(broker.url).port: broker for broker in (start(), start())}
        balancer = Balancer(list(brokers))
        with traffic(balancer) as outcomes:
            for port, broker in brokers.items():
                time.sleep(0.5)
                broker.process.terminate()
                assert broker.process.wait(20) == 0
                time.sleep(0.5)  # A new process takes a while to be scheduled.
                start(port)
                eventually(lambda: len(balancer.in_service()), 2)
    right = outcomes.pop("right")
    print(f"{outcomes.total()} of {right + outcomes.total()} queries failed")
    assert right > 20
    assert bool(outcomes) == (delay_ms == 0), outcomes


def test_an_idle_connection_is_closed_before_queries_are_refused(sample, tmp_path):
    sample.fault("slow apac 4s")
    delay = "pinot.broker.delayShutdownTimeMs=500"
    broker = Broker.federating(tmp_path, zookeepers_of(sample), delay, lingers=True)
    address = "127.0.0.1", httpx.URL(broker.url).port
    with broker, socket.create_connection(address, 20) as idle, ThreadPoolExecutor() as pool:
        idle.sendall(b"GET /health HTTP/1.1\r\nHost: broker\r\n\r\n")
        assert idle.recv(4096).endswith(b"OK")
        answer = pool.submit(broker.ask, TOTAL)
        eventually(lambda: "queries_running 1" in http.get(f"{broker.url}/metrics").text, True)
        broker.process.terminate()
        assert idle.recv(4096) == b""
        assert not answer.done()
        assert answer.result() == ([[700]], set())
        assert broker.process.wait(20) == 0


def test_a_second_signal_cuts_the_delay_short(sample, tmp_path):
    with Broker.federating(tmp_path, zookeepers_of(sample), lingers=True) as broker:
        broker.process.terminate()
        broker.await_log("queries are served for 10s more")
        assert broker.ask(TOTAL) == ([[700]], set())
        broker.process.terminate()
        assert broker.process.wait(5) == 0
