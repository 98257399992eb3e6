import gzip
import json
import re
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.programs import TOTAL, Federation, eventually, http, run

COUNT = "SELECT COUNT(*) FROM sales_east"


def faults_of(federation):
    return http.get(federation["CONTROL_URL"] + "/status").json()["faults"]


def test_status_shows_nodes_and_faults(sample):
    assert sample.cuvee("fault", "crash", "west/server1").returncode == 0
    assert sample.cuvee("fault", "pause apac/controller").returncode == 0
    status = sample.cuvee("status").stdout
    assert re.search(r"west/server1 +down", status)
    assert re.search(r"apac/controller +paused", status)
    assert re.search(r"east/broker1 +ready +" + sample["BROKER_URL"][7:], status)
    assert "crash west/server1" in status


def test_a_misspelt_fault_gets_the_nearest_name(sample):
    done = sample.cuvee("fault", "crash wets")
    assert done.returncode == 2
    assert "west" in done.stderr


def test_a_fault_may_have_a_negative_amount(sample):
    assert sample.cuvee("fault", "skew", "east", "-10m").returncode == 0


def test_query_prints_rows_and_says_when_they_are_short(sample):
    sample.fault("fail apac/server1 200")
    done = sample.cuvee("query", TOTAL)
    assert done.returncode == 1
    assert "300" in done.stdout
    assert "200" in done.stderr


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("fail east/broker1 http 502", "HTTP 502"),
        ("garble east/broker1", "not an answer"),
        ("crash east/broker1", "no reply"),
    ],
)
def test_query_fails_when_no_answer_comes(sample, fault, message):
    sample.fault(fault)
    done = sample.cuvee("query", COUNT)
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr


@pytest.mark.parametrize("fault", ["garble east/server1 times 1", "fail east/broker1 450 times 1"])
def test_status_drops_a_fault_that_is_used_up(sample, fault):
    sample.fault(fault)
    assert faults_of(sample) == [fault]
    assert sample.ask(COUNT).codes
    assert faults_of(sample) == []


def test_query_sends_its_text_unchanged_to_the_node_named(sample):
    done = sample.cuvee("query", "--json", "--at", "west/broker1", "SELECT '${a.id} $${b} é'")
    response = json.loads(done.stdout)
    assert response["resultTable"]["rows"] == [["${a.id} $${b} é"]]
    assert response["brokerId"].endswith(sample["WEST_BROKER_URL"].split(":")[-1])


def test_query_sends_headers_and_credentials(tmp_path):
    access = "pinot.broker.access.control"
    config = {
        f"{access}.class": "org.apache.pinot.broker.broker.BasicAuthAccessControlFactory",
        f"{access}.principals": "reader",
        f"{access}.principals.reader.password": "a:b",
    }
    tables = {"shop.t": {"columns": {"id": "INT"}, "rows": [[42]]}}
    file = tmp_path / "guarded.json"
    file.write_text(json.dumps({"config": config, "clusters": {"east": {"tables": tables}}}))
    with Federation(file) as guarded:
        query = ("query", "--header", "Database: shop", "SELECT id FROM t")
        assert "HTTP 401" in guarded.cuvee(*query).stderr
        assert "42" in guarded.cuvee(*query, "--user", "reader:a:b").stdout
        assert "42" in run("cuvee", *query, CUVEE_USER="reader:a:b", **guarded.variables).stdout


def test_a_server_that_does_not_respond_is_named_by_its_node(sample):
    sample.fault("refuse east west/servers")
    assert "2 servers [west-server1_O, west-server2_O]" in sample.cuvee("query", TOTAL).stderr


def test_load_ends_once_the_rows_are_served_and_reset_takes_them_away(sample, tmp_path):
    row = {"city": "Perth", "wine": "red", "revenue": 11, "sold_at": "2025-03-05"}
    (tmp_path / "rows.jsonl.gz").write_bytes(gzip.compress(json.dumps(row).encode()))
    for table, total in (("sales_apac", 711), ("apac/sales_apac", 722)):
        done = sample.cuvee("load", table, tmp_path / "rows.jsonl.gz")
        assert (done.returncode, done.stdout) == (0, "Loaded 1 row.\n"), done.stderr
        assert sample.ask(TOTAL) == ([[total]], set())
    sample.fault("crash west")
    assert sample.cuvee("reset").returncode == 0
    assert sample.ask(TOTAL) == ([[700]], set())
    assert faults_of(sample) == []


def test_load_finds_a_table_that_a_client_made_through_the_controller(sample, tmp_path):
    schema = {"schemaName": "notes", "dimensionFieldSpecs": [{"name": "id", "dataType": "INT"}]}
    config = http.get(sample["CONTROLLER_URL"] + "/tables/sales_east").json()["OFFLINE"]
    for path, body in (("/schemas", schema), ("/tables", config | {"tableName": "notes"})):
        assert http.post(sample["CONTROLLER_URL"] + path, json=body).status_code == 200
    (tmp_path / "notes.csv").write_text("id\n5\n")
    done = sample.cuvee("load", "notes", tmp_path / "notes.csv")
    assert done.returncode == 0, done.stderr
    assert sample.ask("SELECT id FROM notes") == ([[5]], set())


@pytest.mark.parametrize("text", ["", "city,wine,revenue,sold_at\n"])
def test_load_refuses_a_file_without_rows(sample, tmp_path, text):
    (tmp_path / "rows.csv").write_text(text)
    done = sample.cuvee("load", "sales_apac", tmp_path / "rows.csv")
    assert (done.returncode, done.stdout) == (2, "")
    assert "rows.csv has no rows" in done.stderr


def test_a_bad_row_is_named_by_its_line(sample, tmp_path):
    (tmp_path / "rows.csv").write_text("city,wine,revenue,sold_at\nPerth,red,much,2025-03-05\n")
    done = sample.cuvee("load", "sales_apac", tmp_path / "rows.csv")
    assert done.returncode == 2
    assert re.search(r"rows.csv.*2.*revenue", done.stderr)


def test_a_command_says_where_it_looked_for_a_federation():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        done = run("cuvee", "status", CUVEE_CONTROL_URL=url)
    assert done.returncode == 2
    assert url in done.stderr


def test_the_api_takes_every_kind_of_step(sample):
    steps = """
        - {query: "SELECT COUNT(*) FROM sales_east", as: count}
        - {await: count, rows: [[3]]}
        - {http: GET /tables, text: sales_east}
        - {load: west/sales_west, rows: [[Reno, red, 1, 2025-03-05]]}
        - {rebalance: west/sales_west, servers: [west/server2], replicas: 1}
        - {znode: east/PROPERTYSTORE/note, data: hello}
        - {fault: delay east west 1ms}
        - {wait: 1ms}
        - {log: Multi-cluster broker started successfully}
    """
    headers = {"Content-Type": "application/yaml"}
    reply = http.post(sample["CONTROL_URL"] + "/steps", content=steps, headers=headers)
    assert reply.status_code == 200, reply.text
    assert reply.json()["steps"][1]["response"]["resultTable"]["rows"] == [[3]]


def test_a_failed_step_stops_the_rest(sample):
    reply = sample.control("/steps", [{"query": COUNT, "rows": [[4]]}, {"fault": "crash west"}])
    assert reply.status_code == 422
    assert "rows" in reply.json()["error"]
    assert faults_of(sample) == []


def test_a_step_cannot_read_the_disk(sample, tmp_path):
    (tmp_path / "private").write_text("text")
    reply = sample.control("/steps", {"http": "POST /schemas", "file": str(tmp_path / "private")})
    assert reply.status_code == 400
    assert "file" in reply.json()["error"]


def test_a_reset_ends_the_steps_under_way(sample):
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(sample.control, "/steps", [{"fault": "pause west"}, {"wait": "1m"}])
        eventually(lambda: faults_of(sample), ["pause west"])
        resets = [pool.submit(sample.control, "/reset") for _ in range(4)]
        assert waiting.result().status_code == 409
        assert [reset.result().status_code for reset in resets] == [200] * 4
    assert sample.ask(TOTAL) == ([[700]], set())


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://page.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Host": "rebound.example:7099"}, 403),
        ({"Host": "127.0.0.1.rebound.example"}, 403),
        ({"Host": "localhost.rebound.example"}, 403),
        ({"Content-Type": "text/plain"}, 415),
        ({"Content-Type": "text/plain; application/json"}, 415),
        ({"Content-Type": "application/x-www-form-urlencoded"}, 415),
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]:1", "Content-Type": "Application/JSON; charset=utf-8"}, 200),
    ],
    ids=str,
)
def test_what_a_web_page_could_send_is_refused(sample, headers, status):
    step = {"fault": "crash west"}
    reply = http.post(sample["CONTROL_URL"] + "/steps", json=step, headers=headers)
    assert reply.status_code == status
    assert bool(faults_of(sample)) == (status == 200)
