"""Runs the examples of the README and the docs, and checks their links and flags."""

import json
import re
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from support.manual import blocks
from support.programs import ROOT, Broker, Federation, http, run

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
STAGE = Path(__file__).with_name("stage.yaml")
STAGES = {
    "cancellation.md": ROOT / "scenarios/cancellation/slow-cities.yaml",
    "cluster-functions.md": ROOT / "scenarios/clusters/shops.yaml",
}
COMMANDS = re.findall(r"^  ([a-z]+) ", run("cuvee", "--help").stdout, re.MULTILINE)


class Example(NamedTuple):
    page: Path
    text: str

    @property
    def stage(self) -> Path:
        return STAGES.get(self.page.name, STAGE)


def examples(language: str, pattern: str = ""):
    """test_manual.py has those of testing.md and up.md."""
    found = [
        Example(page, text)
        for page in PAGES
        for text in blocks(language, page.read_text())
        if page.name not in ("testing.md", "up.md") and re.match(pattern, text, re.DOTALL)
    ]
    assert found
    return pytest.mark.parametrize("example", found, ids=lambda example: example.page.name)


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def passes(scenario: str) -> None:
    Path("example.yaml").write_text(scenario)
    done = run("cuvee", "run", "example.yaml")
    assert done.returncode == 0, done.stdout


@examples("yaml", r"(#[^\n]*\n)*[a-z_]+:")
def test_a_scenario_passes_or_fails_as_its_page_shows(example):
    for data in blocks("csv", example.page.read_text()):
        Path(re.findall(r"file: (\S+)", example.text)[0]).write_text(data)
    after = example.page.read_text().split(example.text)[1]
    shown = re.match(r"```\s+```text\n(([\w-]+\.yaml):.*?)```", after, re.DOTALL)
    if shown:
        Path(shown[2]).write_text(example.text)
        done = run("cuvee", "run", shown[2])
        assert done.returncode == 1
        assert shown[1] in done.stdout
    elif "zookeeper:" in example.text:
        Path("real.yaml").write_text(example.text)
        assert "--live" in run("cuvee", "run", "real.yaml").stdout
    else:
        passes(example.text)


@examples("yaml", "- ")
def test_steps_pass_on_their_pages_federation(example):
    own = [text for text in blocks("yaml", example.page.read_text()) if "\nsteps:" in text]
    Path("base.yaml").write_text(own[0] if own else example.stage.read_text())
    passes(f"include: base.yaml\nsteps:\n{example.text}")


@examples("sql")
def test_a_query_has_no_errors(example):
    options = {"useMultistageEngine": bool(re.search(r"\b(JOIN|EXCEPT)\b", example.text))}
    step = {"query": example.text, "options": options}
    passes(json.dumps({"include": str(example.stage), "steps": [step]}))


@examples("sh", r"(curl [^\n]*localhost:(8099|9000)|cuvee (init|run|explore|whatif) (?!PATH|FILE))")
def test_commands_succeed(example):
    Path("production.yaml").write_text(
        f"include: {STAGE}\nsteps: [query: SELECT COUNT(*) FROM sales]"
    )
    Path("sales.csv").write_text("region,product,revenue\nMA,tea,5\n")
    Path("scenarios").symlink_to(ROOT / "scenarios")
    shutil.copy(Path(__file__).with_name("orders.json"), ".")
    with Federation(example.stage) as federation:
        orders = {"schemaName": "orders", "metricFieldSpecs": [{"name": "n", "dataType": "INT"}]}
        http.post(
            federation["CONTROLLER_URL"] + "/schemas", json=orders, headers={"Database": "shop"}
        )
        script = example.text
        for written, meant in {
            "localhost:8099": federation["BROKER_URL"],
            "localhost:9000": federation["CONTROLLER_URL"],
            "curl ": "curl --silent --fail-with-body ",
            "=sales_OFFLINE": "=sales_east_OFFLINE",
            r"--(time|runs) \w+": "--runs 2",
            " &\n": " &\nsleep 1\n",
        }.items():
            script = re.sub(written, meant, script)
        federation.shell(script + "wait")


@examples("properties", r"pinot\.")
def test_a_config_federates_or_guards(example, tmp_path):
    federating = next(
        text for text in blocks("properties", example.page.read_text()) if "zk.paris" in text
    )
    config = federating if example.text == federating else federating + example.text
    with Federation(ROOT / "scenarios/federation/regions.yaml") as federation:
        for name in ("paris", "tokyo", "lima"):
            config = config.replace(f"zk.{name}:2181", federation[f"{name.upper()}_ZK"])
        Path("broker.conf").write_text(config + "cuvee.broker.listen.host=127.0.0.1")
        flags = ["StartBroker", "-configFileName", "broker.conf", "-brokerPort", "0"]
        with Broker(tmp_path / "log", *flags) as broker:
            url = broker.url + "/query/sql"
            query = {"sql": "SET enableMultiClusterRouting=true; SELECT SUM(amount) FROM orders"}
            reply = http.post(url, json=query, auth=("admin", "..."))
            assert reply.json()["resultTable"]["rows"] == [[133]]
            assert http.post(url, json=query).status_code == (401 if "password" in config else 200)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_and_the_manual_has_its_flags(command):
    text = run("cuvee", command, "--help").stdout
    assert f"Example: cuvee {command}" in text
    manual = "".join(page.read_text() for page in PAGES)
    flags = set(re.findall(r"^  (--[a-z-]+)", text, re.MULTILINE))
    assert {flag for flag in flags if flag not in manual} == set()
    shown = re.findall(rf"\bcuvee {command}\b((?:(?! -- )[^`\n|&])*)", manual)
    assert set(re.findall(r"--[a-z][a-z-]+", " ".join(shown))) <= flags | {"--help"}


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    texts = (re.sub(r"\]\([^)]*\)", "", heading).lower() for heading in headings)
    return {re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in texts}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_source_files_that_a_page_names_exist(page):
    paths = re.findall(
        r"`((?:broker|fakes|sim|tools|tests|scenarios)/[\w/-]+\.\w+)`", page.read_text()
    )
    assert [path for path in paths if not (ROOT / path).exists()] == []
