"""Servers that replay their replies, so that a broker is all that a measurement loads."""

import json
import selectors
import socket
import struct
import threading
from contextlib import ExitStack, suppress
from functools import partial
from typing import Self

from kazoo.client import KazooClient  # type: ignore[import-untyped]

REQUEST_ID_KEY = 14  # In a DataTable's metadata.


def split_request(frame: bytes) -> tuple[int, bytes]:
    """A request's id, which is its first Thrift field, and a key that identifies its query."""
    end, zigzag = 1, 0
    while True:
        zigzag |= (frame[end] & 0x7F) << 7 * (end - 1)
        end += 1
        if frame[end - 1] < 0x80:
            # Ids and the time left are written in digits, so queries must differ in more.
            return zigzag >> 1 ^ -(zigzag & 1), frame[end:].translate(None, b"0123456789")


class CannedServer:
    """Asks a real server once for each kind of request."""

    def __init__(self, port: int) -> None:
        self._port = port
        self._replies: dict[bytes, tuple[bytes, bytes]] = {}

    def answer(self, frame: bytes) -> bytes:
        request_id, kind = split_request(frame)
        entry = struct.pack(">iq", REQUEST_ID_KEY, request_id)
        if kind not in self._replies:
            with socket.create_connection(("127.0.0.1", self._port)) as server:
                server.sendall(len(frame).to_bytes(4) + frame)
                replies = server.makefile("rb")
                size = replies.read(4)
                before, _, after = replies.read(int.from_bytes(size)).rpartition(entry)
            self._replies[kind] = size + before, after
        return entry.join(self._replies[kind])


class CannedServers:
    """Takes the place of every server of those clusters, for the brokers that start later."""

    def __init__(self, zookeepers: dict[str, str]) -> None:
        self._selector = selectors.DefaultSelector()
        self._sockets = ExitStack()
        self._stop = threading.Event()
        for cluster, address in zookeepers.items():
            self._take_over(cluster, address)
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()
        self._sockets.close()

    def _take_over(self, cluster: str, address: str) -> None:
        zookeeper = KazooClient(address)
        zookeeper.start()
        folder = f"/{cluster}/CONFIGS/PARTICIPANT"
        for name in zookeeper.get_children(folder):
            if name.startswith("Server_"):
                record = json.loads(zookeeper.get(f"{folder}/{name}")[0])
                server = CannedServer(int(record["simpleFields"]["HELIX_PORT"]))
                listener = socket.create_server(("127.0.0.1", 0))
                self._watch(listener, partial(self._accept, listener, server))
                record["simpleFields"]["HELIX_PORT"] = str(listener.getsockname()[1])
                zookeeper.set(f"{folder}/{name}", json.dumps(record).encode())
        zookeeper.stop()

    def _watch(self, source: socket.socket, on_input: partial[None]) -> None:
        self._selector.register(self._sockets.enter_context(source), selectors.EVENT_READ, on_input)

    def _serve(self) -> None:
        while not self._stop.is_set():
            for ready, _ in self._selector.select(0.2):
                ready.data()

    def _accept(self, listener: socket.socket, server: CannedServer) -> None:
        broker, _ = listener.accept()
        broker.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._watch(broker, partial(self._read, broker, server, bytearray()))

    def _read(self, broker: socket.socket, server: CannedServer, unread: bytearray) -> None:
        with suppress(ConnectionError):
            if received := broker.recv(1 << 16):
                unread += received
                replies = []
                while len(unread) >= (end := 4 + int.from_bytes(unread[:4])):
                    replies.append(server.answer(bytes(unread[4:end])))
                    del unread[:end]
                broker.sendall(b"".join(replies))
                return
        self._selector.unregister(broker)
