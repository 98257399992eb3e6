import base64
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.programs import STARTER, TOTAL, Broker, eventually, http, run, zookeepers_of

LOOPBACK = "cuvee.broker.listen.host=127.0.0.1"


def test_a_config_file_federates_the_clusters_of_up(sample, tmp_path):
    with Broker.federating(tmp_path, zookeepers_of(sample), "pinot.broker.jersey.x=1") as broker:
        assert broker.ask(TOTAL) == ([[700]], set())
        assert broker.ask("SELECT SUM(revenue) FROM sales") == ([[100]], set())
    log = broker.log.read_text()
    assert "[multi-cluster] Starting multi-cluster broker" in log
    assert f"[multi-cluster] Connected to remote cluster 'west' at ZK: {sample['WEST_ZK']}" in log
    assert "[multi-cluster] Multi-cluster broker started successfully" in log
    assert log.count("pinot.broker.jersey.x") == 1


def test_pinots_command_line_with_overrides_federates(sample, tmp_path):
    overrides = (
        f"pinot.remote.cluster.names=west,pinot.remote.zk.server.west={sample['WEST_ZK']},"
        f"pinot.broker.startable.class={STARTER},{LOOPBACK}"
    )
    flags = ["-zkAddress", sample["ZK"], "-clusterName", "east", "-configOverrides", overrides]
    with Broker(tmp_path / "log", "StartBroker", *flags, "-brokerPort=0") as broker:
        # The logical table also names sales_apac, which no cluster in this broker's reach has.
        assert broker.ask(TOTAL) == ([[300]], {190})


def test_a_lost_remote_shows_in_answers_and_metrics_but_not_in_health(sample, tmp_path):
    timeout = "zk.client.session.timeout.ms=4000"
    with Broker.federating(tmp_path, zookeepers_of(sample), timeout) as broker:
        sample.fault("refuse client west")
        eventually(lambda: broker.ask(TOTAL), ([[500]], {510}))
        assert 'available{cluster="west",role="remote"} 0' in http.get(f"{broker.url}/metrics").text
        assert http.get(f"{broker.url}/health").status_code == 200
        sample.fault("heal")
        eventually(lambda: broker.ask(TOTAL), ([[700]], set()), seconds=15)


def test_it_follows_the_clusters_through_a_reset(sample, tmp_path):
    load = {"load": "west/sales_west", "rows": [["Reno", "red", 1, "2025-03-05"]]}
    with Broker.federating(tmp_path, zookeepers_of(sample)) as broker:
        assert sample.control("/steps", load).status_code == 200
        eventually(lambda: broker.ask(TOTAL), ([[701]], set()))
        sample.control("/reset")
        eventually(lambda: broker.ask(TOTAL), ([[700]], set()), seconds=15)


def test_lag_and_expire_reach_an_outside_zookeeper_client(sample, tmp_path):
    load = {"load": "west/sales_west", "rows": [["Reno", "red", 1, "2025-03-05"]]}
    with Broker.federating(tmp_path, zookeepers_of(sample)) as broker:
        sample.fault("lag client 1m")
        assert sample.control("/steps", load).status_code == 200
        assert broker.ask(TOTAL) == ([[700]], set())
        sample.fault("heal")
        sample.fault("expire client west")
        broker.await_log("expired")
        eventually(lambda: broker.ask(TOTAL), ([[701]], set()))


def test_sigterm_lets_a_running_query_finish(sample, tmp_path):
    sample.fault("slow apac 2s")
    with Broker.federating(tmp_path, zookeepers_of(sample)) as broker, ThreadPoolExecutor() as pool:
        answer = pool.submit(broker.ask, TOTAL)
        eventually(lambda: "queries_running 1" in http.get(f"{broker.url}/metrics").text, True)
        broker.process.terminate()
        broker.await_log("Draining")
        assert http.get(f"{broker.url}/health").status_code == 503
        assert answer.result() == ([[700]], set())
        assert broker.process.wait(20) == 0


def test_a_new_broker_without_tags_gets_those_that_its_cluster_gives(sample, tmp_path):
    flags = ["-zkAddress", sample["ZK"], "-clusterName", "east", "-brokerPort=0"]
    flags += ["-configOverrides", f"cuvee.broker.join=true,{LOOPBACK}", "-configOverrides"]
    count = "SELECT COUNT(*) FROM sales_east"
    enforce = "pinot.broker.enforce.instance.tags=true"
    refused = run("cuvee-broker", *flags, f"instanceId=Broker_first,{enforce}")
    assert refused.returncode == 2
    assert "Broker_first has no tags in cluster 'east'" in refused.stderr
    with Broker(tmp_path / "log", *flags, "instanceId=Broker_first") as broker:
        assert broker.ask(count) == ([[3]], set())

    key = "tenantIsolationEnabled"
    record = {"id": key, "simpleFields": {key: "false"}}
    step = {"znode": f"east/PROPERTYSTORE/CONFIGS/CLUSTER/{key}", "data": record}
    assert sample.control("/steps", step).status_code == 200
    with Broker(tmp_path / "log", *flags, "instanceId=Broker_second") as broker:
        assert broker.ask(count) == (None, {410})
    instance = http.get(sample["CONTROLLER_URL"] + "/instances/Broker_second").json()
    assert instance["tags"] == ["broker_untagged"]
    with Broker(tmp_path / "log", *flags, f"instanceId=Broker_first,{enforce}") as broker:
        assert broker.ask(count) == ([[3]], set())


def test_past_its_limit_of_running_queries_it_answers_429(sample, tmp_path):
    sample.fault("slow apac 2s")
    limit = "cuvee.broker.max.running.queries=3"
    with Broker.federating(tmp_path, zookeepers_of(sample), limit) as broker:
        with ThreadPoolExecutor(10) as pool:
            answers = list(pool.map(broker.ask, [TOTAL] * 10))
        assert answers.count(([[700]], set())) == 3
        assert answers.count((None, {429})) == 7
        assert broker.ask("SELECT COUNT(*) FROM sales_east") == ([[3]], set())


def test_the_log_holds_no_password_and_no_forged_line(sample, tmp_path):
    access = "pinot.broker.access.control"
    settings = [
        f"{access}.class=org.apache.pinot.broker.broker.BasicAuthAccessControlFactory",
        f"{access}.principals=reader",
        f"{access}.principals.reader.password=hunter2",
    ]
    query = {"sql": "SELECT 'a\nforged line' FROM nothing"}
    with Broker.federating(tmp_path, zookeepers_of(sample), *settings) as broker:
        url = f"{broker.url}/query/sql"
        assert http.post(url, json=query, auth=("reader", "hunter2")).status_code == 200
        assert http.post(url, json=query, auth=("reader", "hunter22")).status_code in (401, 403)
    log = broker.log.read_text()
    assert "hunter2" not in log
    assert base64.b64encode(b"reader:hunter2").decode()[:16] not in log
    assert "\nforged" not in log


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-configFileName", "absent.conf"], "absent.conf"),
        (["-brokerPort", "http"], "queryPort must be a whole number"),
        (["-brokerPort"], "-brokerPort needs a value"),
        (["-zookeeper", "x"], "'-zookeeper' is not a flag"),
        (["StartServer"], "'StartServer' is not a flag"),
        (["-configOverrides", "pinot.zk.server=127.0.0.1:port"], "127.0.0.1:port"),
        (["-configOverrides", "pinot.broker.tls.keystore.path=a"], "TLS"),
        (
            [
                "-configOverrides",
                f"pinot.broker.startable.class={STARTER},pinot.remote.cluster.names=w",
            ],
            "pinot.remote.zk.server.w",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_call_exits_with_2_and_says_why(running_sample, arguments, message):
    safe = ["-zkAddress", running_sample["ZK"], "-configOverrides", LOOPBACK]
    done = run("cuvee-broker", *safe, *arguments)
    assert done.returncode == 2
    assert message in done.stderr


def test_a_port_in_use_exits_with_2(running_sample):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        safe = ["-zkAddress", running_sample["ZK"], "-configOverrides", LOOPBACK]
        done = run("cuvee-broker", *safe, "-brokerPort", port)
    assert done.returncode == 2
    assert f"127.0.0.1:{port}: Address already in use" in done.stderr


def test_protection_that_the_clusters_config_asks_for_is_not_ignored(sample):
    config = '{"id": "east", "simpleFields": {"pinot.broker.access.control.class": "my.Rules"}}'
    step = {"znode": "east/CONFIGS/CLUSTER/east", "data": config}
    assert sample.control("/steps", step).status_code == 200
    flags = ["-zkAddress", sample["ZK"], "-clusterName", "east", "-brokerPort", "0"]
    done = run("cuvee-broker", *flags, "-configOverrides", LOOPBACK)
    assert done.returncode == 2
    assert "my.Rules" in done.stderr


@pytest.mark.parametrize("engine", ["", "SET useMultistageEngine=true; "])
@pytest.mark.parametrize("client_id", ["9f1c-report", None])
def test_a_remote_server_gets_the_correlation_id(sample, tmp_path, engine, client_id):
    """It is the client's id, or else the broker's. A bare socket stands in for apac's server."""
    [server] = [
        name
        for name in http.get(sample["APAC_CONTROLLER_URL"] + "/instances").json()["instances"]
        if name.startswith("Server_")
    ]
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        listener.settimeout(20)
        address = {"HELIX_HOST": "127.0.0.1", "HELIX_PORT": str(listener.getsockname()[1])}
        record = json.dumps({"id": server, "simpleFields": address})
        step = {"znode": f"apac/CONFIGS/PARTICIPANT/{server}", "data": record}
        assert sample.control("/steps", step).status_code == 200
        sql = engine + (f"SET clientQueryId='{client_id}'; " if client_id else "") + TOTAL
        with Broker.federating(tmp_path, zookeepers_of(sample)) as broker:
            reply = pool.submit(http.post, f"{broker.url}/query/sql", json={"sql": sql})
            with listener.accept()[0] as link, link.makefile("rb") as stream:
                request = stream.read(int.from_bytes(stream.read(4)))
            response = reply.result().json()
    assert response["clientRequestId"] == client_id
    # In Thrift's compact form, the texts of fields 5 (brokerId) and 7 (cid) end the request.
    broker_id, wanted = response["brokerId"], client_id or response["requestId"]
    assert request.endswith(f"{broker_id}\x28{len(wanted):c}{wanted}\0".encode())
