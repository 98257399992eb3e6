import json
import signal
import subprocess
from pathlib import Path
from typing import Any

import pytest

from support.programs import ROOT, environment, run


def explore(tmp_path: Path, *words: str | Path) -> Any:
    done = run("cuvee", "explore", "--json", "--out", tmp_path / "out", *words)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_shards_add_up_to_the_whole_sweep_whether_counted_from_0_or_1(tmp_path: Path) -> None:
    whole = explore(tmp_path, "--runs=30", "--seed=5")
    assert (whole["runs"], whole["failures"]) == (30, 0)
    assert whole["simulated_seconds"] > whole["wall_seconds"] > 0
    for indexes in ([0, 1, 2], [1, 2, 3]):
        parts = [explore(tmp_path, "--runs=30", "--seed=5", f"--shard={i}/3") for i in indexes]
        assert [part["runs"] for part in parts] == [10, 10, 10]
        assert sum(part["queries"] for part in parts) == whole["queries"] > 0
    assert not (tmp_path / "out").exists()


def test_a_sweep_of_a_users_federation_ends_when_its_time_is_up(tmp_path: Path) -> None:
    totals = explore(tmp_path, ROOT / "scenarios/steps/query.yaml", "--time=2s")
    assert totals["wall_seconds"] >= 2
    assert totals["queries"] > totals["runs"] > 0


def test_a_sweep_finds_pinots_silently_short_answers_which_our_broker_flags(tmp_path: Path) -> None:
    regions = ROOT / "scenarios/pinot/two-regions.yaml"
    done = run("cuvee", "explore", regions, "--runs=60", "--failures=3", "--out", tmp_path)
    assert done.returncode == 1, done.stderr
    found = list(tmp_path.glob("complete-or-flagged-*.yaml"))
    assert found, done.stdout
    for file in found:
        assert run("cuvee", "run", file).returncode == 1
        file.write_text(file.read_text().replace("broker: pinot\n", ""))
        assert run("cuvee", "run", file).returncode == 0


def test_ctrl_c_still_prints_the_totals(tmp_path: Path) -> None:
    with subprocess.Popen(
        ["cuvee", "explore", "--time=10m", "--jobs=1", "--json"],
        cwd=tmp_path,
        env=environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as sweep:
        assert sweep.stderr
        progress = sweep.stderr.readline()
        sweep.send_signal(signal.SIGINT)
        totals = json.loads(sweep.communicate(timeout=30)[0])
    assert "simulated hours" in progress
    assert sweep.returncode == 130
    assert totals["runs"] > 0


@pytest.mark.parametrize(
    ("word", "complaint"),
    [("--shard=4/3", "--shard takes I/N"), ("--time=soon", "--time:"), ("gone.yaml", "gone.yaml")],
)
def test_a_bad_call_exits_2(word: str, complaint: str) -> None:
    done = run("cuvee", "explore", word)
    assert done.returncode == 2
    assert complaint in done.stderr
