"""Runs the examples of docs/testing.md and docs/up.md."""

import sys
from pathlib import Path

import pytest

from support.manual import UP, blocks
from support.programs import run


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """A folder with the page's files, each named by its first line."""
    monkeypatch.chdir(tmp_path)
    for text in blocks("yaml") + blocks("python"):
        Path(text.splitlines()[0].removeprefix("# ")).write_text(text)


@pytest.mark.parametrize("transcript", blocks("console"), ids=len)
def test_a_transcript_shows_what_its_command_prints(transcript):
    command, output = transcript.removeprefix("$ ").split("\n", 1)
    done = run("sh", "-c", command)
    assert (done.returncode, done.stdout, done.stderr) == (0, output, "")


@pytest.mark.parametrize("script", blocks("sh", UP), ids=len)
def test_a_script_succeeds_on_the_sample(script):
    done = run("cuvee", "up", "--", "sh", "-ec", script)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("workers", ["0", "2"])
def test_the_fixture_serves_one_worker_or_several(workers):
    done = run(sys.executable, "-m", "pytest", "-n", workers)
    assert "2 passed" in done.stdout, done.stdout + done.stderr
