"""Each refusal of docs/limits.md on real sockets: quick, clear, cheap, and harmless to others."""

import gzip
import random
import socket
import struct
import threading
import time
from contextlib import ExitStack, contextmanager, suppress

import pytest

from support.programs import TOTAL, Broker, Federation, eventually, http, zookeepers_of

MEBIBYTE = 1 << 20
HTTP_PORTS = ["east/broker1", "east/controller", "admin", "control"]
FRAMED_PORTS = ["east/server1", "east/zk1"]


@pytest.fixture
def federation():
    """A new one, so that its peak memory is this test's."""
    with Federation() as started:
        yield started


def address_of(federation, port):
    if port == "control":
        return "127.0.0.1", int(federation["CONTROL_URL"].split(":")[-1])
    nodes = http.get(federation["CONTROL_URL"] + "/status").json()["nodes"]
    ports = {node["name"]: int(node["address"].split(":")[-1]) for node in nodes}
    if port == "admin":
        instance = f"/instances/Server_127.0.0.1_{ports['east/server1']}"
        return "127.0.0.1", http.get(federation["CONTROLLER_URL"] + instance).json()["adminPort"]
    return "127.0.0.1", ports[port]


def port_of(broker):
    return "127.0.0.1", int(broker.url.split(":")[-1])


@contextmanager
def cheaply(program, megabytes=40, seconds=5):
    """Afterwards the program must still answer in full."""
    before, began = program.megabytes(), time.monotonic()
    yield
    assert time.monotonic() - began < seconds
    assert program.megabytes("VmHWM") - before < megabytes
    assert program.ask(TOTAL) == ([[700]], set())


def send(address, data):
    connection = socket.create_connection(address, timeout=20)
    with suppress(ConnectionError):
        connection.sendall(data)
    return connection


def last_words(connection):
    """A refusal, which comes in one piece; or nothing, if the connection just ends."""
    with connection, suppress(ConnectionError):
        return connection.recv(4096).decode()
    return ""


def post_head(path, size):
    return f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {size}\r\n\r\n".encode()


@pytest.mark.parametrize("port", HTTP_PORTS)
def test_an_oversized_request_is_told_the_limit(federation, port):
    chunked = b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
    requests = {
        post_head("/tables", 16 * MEBIBYTE + 1): "limit of 16777216 bytes",
        chunked + b"1000001\r\n": "limit of 16777216 bytes",
        b"GET /" + b"a" * 2 * MEBIBYTE: "limit of 1048576 bytes",
        chunked + b"1;" + b"a" * 2 * MEBIBYTE: "limit of 1048576 bytes",
        b"GET / HTTP/1.1\r\n" + b"a:\r\n" * 100_000 + b"\r\n": "limit of 200 headers",
    }
    with cheaply(federation):
        for request, reason in requests.items():
            refusal = last_words(send(address_of(federation, port), request))
            assert refusal.startswith("HTTP/1.1 413")
            assert reason in refusal


@pytest.mark.parametrize(
    ("port", "path"), [("east/controller", "/ingestFromFile"), ("control", "/load?table=t")]
)
def test_an_upload_has_a_larger_limit(federation, port, path):
    with cheaply(federation):
        refusal = last_words(send(address_of(federation, port), post_head(path, 1 << 40)))
        assert "limit of 1073741824 bytes" in refusal


@pytest.mark.parametrize("port", FRAMED_PORTS)
def test_an_oversized_frame_closes_its_connection(federation, port):
    with cheaply(federation):
        assert not last_words(send(address_of(federation, port), b"\x7f\xff\xff\xff"))


@pytest.mark.parametrize("port", HTTP_PORTS + FRAMED_PORTS)
def test_noise_and_silence_harm_nobody_else(federation, port):
    chance, address = random.Random(port), address_of(federation, port)
    with cheaply(federation), ExitStack() as connections:
        for size in range(200):
            frame = struct.pack(">I", size) + chance.randbytes(size)
            connections.enter_context(send(address, chance.choice([b"", frame, frame[:-1]])))
        assert federation.ask(TOTAL) == ([[700]], set())


@pytest.mark.parametrize(
    ("variable", "path"),
    [("BROKER_URL", "/query/sql")]
    + [("CONTROLLER_URL", path) for path in ("/sql", "/tables", "/schemas", "/logicalTables")],
)
def test_json_that_would_fill_the_memory_is_refused(federation, variable, path):
    bodies = {"[" + "{}," * 1_000_000 + "{}]": "more than 500000 values", "[" * 9999: "200 deep"}
    with cheaply(federation, megabytes=200, seconds=15):
        for body, reason in bodies.items():
            assert reason in http.post(federation[variable] + path, content=body).text


def test_steps_that_would_fill_the_memory_are_refused(federation):
    with cheaply(federation, megabytes=100):
        refusal = federation.control("/steps", [[]] * 2_000_000)
        assert "over the limit of 4194304 bytes" in refusal.json()["error"]


def test_a_file_that_unpacks_without_end_is_refused(federation, tmp_path):
    (tmp_path / "rows.csv.gz").write_bytes(gzip.compress(bytes(8 * MEBIBYTE)) * 1000)
    with cheaply(federation, megabytes=150, seconds=60):
        done = federation.cuvee("load", "sales_east", tmp_path / "rows.csv.gz")
        assert done.returncode == 2
        assert "unpacks to more than 1024 MB" in done.stderr


def test_idle_connections_cannot_lock_others_out(sample, tmp_path):
    setting = "cuvee.broker.max.connections=20"
    with Broker.federating(tmp_path, zookeepers_of(sample), setting) as broker:
        with cheaply(broker), ExitStack() as connections:
            idle = [connections.enter_context(send(port_of(broker), b"")) for _ in range(200)]
            assert broker.ask(TOTAL) == ([[700]], set())
            assert "over the limit of 20 connections" in last_words(idle[0])
        assert broker.log.read_text().count("over the limit of 20 connections") == 1


def test_clients_cannot_take_the_descriptors_that_servers_need(sample, tmp_path):
    few_files = ("prlimit", "--nofile=128")
    with Broker.federating(tmp_path, zookeepers_of(sample), under=few_files) as broker:
        broker.await_log("room for 64 connections")
        with cheaply(broker), ExitStack() as connections:
            for _ in range(300):
                connections.enter_context(send(port_of(broker), b""))
            assert broker.ask(TOTAL) == ([[700]], set())


def test_running_queries_leave_descriptors_for_the_calls_that_cancel_them(federation, tmp_path):
    few_files = ("prlimit", "--nofile=128")
    body = b'{"sql": "SET timeoutMs=60000; SELECT COUNT(*) FROM sales_east"}'
    federation.cuvee("fault", "slow east/server1 1m").check_returncode()
    setting = "pinot.broker.enable.query.cancellation=true"
    with (
        Broker.federating(tmp_path, zookeepers_of(federation), setting, under=few_files) as broker,
        ExitStack() as connections,
    ):
        broker.await_log("With 64 connections, at most 56 queries run at once")
        for number in range(1, 71):
            query = post_head("/query/sql", len(body)) + body
            connections.enter_context(send(port_of(broker), query))
            eventually(lambda: len(http.get(broker.url + "/queries").json()), min(number, 56))


def test_unfinished_bodies_cannot_fill_the_memory(sample, tmp_path):
    setting = f"cuvee.broker.max.held.bytes={16 * MEBIBYTE}"
    unfinished = post_head("/query/sql", 8 * MEBIBYTE) + bytes(4 * MEBIBYTE)
    with (
        Broker.federating(tmp_path, zookeepers_of(sample), setting) as broker,
        cheaply(broker, megabytes=200, seconds=30),
        ExitStack() as connections,
    ):
        held = [connections.enter_context(send(port_of(broker), unfinished)) for _ in range(150)]
        assert broker.ask(TOTAL) == ([[700]], set())
        assert "over the limit of 16777216 bytes" in last_words(held[0])


def test_a_zookeeper_that_sends_an_endless_reply_costs_only_its_cluster(sample, tmp_path):
    def answer_all(listener):
        with suppress(OSError):
            while True:
                with listener.accept()[0] as connection, suppress(ConnectionError):
                    connection.sendall(b"\x7f\xff\xff\xff" + bytes(8 * MEBIBYTE))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer_all, args=[listener], daemon=True).start()
        zookeepers = zookeepers_of(sample) | {"apac": f"127.0.0.1:{listener.getsockname()[1]}"}
        with Broker.federating(tmp_path, zookeepers) as broker:
            broker.await_log("a frame of 2147483647 bytes is over the limit of 268435456")
            eventually(lambda: broker.ask(TOTAL), ([[300]], {510}))
        listener.shutdown(socket.SHUT_RDWR)
