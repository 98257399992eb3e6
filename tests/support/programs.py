"""Starts cuvee's programs on loopback, and ends them."""

import json
import os
import re
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

import httpx

ROOT = Path(__file__).parents[2]
PROGRAMS = Path(os.environ.get("CUVEE_BIN", ROOT / "build/release/bin")).absolute()
SHARED = Path(os.environ.get("CUVEE_SHARED", ROOT.parent / "shared")).absolute()
CORPUS = SHARED / "corpus"
FEDERATED = "SET enableMultiClusterRouting=true; "
TOTAL = FEDERATED + "SELECT SUM(revenue) FROM sales"
STARTER = "org.apache.pinot.broker.broker.helix.MultiClusterHelixBrokerStarter"

http = httpx.Client(timeout=60, trust_env=False, limits=httpx.Limits(max_keepalive_connections=0))
Value = TypeVar("Value")


def environment(**variables: str) -> dict[str, str]:
    """With the programs on the path, and with no trace of a federation that the user runs."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("CUVEE_")}
    # AddressSanitizer holds freed memory back, which must not pass for a leak.
    kept.setdefault("ASAN_OPTIONS", "quarantine_size_mb=4")
    return kept | {"PATH": f"{PROGRAMS}:{kept['PATH']}", "no_proxy": "*"} | variables


def run(*command: str | Path, **variables: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, env=environment(**variables), capture_output=True, text=True, timeout=120
    )


def eventually(ask: Callable[[], Value], wanted: Value, seconds: float = 20) -> None:
    deadline = time.monotonic() + seconds
    while (found := ask()) != wanted:
        assert time.monotonic() < deadline, f"still {found!r}, and not {wanted!r}"
        time.sleep(0.05)


class Answer(NamedTuple):
    rows: list[list[Any]] | None
    codes: set[int]

    @classmethod
    def of(cls, response: dict[str, Any]) -> Self:
        codes = {exception["errorCode"] for exception in response["exceptions"]}
        assert response["partialResult"] == bool(codes), response
        return cls(response.get("resultTable", {}).get("rows"), codes)


def ask(broker_url: str, sql: str) -> Answer:
    return Answer.of(http.post(f"{broker_url}/query/sql", json={"sql": sql}).json())


class Process:
    """Leaving it ends the program in good order, so that the sanitizers have their say."""

    process: subprocess.Popen[str]

    def megabytes(self, measure: str = "VmRSS") -> float:
        """Resident now; with VmHWM, at its peak."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(rf"{measure}:\s*(\d+)", status)[0]) / 1024

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self.process:
            self.process.terminate()
            try:
                assert (status := self.process.wait(60)) == 0, status
            finally:
                self.process.kill()


class Federation(Process):
    def __init__(self, *arguments: str | Path, port: tuple[str, ...] = ("--port", "0")) -> None:
        self.process = subprocess.Popen(
            ["cuvee", "up", "--json", *port, *arguments],
            env=environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert self.process.stdout
        self.variables: dict[str, str] = json.loads(self.process.stdout.readline())

    def __getitem__(self, name: str) -> str:
        return self.variables[f"CUVEE_{name}"]

    def cuvee(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        return run("cuvee", *arguments, **self.variables)

    def shell(self, script: str) -> str:
        done = run("sh", "-ec", script, **self.variables)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def control(self, path: str, body: object = "") -> httpx.Response:
        return http.post(self["CONTROL_URL"] + path, json=body)

    def fault(self, text: str) -> None:
        reply = self.control("/steps", {"fault": text})
        assert reply.status_code == 200, reply.text

    def ask(self, sql: str) -> Answer:
        return ask(self["BROKER_URL"], sql)


class Broker(Process):
    """cuvee-broker, whose arguments must keep it on loopback. `under` is a command that runs it.

    Unless it `lingers`, it has no shutdown delay, so that a test does not wait for its end.
    """

    def __init__(
        self, log: Path, *arguments: str | Path, under: tuple[str, ...] = (), lingers: bool = False
    ) -> None:
        self.log = log
        if not lingers:
            arguments += ("-configOverrides", "pinot.broker.delayShutdownTimeMs=0")
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [*under, "cuvee-broker", *arguments], env=environment(), stderr=output, text=True
            )
        try:
            self.await_log("listens on port")
            self.url = "http://127.0.0.1:" + re.findall(r"on port (\d+)", log.read_text())[0]
            eventually(lambda: http.get(f"{self.url}/health").status_code, 200)
        except BaseException:
            self.process.kill()
            raise

    @classmethod
    def federating(
        cls,
        folder: Path,
        zookeepers: dict[str, str],
        *settings: str,
        under: tuple[str, ...] = (),
        lingers: bool = False,
        port: int = 0,
    ) -> Self:
        """The first cluster is the local one."""
        local, *remotes = zookeepers
        lines = [
            f"pinot.cluster.name={local}",
            f"pinot.zk.server={zookeepers[local]}",
            f"pinot.remote.cluster.names={','.join(remotes)}",
            *(f"pinot.remote.zk.server.{name}={zookeepers[name]}" for name in remotes),
            f"pinot.broker.startable.class={STARTER}",
            f"pinot.broker.client.queryPort={port}",
            "cuvee.broker.listen.host=127.0.0.1",
            *settings,
        ]
        (folder / "broker.conf").write_text("\n".join(lines))
        return cls(
            folder / "broker.log",
            "-configFileName",
            folder / "broker.conf",
            under=under,
            lingers=lingers,
        )

    def await_log(self, text: str) -> None:
        eventually(lambda: text if text in self.log.read_text() else self.log.read_text(), text)

    def ask(self, sql: str) -> Answer:
        return ask(self.url, sql)


def zookeepers_of(federation: Federation) -> dict[str, str]:
    return {name: federation[f"{name.upper()}_ZK"] for name in ("east", "west", "apac")}
