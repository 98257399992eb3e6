"""Input past a stated limit is refused by name, in little memory and time."""

import gzip
import os
import resource
import subprocess
from pathlib import Path

import pytest

from support.programs import environment, http

SECONDS_MAX = 20
MEGABYTES_MAX = 400
TABLE = "clusters: {a: {tables: {t: {columns: {c: STRING}, file: rows}}}}"
LAUGHS = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
COLUMNS = ", ".join(f"c{n}: INT" for n in range(10_001))


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def refusal() -> str:
    with subprocess.Popen(
        ["cuvee", "run", "0.yaml"], env=environment(), stdout=subprocess.PIPE, text=True
    ) as process:
        resource.prlimit(process.pid, resource.RLIMIT_CPU, (SECONDS_MAX, SECONDS_MAX))
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) == 2, output
    assert usage.ru_maxrss < MEGABYTES_MAX * 1024
    return output


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x: " + "[" * 8_000_000, "nested over 100 deep"),
        ("- " * 4_000_000, "nested over 100 deep"),
        (LAUGHS, "aliases expand to over 64 MB"),
        (TABLE.replace("c: STRING", COLUMNS), "at most 10000 columns"),
    ],
    ids=["brackets", "dashes", "aliases", "columns"],
)
def test_a_scenario(text, message):
    Path("0.yaml").write_text(text)
    assert message in refusal()


def test_includes():
    for number in range(18):
        Path(f"{number}.yaml").write_text(f"include: {number + 1}.yaml")
    assert "includes are nested over 16 deep" in refusal()


@pytest.mark.parametrize(("name", "megabytes"), [("0.yaml", 32), ("rows", 1024)])
def test_the_size_of_a_file(name, megabytes):
    Path("0.yaml").write_text(TABLE)
    with open(name, "wb") as sparse:
        sparse.truncate((megabytes << 20) + 1)
    assert f"larger than {megabytes} MB" in refusal()


def test_what_gzip_unpacks_to():
    Path("0.yaml").write_text(TABLE)
    Path("rows").write_bytes(gzip.compress(b"c\n" * (1 << 23)) * 640)
    assert "unpacks to more than 1024 MB" in refusal()


@pytest.mark.parametrize("path", ["/query/sql", "/query"])
@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT 1" + " " * (4 << 20), "4194304 bytes"),
        ("SELECT " + "(" * 600_000, "500000 tokens"),
        ("SELECT " + "(" * 100_000, "100"),
        ("SELECT " + "1 + " * 100_000 + "1", "100 deep"),
        ("SELECT * FROM (" * 10_000, "100"),
        ("SELECT " + "1, " * 2_000 + "1", "2000 items"),
        ("SELECT 1 FROM " + "t, " * 64 + "t", "64 tables"),
    ],
    ids=["bytes", "tokens", "brackets", "chain", "subqueries", "list", "tables"],
)
def test_sql(running_sample, path, sql, message):
    reply = http.post(running_sample["BROKER_URL"] + path, json={"sql": sql}, timeout=SECONDS_MAX)
    [error] = reply.json()["exceptions"]
    assert error["errorCode"] == 150
    assert message in error["message"]
