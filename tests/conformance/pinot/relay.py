"""Stands before a ZooKeeper, to see what one client asks of it."""

import contextlib
import socket
import struct
import threading
from typing import Self

# ZooKeeper's operations: exists, getData, getChildren, sync, ping, getChildren2, setWatches and
# closeSession.
READS = {3, 4, 8, 9, 11, 12, 101, -11}


class ZooKeeperRelay:
    """Leaving it cuts the client off."""

    def __init__(self, zookeeper: str) -> None:
        self.operations: list[int] = []
        self._port = int(zookeeper.rpartition(":")[2])
        self._sockets = [socket.create_server(("127.0.0.1", 0))]
        self.address = f"127.0.0.1:{self._sockets[0].getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for each in self._sockets:
            with contextlib.suppress(OSError), each:
                each.shutdown(socket.SHUT_RDWR)

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._sockets[0].accept()
                server = socket.create_connection(("127.0.0.1", self._port))
                self._sockets += [client, server]
                for ends in (client, server, self.operations), (server, client, []):
                    threading.Thread(target=self._pass_frames, args=ends, daemon=True).start()

    @staticmethod
    def _pass_frames(source: socket.socket, sink: socket.socket, operations: list[int]) -> None:
        with contextlib.suppress(OSError), source.makefile("rb") as frames:
            has_shaken_hands = False
            while length := frames.read(4):
                frame = frames.read(int.from_bytes(length))
                if has_shaken_hands:
                    operations.append(struct.unpack_from(">ii", frame)[1])
                has_shaken_hands = True
                sink.sendall(length + frame)
            sink.shutdown(socket.SHUT_RDWR)
