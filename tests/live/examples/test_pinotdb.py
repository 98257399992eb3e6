from datetime import datetime
from urllib.parse import urlsplit

import httpx
import pinotdb
import pytest
import sqlalchemy
from pinotdb.exceptions import DatabaseError

from support.manual import broken_brokers, recipes
from support.programs import TOTAL, eventually


def cursor_of(federation, **settings):
    broker = urlsplit(federation["BROKER_URL"])
    return pinotdb.connect(host=broker.hostname, port=broker.port, **settings).cursor()


@pytest.fixture
def engine(sample):
    broker = urlsplit(sample["BROKER_URL"]).netloc
    url = f"pinot://{broker}/query/sql?controller={sample['CONTROLLER_URL']}/"
    return sqlalchemy.create_engine(url)


def test_rows_come_typed_and_parameters_stay_text(sample):
    cursor = cursor_of(sample, preserve_types=True)
    sql = "SELECT city, revenue, sold_at FROM sales_east WHERE city IN (%(a)s, %(b)s)"
    cursor.execute(sql, {"a": "Boston", "b": "Coeur d'Alene"})
    assert [column[0] for column in cursor.description] == ["city", "revenue", "sold_at"]
    assert cursor.fetchall() == [["Boston", 40, datetime(2025, 3, 1, 10)]]


def test_an_option_of_the_connection_federates(sample):
    cursor = cursor_of(sample, query_options="enableMultiClusterRouting=true")
    assert cursor.execute("SELECT SUM(revenue) FROM sales").fetchall() == [[700]]


def test_a_replica_that_takes_over_is_not_seen_as_a_timeout(sample):
    sample.fault("refuse east west/server1")
    for _ in range(4):
        assert cursor_of(sample).execute(TOTAL).fetchall() == [[700]]


def test_a_connection_outlives_a_reset(sample):
    cursor = cursor_of(sample)
    for _ in range(3):
        assert cursor.execute(TOTAL).fetchall() == [[700]]
        sample.control("/reset")


def test_sqlalchemy_reflects_a_table_and_queries_it(engine):
    assert "sales_east" in sqlalchemy.inspect(engine).get_table_names()
    sales = sqlalchemy.Table("sales_east", sqlalchemy.MetaData(), autoload_with=engine)
    assert {column.name for column in sales.c} == {"city", "wine", "revenue", "sold_at"}
    assert isinstance(sales.c.revenue.type, sqlalchemy.BigInteger)
    total = sqlalchemy.func.sum(sales.c.revenue).label("total")
    query = sqlalchemy.select(sales.c.wine, total).group_by(sales.c.wine).order_by(total).limit(5)
    with engine.connect() as connection:
        assert connection.execute(query).all() == [("white", 35), ("red", 65)]


@pytest.mark.parametrize("recipe", recipes(), ids=str)
def test_each_recipe_gives_its_codes_and_raises(sample, recipe):
    recipe.follow(sample)
    message = "timed out" if 427 in recipe.codes else f"'errorCode': {recipe}"
    with pytest.raises(DatabaseError, match=message):
        cursor_of(sample).execute(recipe.sql)


def test_partial_rows_can_be_asked_for(sample):
    sample.fault("crash west")
    eventually(lambda: sample.ask(TOTAL).codes, {510})
    cursor = cursor_of(sample, ignore_exception_error_codes="510")
    assert cursor.execute(TOTAL).fetchall() == [[500]]


@pytest.mark.parametrize("command", broken_brokers())
def test_a_broken_broker_raises(sample, command):
    sample.shell(command)
    is_unreachable = "crash" in command or "partition" in command
    with pytest.raises(httpx.TransportError if is_unreachable else DatabaseError):
        cursor_of(sample, timeout=1).execute(TOTAL)
