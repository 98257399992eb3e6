"""Holds the broker to the list of Pinot's settings in the manual."""

import json
import re

import pytest

from support.programs import ROOT, Broker, Federation, ask, http
from support.settings import (
    BROKER_KEYS,
    LOGICAL_KEYS,
    OPTIONS,
    PARAMETERS,
    TABLE_KEYS,
    listed,
)

ROWS = [[1, "ash", 5], [2, "elm", 4], [3, "fir", 1], [4, "oak", 6], [5, "elm", 4], [6, "fir", 1]]
TABLE = {"columns": {"id": "INT", "name": "STRING", "amount": "LONG"}, "rows": ROWS, "segments": 2}
INERT_TABLE_KEYS = {
    "query": {"disableGroovy": False},
    "routing": {"routingTableBuilderName": "PartitionAwareOffline"},
    "isDimTable": False,
    "tenants": {"server": "DefaultTenant"},
}
QUERIES = {
    "SELECT name, SUM(amount) FROM {} GROUP BY name ORDER BY 2 DESC LIMIT 1": [["elm", 8]],
    "SELECT name, COUNT(*) FROM {} GROUP BY name ORDER BY name LIMIT 2": [["ash", 1], ["elm", 2]],
    "SELECT COUNT(DISTINCT name), MAX(amount) FROM {} WHERE id IN (5, 1, 3)": [[3, 5]],
    "SELECT id FROM {} ORDER BY id DESC LIMIT 2": [[6], [5]],
}
MULTI_STAGE = "SET useMultistageEngine=true; "


@pytest.fixture(scope="module")
def federation(tmp_path_factory):
    tables = {"votes": TABLE, "tuned": TABLE | {"table_config": INERT_TABLE_KEYS}}
    file = tmp_path_factory.mktemp("settings") / "votes.json"
    file.write_text(json.dumps({"clusters": {"main": {"servers": 2, "tables": tables}}}))
    with Federation(file) as federation:
        yield federation


def expect_right_answers(url, prefix="", table="votes"):
    for dialect in "", MULTI_STAGE:
        for sql, rows in QUERIES.items():
            assert ask(url, dialect + prefix + sql.format(table)) == (rows, set()), prefix + sql


def message_of(federation, sql):
    body = http.post(federation["BROKER_URL"] + "/query/sql", json={"sql": sql}).json()
    return " ".join(exception["message"] for exception in body["exceptions"])


def test_an_option_without_effect_changes_no_answer(federation):
    for name in listed(OPTIONS, "No effect"):
        is_number = re.search("Size|Threshold|Limit|Threads|Capacity|Ms$|^num", name)
        expect_right_answers(federation["BROKER_URL"], f"SET {name}={1 if is_number else 'true'}; ")


def test_each_honoured_option_is_known_by_a_near_miss_and_no_other_is(federation):
    for name in listed(OPTIONS):
        message = message_of(federation, f"SET {name[0]}_{name[1:]}=1; SELECT id FROM votes")
        is_honoured = name in listed(OPTIONS, "Honoured")
        assert (f"Did you mean {name}?" in message) == is_honoured, (name, message)


def test_a_leaf_limit_is_refused_only_where_it_would_drop_rows(federation):
    for name in filter(lambda name: "Leaf" in name, listed(OPTIONS, "Refused")):
        sql = f"SET {name}=1; SELECT COUNT(*) FROM votes"
        assert f"{name} is not supported" in message_of(federation, MULTI_STAGE + sql)
        assert federation.ask(sql) == ([[6]], set())


def test_table_keys_without_effect_change_no_answer(federation):
    assert {key.split(".")[0] for key in listed(TABLE_KEYS, "No effect")} == set(INERT_TABLE_KEYS)
    expect_right_answers(federation["BROKER_URL"], table="tuned")


def test_the_broker_names_the_keys_without_effect_and_answers_alike(federation, tmp_path):
    keys = [key.replace("*", "x") for key in listed(BROKER_KEYS, "No effect")]
    settings = [f"{key}=1" for key in keys]
    with Broker.federating(tmp_path, {"main": federation["MAIN_ZK"]}, *settings) as broker:
        expect_right_answers(broker.url)
        named = re.findall(r"no effect on this broker: \[(.*)\]", broker.log.read_text())[0]
    assert set(named.split(", ")) == {key for key in keys if key.startswith("pinot.")}


def test_each_setting_with_an_effect_is_used_by_some_scenario_or_test():
    kinds = {".yaml", ".py", ".cpp"}
    files = [path for top in ("scenarios", "tests") for path in (ROOT / top).rglob("*")]
    text = "".join(path.read_text() for path in files if path.suffix in kinds)
    unused = [
        name
        for section in (OPTIONS, PARAMETERS, TABLE_KEYS, LOGICAL_KEYS, BROKER_KEYS)
        for name in listed(section, "Honoured")
        if (name.rstrip("*") if section == BROKER_KEYS else name.split(".")[-1]) not in text
    ]
    assert not unused
