import os
from pathlib import Path

import pytest

from support.manual import broken_brokers, recipes
from support.maven import class_path_of
from support.probe import probe
from support.programs import TOTAL, eventually

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def connect(running_sample):
    class_path = os.environ.get("CUVEE_JDBC_CLASSPATH") or class_path_of(HERE)
    controller = running_sample["CONTROLLER_URL"].removeprefix("http://")
    url = f"jdbc:pinot://{controller}?brokerReadTimeoutMs=3000"
    java = ["java", "-XX:TieredStopAtLevel=1", "-cp", class_path, HERE / "Probe.java"]
    return lambda settings="": probe(*java, url + settings)


@pytest.fixture(scope="session")
def connection(connect):
    with connect() as send:
        yield send


@pytest.fixture
def client(sample, connection):
    """One connection serves all tests, across their resets."""
    eventually(lambda: connection(TOTAL), {"rows": [[700]]})
    return connection


def test_rows_come_typed(client):
    sql = "SELECT city, revenue FROM sales_east ORDER BY revenue DESC LIMIT 2"
    assert client(sql) == {"rows": [["Boston", 40], ["New York", 35]]}


def test_metadata_lists_tables_and_columns(client):
    assert "sales_east" in [row[2] for row in client("tables")["rows"]]
    columns = {row[3] for row in client("columns sales_east")["rows"]}
    assert columns == {"city", "wine", "revenue", "sold_at"}


@pytest.mark.parametrize("recipe", recipes(), ids=str)
def test_an_error_code_throws(sample, client, recipe):
    recipe.follow(sample)
    assert f'"errorCode":{min(recipe.codes)}' in client(recipe.sql)["error"]


@pytest.mark.parametrize("command", broken_brokers())
def test_a_broken_broker_throws(sample, client, command):
    sample.shell(command)
    assert "SQLException" in client(TOTAL)["error"]


def test_partial_rows_can_be_asked_for(sample, connect):
    sample.fault("crash west")
    eventually(lambda: sample.ask(TOTAL).codes, {510})
    with connect("&failOnExceptions=false") as send:
        assert send(TOTAL) == {"rows": [[500]]}
