import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.manual import broken_brokers, recipes
from support.probe import probe
from support.programs import TOTAL

CLIENT = "github.com/startreedata/pinot-client-go/pinot@v0.11.0"


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    built = tmp_path_factory.mktemp("go")
    module = Path(__file__).parent
    if "GOWORK" not in os.environ:
        module = shutil.copytree(module, built / "module")
        subprocess.run(["go", "get", CLIENT], cwd=module, check=True)
    subprocess.run(["go", "build", "-o", built / "probe"], cwd=module, check=True)
    return built / "probe"


@pytest.fixture(params=["broker", "controller", "zookeeper"])
def client(request, program, sample):
    place = {
        "broker": [sample["BROKER_URL"]],
        "controller": [sample["CONTROLLER_URL"]],
        "zookeeper": [sample["ZK"], "east"],
    }[request.param]
    with probe(program, request.param, *place) as send:
        assert send(TOTAL) == {"rows": [[700]], "codes": [], "error": ""}
        yield send


@pytest.mark.parametrize("recipe", recipes(), ids=str)
def test_an_error_code_is_no_error_and_comes_with_any_rows(sample, client, recipe):
    answer = recipe.follow(sample)
    outcome = client(recipe.sql)
    assert (outcome["rows"], set(outcome["codes"]), outcome["error"]) == (*answer, "")


@pytest.mark.parametrize("command", broken_brokers())
def test_a_broken_broker_is_an_error(sample, client, command):
    sample.shell(command)
    assert client(TOTAL)["error"]


def test_a_connection_outlives_a_reset(sample, client):
    sample.control("/reset")
    assert client(TOTAL)["rows"] == [[700]]
