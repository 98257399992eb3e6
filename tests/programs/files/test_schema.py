"""Keeps the JSON Schema true to the reader, which it asks through `cuvee run`."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from jsonschema import Draft7Validator
from ruamel.yaml import YAML

from support.programs import ROOT, SHARED, run

SCHEMA = json.loads(run("cuvee", "schema").stdout)
DEFINED = SCHEMA["definitions"]
STRANGE = "z" * 40
TABLE = {"columns": {"c": "INT"}}
Maker = Callable[[dict[str, Any]], dict[str, Any]]


def with_table(table: dict[str, Any]) -> dict[str, Any]:
    return {"clusters": {"a": {"tables": {"sales": table}}}}


def with_steps(*steps: dict[str, Any]) -> dict[str, Any]:
    return with_table(TABLE) | {"steps": list(steps)}


def step_of(kind: str) -> Maker:
    return lambda keys: with_steps({kind: "a/sales"} | keys)


def await_of(step: dict[str, str]) -> Maker:
    return lambda keys: with_steps(step | {"as": "x"}, {"await": "x"} | keys)


# Each map of the format, and the ways to make a scenario that has such a map with given keys.
MAPS: dict[str, list[Maker]] = {
    "": [lambda keys: with_table(TABLE) | keys],
    "network": [lambda keys: with_table(TABLE) | {"network": keys}],
    "defaults": [lambda keys: with_table(TABLE) | {"defaults": keys}],
    "cluster": [
        lambda keys: {"clusters": {"a": keys}},
        lambda keys: {"clusters": {"a": {"zookeeper": "zk.invalid:2181"} | keys}},
    ],
    "table": [lambda keys: with_table(TABLE | keys)],
    "member": [lambda keys: with_table(TABLE) | {"logical_tables": {"l": [keys]}}],
    **{name: [step_of(name[:-5])] for name in DEFINED if name.endswith("_step")},
    "await_step": [await_of({"query": "SELECT 1"}), await_of({"http": "GET /tables"})],
}


def described(name: str) -> dict[str, Any]:
    properties: dict[str, Any] = (DEFINED.get(name) or SCHEMA["properties"].get(name, SCHEMA))[
        "properties"
    ]
    return properties


@pytest.fixture
def refusal(tmp_path: Path) -> Callable[[dict[str, Any]], str]:
    def ask(scenario: dict[str, Any]) -> str:
        (tmp_path / "s.json").write_text(json.dumps(scenario, indent=1))
        done = run("cuvee", "run", tmp_path / "s.json")
        assert done.returncode == 2, done.stdout
        return done.stdout

    return ask


def choices_in(message: str) -> set[str]:
    listed = re.search("expected one of: (.*)", message)
    assert listed, message
    return set(listed[1].split(", "))


def test_it_is_a_valid_schema() -> None:
    Draft7Validator.check_schema(SCHEMA)


def test_every_shipped_scenario_is_valid_by_it() -> None:
    files = [*ROOT.glob("scenarios/**/*.yaml"), *SHARED.glob("acceptance/*.yaml")]
    assert len(files) > 100
    reader = YAML(typ="safe")
    reader.constructor.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
    validator = Draft7Validator(SCHEMA)
    assert [file.name for file in files if not validator.is_valid(reader.load(file))] == []


@pytest.mark.parametrize("name", MAPS)
def test_a_map_has_the_readers_keys_and_no_others(name, refusal) -> None:
    scenarios = [make({STRANGE: 1}) for make in MAPS[name]]
    assert set().union(*(choices_in(refusal(one)) for one in scenarios)) == set(described(name))
    assert not any(Draft7Validator(SCHEMA).is_valid(one) for one in scenarios)


@pytest.mark.parametrize("name", ["cluster", "table", "rebalance_step"])
def test_numbers_have_the_readers_bounds(name, refusal) -> None:
    bounded = {key: rule for key, rule in described(name).items() if "maximum" in rule}
    assert bounded
    for key, rule in bounded.items():
        assert f"from {rule['minimum']} to {rule['maximum']}" in refusal(MAPS[name][0]({key: -1}))


def test_choices_are_the_readers(refusal) -> None:
    kinds = {name.removesuffix("_step") for name in DEFINED if name.endswith("_step")}
    assert choices_in(refusal(with_steps({STRANGE: 1}))) == kinds
    faults = {example.split()[0] for example in DEFINED["fault"]["examples"]}
    assert choices_in(refusal(with_steps({"fault": STRANGE}))) == faults
    for scenario, rule in [
        (with_table({"columns": {"c": STRANGE}}), DEFINED["type"]),
        (with_table(TABLE) | {"violates": STRANGE}, DEFINED["invariant"]),
        (with_table(TABLE) | {"broker": STRANGE}, SCHEMA["properties"]["broker"]),
    ]:
        assert choices_in(refusal(scenario)) == set(rule["enum"])
