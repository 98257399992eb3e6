"""cuvee-broker against Debian's ZooKeeper, which holds a copy of the sample's `west`."""

import json
import re
import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager

import pytest
from kazoo.client import KazooClient

from support.programs import TOTAL, Broker, eventually, http, zookeepers_of

COMPLETE = ([[700]], set())
WITHOUT_WEST = ([[500]], {510})
SESSION = "zk.client.session.timeout.ms=3000"


@contextmanager
def client_of(address):
    client = KazooClient(address, timeout=10)
    client.start(timeout=60)
    try:
        yield client
    finally:
        client.stop()
        client.close()


class RealZooKeeper:
    def __init__(self, folder, port):
        self.data = folder / "data"
        self.config = folder / "zoo.cfg"
        self.port = port
        self.address = f"127.0.0.1:{port}"
        self.config.write_text(
            f"dataDir={self.data}\nclientPortAddress=127.0.0.1\nclientPort={port}\ntickTime=500\n"
            "admin.enableServer=false\n4lw.commands.whitelist=cons,dump,srvr\nforceSync=no\n"
        )

    def start(self):
        main = "org.apache.zookeeper.server.ZooKeeperServerMain"
        jar = "/usr/share/java/zookeeper.jar"
        command = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", jar, main]
        self.process = subprocess.Popen([*command, self.config])
        eventually(lambda: "Mode: standalone" in self.report("srvr"), True, seconds=60)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def report(self, word):
        try:
            with socket.create_connection(("127.0.0.1", self.port), timeout=2) as connection:
                connection.sendall(word.encode())
                return connection.makefile().read()
        except OSError:
            return ""

    def copy_west(self, federation):
        with client_of(federation["WEST_ZK"]) as fake, client_of(self.address) as real:
            copy = real.transaction()
            paths = ["/west"]
            for path in paths:
                copy.create(path, fake.get(path)[0] or b"")
                paths += [f"{path}/{child}" for child in fake.get_children(path)]
            assert copy.commit() == paths

    def lose_a_segment(self):
        path = "/west/EXTERNALVIEW/sales_west_OFFLINE"
        with client_of(self.address) as real:
            view = json.loads(real.get(path)[0])
            replicas = view["mapFields"]["sales_west_0"]
            replicas.update(dict.fromkeys(replicas, "ERROR"))
            real.set(path, json.dumps(view).encode())


@pytest.fixture
def zookeeper(sample, tmp_path):
    # Bound but not listening, this keeps the port for the server while it is down.
    with socket.socket() as reserved:
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        server = RealZooKeeper(tmp_path, reserved.getsockname()[1])
        try:
            server.start()
            server.copy_west(sample)
            yield server
        finally:
            server.kill()


@pytest.fixture
def broker(sample, zookeeper, tmp_path):
    clusters = zookeepers_of(sample) | {"west": zookeeper.address}
    with Broker.federating(tmp_path, clusters, SESSION) as started:
        eventually(lambda: started.ask(TOTAL), COMPLETE)
        yield started


def assert_it_recovers_and_watches(broker, zookeeper):
    eventually(lambda: broker.ask(TOTAL), COMPLETE, seconds=15)
    zookeeper.lose_a_segment()
    eventually(lambda: broker.ask(TOTAL), ([[590]], {305}))


def test_it_survives_a_kill_and_a_restart(broker, zookeeper):
    zookeeper.kill()
    assert broker.ask(TOTAL) == COMPLETE
    eventually(lambda: broker.ask(TOTAL), WITHOUT_WEST)
    zookeeper.start()
    assert_it_recovers_and_watches(broker, zookeeper)


def test_it_survives_an_expired_session(broker, zookeeper):
    (session,) = re.findall(r"sid=(0x\w+)", zookeeper.report("cons"))
    assert session in zookeeper.report("dump")
    broker.process.send_signal(signal.SIGSTOP)
    try:
        eventually(lambda: session in zookeeper.report("dump"), False)
    finally:
        broker.process.send_signal(signal.SIGCONT)
    assert_it_recovers_and_watches(broker, zookeeper)


def test_it_survives_wiped_data(sample, broker, zookeeper):
    zookeeper.kill()
    shutil.rmtree(zookeeper.data)
    zookeeper.start()
    eventually(lambda: "sid=" in zookeeper.report("cons"), True)
    eventually(lambda: broker.ask(TOTAL), WITHOUT_WEST)
    zookeeper.copy_west(sample)
    assert_it_recovers_and_watches(broker, zookeeper)


def test_a_name_that_does_not_resolve_costs_only_its_own_cluster(sample, zookeeper, tmp_path):
    clusters = zookeepers_of(sample) | {
        "west": f"zk.invalid:2181,localhost:{zookeeper.port}",
        "apac": "zk.invalid:2181",
    }
    with Broker.federating(tmp_path, clusters, SESSION) as broker:
        eventually(lambda: broker.ask(TOTAL), ([[300]], {510}))
        assert http.get(f"{broker.url}/health").status_code == 200
    log = broker.log.read_text()
    assert "[multi-cluster] Failed to connect to cluster 'apac'" in log
    assert "[multi-cluster] The following clusters are unavailable: [apac" in log
