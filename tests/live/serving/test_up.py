import json
import re
import signal
import socket
import subprocess
import time
from urllib.parse import urlsplit

import pytest

from support.programs import TOTAL, Answer, Federation, ask, environment, http, run


def listening_hosts(port):
    listing = run("ss", "-Hltn", f"sport = :{port}").stdout
    return set(re.findall(rf"(\S+):{port}\b", listing))


def test_a_command_gets_the_addresses_and_its_status_is_ups():
    done = run("cuvee", "up", "--", "sh", "-c", "env; exit 7")
    assert done.returncode == 7
    variables = dict(re.findall(r"^CUVEE_(\w+)=(.*)", done.stdout, re.MULTILINE))
    kinds = ("BROKER_URL", "CONTROLLER_URL", "ZK")
    names = {place + kind for place in ("", "EAST_", "WEST_", "APAC_") for kind in kinds}
    assert set(variables) == names | {"CONTROL_URL"}
    assert all(variables[kind] == variables[f"EAST_{kind}"] for kind in kinds)


def test_a_command_inherits_no_socket():
    done = run("cuvee", "up", "--", "sh", "-c", "ls -l /proc/$$/fd")
    assert "pipe:" in done.stdout
    assert not re.search(r" (\d\d+|[3-9]) -> (socket|anon_inode)", done.stdout)


def test_a_missing_command_gives_127():
    done = run("cuvee", "up", "--", "no-such-command")
    assert (done.returncode, done.stdout) == (127, "")
    assert "cannot run no-such-command" in done.stderr


def test_a_signal_goes_to_the_command():
    command = ["cuvee", "up", "--", "sh", "-c", "echo; exec sleep 60"]
    with subprocess.Popen(command, env=environment(), stdout=subprocess.PIPE) as up:
        up.stdout.readline()
        up.terminate()
        assert up.wait(20) == 128 + signal.SIGTERM


def test_it_ends_when_its_input_closes():
    with Federation() as federation:
        federation.process.stdin.close()
        assert federation.process.wait(20) == 0


def test_the_sample_has_pinots_usual_ports_on_loopback():
    for port in (7099, 2181, 8099, 9000):
        try:
            socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            pytest.skip(f"another program has port {port}")
    with Federation(port=()) as federation:
        assert federation["BROKER_URL"] == "http://127.0.0.1:8099"
        assert federation["WEST_CONTROLLER_URL"] == "http://127.0.0.1:9100"
        assert federation["ZK"] == "127.0.0.1:2181"
        assert "700" in run("cuvee", "query", TOTAL).stdout
        # This would fail if the broker listened on every address.
        socket.create_server(("127.0.0.2", 8099)).close()


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        done = run("cuvee", "up", "--port", port)
    assert done.returncode == 2
    assert f"127.0.0.1:{port}: Address already in use" in done.stderr


def test_a_bad_file_is_refused_before_the_command_runs(tmp_path):
    (tmp_path / "bad.yaml").write_text("clusters:\n  east: {server: 2}\n")
    done = run("cuvee", "up", tmp_path / "bad.yaml", "--", "echo", "ran")
    assert (done.returncode, done.stdout) == (2, "")
    assert "bad.yaml:2:10" in done.stderr


def test_it_listens_where_it_is_told():
    with Federation("--host", "127.0.0.2") as federation:
        assert federation["BROKER_URL"].startswith("http://127.0.0.2:")
        federation.fault("refuse client west")
        assert federation.ask(TOTAL) == ([[700]], set())
        federation.fault("refuse east apac/servers")
        assert federation.ask(TOTAL) == ([[300]], {425, 427})
        for name in ("BROKER_URL", "CONTROLLER_URL", "CONTROL_URL", "ZK"):
            port = int(federation[name].split(":")[-1])
            assert listening_hosts(port) == {"127.0.0.2"}


def test_on_every_address_it_is_reached_by_the_name_that_it_advertises():
    if subprocess.run(["unshare", "-rn", "true"], check=False).returncode != 0:
        pytest.skip("it needs a network namespace, so as not to open this machine's ports")
    script = """
        cuvee fault refuse client west
        cuvee fault refuse east apac/servers
        curl -fsS "http://127.0.0.3:${CUVEE_BROKER_URL##*:}/query/sql" -d "$QUERY"
        echo; echo "$CUVEE_BROKER_URL"
    """
    up = ("cuvee", "up", "--host", "0.0.0.0", "--advertise", "127.0.0.2", "--", "sh", "-ec", script)
    alone = ("unshare", "-rn", "sh", "-ec", 'ip link set lo up; exec "$@"', "sh")
    done = run(*alone, *up, QUERY=json.dumps({"sql": TOTAL}))
    assert done.returncode == 0, done.stderr
    response, url = done.stdout.splitlines()
    assert Answer.of(json.loads(response)) == ([[300]], {425, 427})
    assert url.startswith("http://127.0.0.2:")


def test_link_faults_still_tell_nodes_from_clients_under_another_name():
    with Federation("--host", "127.0.0.1", "--advertise", "localhost") as federation:
        assert federation["BROKER_URL"].startswith("http://localhost:")
        federation.fault("refuse client west")
        assert federation.ask(TOTAL) == ([[700]], set())
        federation.fault("refuse east apac/servers")
        assert federation.ask(TOTAL) == ([[300]], {425, 427})


def test_a_crashed_node_refuses_and_comes_back_on_its_port(sample):
    broker = urlsplit(sample["WEST_BROKER_URL"])
    sample.fault("crash west/broker1")
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection((broker.hostname, broker.port))
    started = [
        {"fault": "start west/broker1"},
        {"query": TOTAL, "at": "west/broker1", "within": "20s"},
    ]
    assert sample.control("/steps", started).status_code == 200
    assert ask(sample["WEST_BROKER_URL"], TOTAL) == ([[700]], set())


@pytest.mark.parametrize(
    "fault",
    [
        "delay client east 250ms",
        "throttle client east 2KB/s",
        "partition client east for 700ms",
        "cut client east for 700ms",
        "cut east client for 700ms",
        "pause east/broker1 for 700ms",
    ],
)
def test_a_fault_holds_up_an_outside_client(sample, fault):
    began = time.monotonic()
    sample.fault(fault)
    assert sample.ask(TOTAL) == ([[700]], set())
    assert time.monotonic() - began > 0.45


def test_refuse_resets_an_outside_clients_open_connection(sample):
    broker = urlsplit(sample["BROKER_URL"])
    with socket.create_connection((broker.hostname, broker.port), timeout=10) as connection:
        connection.sendall(b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert connection.recv(4096).startswith(b"HTTP/1.1 200")
        sample.fault("refuse client east")
        with pytest.raises(ConnectionResetError):
            connection.recv(4096)
    assert http.get(sample["CONTROL_URL"] + "/status").json()["faults"] == ["refuse client east"]
