"""Three members of Debian's ZooKeeper on loopback, and a slow way to reach them."""

import contextlib
import socket
import struct
import subprocess
import threading
import time
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from queue import SimpleQueue
from typing import Self

from kazoo.client import KazooClient  # type: ignore[import-untyped]

from support.programs import eventually

MEMBERS = (1, 2, 3)
REQUEST_BYTES_MAX = 900_000


class Ensemble:
    def __init__(self, folder: Path) -> None:
        with contextlib.ExitStack() as held:
            sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(3 * len(MEMBERS))]
            ports = iter([held.enter_context(each).getsockname()[1] for each in sockets])
        self.ports = list(islice(ports, len(MEMBERS)))
        peers = [f"server.{member}=127.0.0.1:{next(ports)}:{next(ports)}" for member in MEMBERS]
        self._processes = {
            port: self._start(folder / f"zk{member}", member, port, peers)
            for member, port in zip(MEMBERS, self.ports, strict=True)
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for port in list(self._processes):
            self._kill(port)

    @staticmethod
    def _start(folder: Path, member: int, port: int, peers: list[str]) -> subprocess.Popen[bytes]:
        folder.mkdir(parents=True)
        (folder / "myid").write_text(str(member))
        lines = [
            f"dataDir={folder}\nclientPortAddress=127.0.0.1\nclientPort={port}",
            "tickTime=2000\ninitLimit=30\nsyncLimit=15",
            "admin.enableServer=false\n4lw.commands.whitelist=srvr\nforceSync=no",
            *peers,
        ]
        (folder / "zoo.cfg").write_text("\n".join(lines))
        java = ["java", "-Xmx1536m", "-XX:+UseSerialGC"]
        main = "org.apache.zookeeper.server.quorum.QuorumPeerMain"
        with (folder / "log").open("w") as log:
            return subprocess.Popen(
                [*java, "-cp", "/usr/share/java/zookeeper.jar", main, folder / "zoo.cfg"],
                stdout=log,
                stderr=log,
            )

    def _kill(self, port: int) -> None:
        process = self._processes.pop(port)
        process.kill()
        process.wait()

    def _leaders(self) -> list[int]:
        def leads(port: int) -> bool:
            with (
                contextlib.suppress(OSError),
                socket.create_connection(("127.0.0.1", port), timeout=5) as connection,
            ):
                connection.sendall(b"srvr")
                return "Mode: leader" in connection.makefile().read()
            return False

        return [port for port in self._processes if leads(port)]

    def kill_leader(self) -> None:
        (leader,) = self._leaders()
        self._kill(leader)

    @contextlib.contextmanager
    def client(self) -> Iterator[KazooClient]:
        eventually(lambda: len(self._leaders()), 1, seconds=120)
        client = KazooClient(f"127.0.0.1:{self._leaders()[0]}", timeout=40)
        client.start(timeout=60)
        try:
            yield client
        finally:
            client.stop()
            client.close()

    def create(self, znodes: Iterable[tuple[str, bytes]]) -> None:
        """With the parents that they need."""
        with self.client() as client:
            made, batch, size = {""}, client.transaction(), 0

            def commit() -> None:
                assert all(isinstance(path, str) for path in batch.commit())

            for path, data in znodes:
                if (size := size + len(path) + len(data) + 100) > REQUEST_BYTES_MAX:
                    commit()
                    batch, size = client.transaction(), len(path) + len(data)
                parts = path.split("/")
                for parent in ("/".join(parts[:depth]) for depth in range(2, len(parts))):
                    if parent not in made:
                        made.add(parent)
                        batch.create(parent)
                        size += len(parent) + 100
                batch.create(path, data)
            commit()


class SlowLinks:
    """A port for each of the given ones, through which a round trip takes that much longer."""

    def __init__(self, ports: list[int], round_trip_seconds: float) -> None:
        self._delay = round_trip_seconds / 2
        self._connections: list[socket.socket] = []
        self._listeners = [socket.create_server(("127.0.0.1", 0)) for _ in ports]
        self.address = ",".join(f"127.0.0.1:{each.getsockname()[1]}" for each in self._listeners)
        for ends in zip(self._listeners, ports, strict=True):
            threading.Thread(target=self._accept, args=ends, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connections += self._listeners
        self.reset()

    def reset(self) -> None:
        """Breaks the connections that are open."""
        connections, self._connections = self._connections, []
        for each in connections:
            with contextlib.suppress(OSError), each:
                each.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                each.shutdown(socket.SHUT_RDWR)

    def _accept(self, listener: socket.socket, port: int) -> None:
        with contextlib.suppress(OSError):
            while True:
                client, _ = listener.accept()
                try:
                    server = socket.create_connection(("127.0.0.1", port))
                except ConnectionRefusedError:
                    client.close()
                    continue
                self._connections += [client, server]
                for source, sink in (client, server), (server, client):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    held: SimpleQueue[tuple[float, bytes]] = SimpleQueue()
                    threading.Thread(target=self._take, args=(source, held), daemon=True).start()
                    threading.Thread(target=self._give, args=(held, sink), daemon=True).start()

    def _take(self, source: socket.socket, held: SimpleQueue[tuple[float, bytes]]) -> None:
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 20):
                held.put((time.monotonic() + self._delay, data))
                # Small writes pile up meanwhile, so that this process takes little of the machine.
                time.sleep(0.002)
        held.put((time.monotonic() + self._delay, b""))

    @staticmethod
    def _give(held: SimpleQueue[tuple[float, bytes]], sink: socket.socket) -> None:
        with contextlib.suppress(OSError):
            while True:
                due, data = held.get()
                time.sleep(max(0, due - time.monotonic()))
                if not data:
                    return sink.shutdown(socket.SHUT_RDWR)
                sink.sendall(data)
