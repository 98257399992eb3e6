"""Runs real Pinot clusters."""

import itertools
import json
import os
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from conformance.pinot.controller import Controller
from conformance.pinot.namespace import has_only_loopback
from support.programs import STARTER, Broker, Federation, eventually

HERE = Path(__file__).parent
OPENED = ("java.nio", "sun.nio.ch", "java.lang", "java.util", "java.lang.reflect")
JAVA = (
    *("java", "-Duser.timezone=UTC"),
    f"-Dlog4j2.configurationFile={HERE / 'log4j2.properties'}",
    "-Dio.netty.tryReflectionSetAccessible=true",
    "-Dio.grpc.netty.shaded.io.netty.tryReflectionSetAccessible=true",
    "-Dzookeeper.forceSync=no",
    *(f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in (*OPENED, "jdk.internal.misc")),
)
# For short tests. A benchmark wants the optimising compiler.
FRUGAL = (
    *("-Xms400m", "-Xmx1200m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"),
    *("-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"),
)
Settings = dict[str, object]

# The namespace is ours alone, so every port is free. Each of pytest's workers has a range.
ports = itertools.count(10000 + 1000 * int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]))


@dataclass
class Role:
    starter: str
    file: Path
    port: int

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def admin_url(self) -> str:
        """A server's."""
        return f"http://127.0.0.1:{self.port + 1}"

    def configure(self, *lines: str) -> Self:
        """Each line takes the place of any other for its key."""
        old = self.file.read_text().splitlines()
        by_key = {line.partition("=")[0]: f"{line}\n" for line in (*old, *lines)}
        self.file.write_text("".join(by_key.values()))
        return self

    def outcomes(self) -> list[Path]:
        return [path for name in ("started", "failed") for path in self.file.parent.glob(name)]


class Jvm:
    def __init__(
        self, log: Path, *options: str, tuning: tuple[str, ...] = FRUGAL, class_path: str = ""
    ) -> None:
        if not has_only_loopback():
            raise RuntimeError("Pinot listens on every interface. Use tools/dev conformance pinot.")
        self.log = log
        main = ("-cp", class_path or os.environ["CUVEE_PINOT"], "Roles")
        with log.open("a") as output:
            self.process = subprocess.Popen(
                [*JAVA, *tuning, f"-Djava.io.tmpdir={log.parent}", *options, *main],
                cwd=log.parent,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                text=True,
            )

    def begin(self, role: Role) -> Role:
        for outcome in role.outcomes():
            outcome.rmdir()
        print(role.starter, role.file, file=self.process.stdin, flush=True)
        return role

    def wait_for(self, role: Role) -> Role:
        eventually(lambda: bool(role.outcomes()) or self.process.poll() is not None, True, 300)
        assert [path.name for path in role.outcomes()] == ["started"], (
            f"{self.log} ends in:\n{self.log.read_text()[-4000:]}"
        )
        return role

    def start(self, role: Role) -> Role:
        return self.wait_for(self.begin(role))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self.process:
            self.process.kill()


class Cluster:
    """A running ZooKeeper, controller and servers. Those who need a broker start it."""

    def __init__(self, jvm: Jvm, name: str, servers: int) -> None:
        self.name = name
        self.folder = jvm.log.parent / name
        port = next(ports)
        self.zookeeper = f"localhost:{port}"
        jvm.start(self._role("zookeeper", port, {"clientPort": port}))
        self.controller = Controller(jvm.start(self._controller()).url)
        self.servers = [jvm.start(self.server()) for _ in range(servers)]

    def server(self) -> Role:
        port = next(ports)
        settings: Settings = {
            "pinot.service.role": "SERVER",
            "pinot.server.netty.host": "localhost",
            "pinot.server.netty.port": port,
            "pinot.server.adminapi.port": next(ports),
            "pinot.server.swagger.enabled": "false",
            "pinot.server.grpc.port": next(ports),
            "pinot.query.server.port": next(ports),
            "pinot.query.runner.port": next(ports),
            "pinot.server.instance.dataDir": self.folder / f"{port}/index",
            "pinot.server.instance.segmentTarDir": self.folder / f"{port}/tar",
            "pinot.server.startup.enableServiceStatusCheck": "false",
        }
        return self._role(
            "org.apache.pinot.server.starter.helix.HelixServerStarter", port, settings
        )

    def broker(self, **remotes: str) -> Role:
        """`remotes` are ZooKeeper addresses, by the names of their clusters."""
        port = next(ports)
        settings: Settings = {
            "pinot.service.role": "BROKER",
            "pinot.broker.hostname": "localhost",
            "pinot.broker.client.queryPort": port,
            "pinot.broker.timeoutMs": 30000,
            "pinot.broker.swagger.enabled": "false",
            "pinot.query.runner.port": next(ports),
        }
        if not remotes:
            return self._role(STARTER.replace("MultiCluster", ""), port, settings)
        settings["pinot.broker.startable.class"] = STARTER
        settings["pinot.remote.cluster.names"] = ",".join(remotes)
        settings |= {f"pinot.remote.zk.server.{name}": at for name, at in remotes.items()}
        return self._role(STARTER, port, settings)

    def _controller(self) -> Role:
        port = next(ports)
        settings: Settings = {
            "pinot.service.role": "CONTROLLER",
            "controller.host": "localhost",
            "controller.port": port,
            "controller.data.dir": self.folder / "segments",
            "controller.local.temp.dir": self.folder / "temporary",
            "controller.swagger.enable": "false",
            "controller.zk.str": self.zookeeper,
            "controller.helix.cluster.name": self.name,
        }
        return self._role("org.apache.pinot.controller.ControllerStarter", port, settings)

    def _role(self, starter: str, port: int, settings: Settings) -> Role:
        common: Settings = {
            "pinot.cluster.name": self.name,
            "pinot.zk.server": self.zookeeper,
            # Otherwise Pinot looks for an address that is not loopback.
            "pinot.set.instance.id.to.hostname": "true",
        }
        file = self.folder / f"{port}/role.conf"
        file.parent.mkdir(parents=True)
        file.write_text("".join(f"{key}={value}\n" for key, value in (common | settings).items()))
        return Role(starter, file, port)


Retire = Callable[[Cluster, str], None]


def cuvee_broker(role: Role) -> Broker:
    """Ours, from the config file of a Pinot broker that is not started."""
    return Broker(role.file.with_name("cuvee.log"), "-configFileName", role.file)


def fakes(folder: Path, **scenario: object) -> Federation:
    (folder / "fakes.json").write_text(json.dumps(scenario))
    return Federation(folder / "fakes.json")
