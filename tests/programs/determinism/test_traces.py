"""CUVEE_OTHER_BIN names the programs of another build, such as build/debug/bin, to compare with."""

import os
from pathlib import Path

import pytest

from support.programs import PROGRAMS, ROOT, run

OTHER = Path(os.environ.get("CUVEE_OTHER_BIN", PROGRAMS)).absolute()
TOPICS = sorted(path for path in (ROOT / "scenarios").iterdir() if path.is_dir())


def trace(programs, scenarios, seed, path):
    done = run(programs / "cuvee", "run", scenarios, f"--seed={seed}", "--trace", path)
    assert done.returncode == 0, done.stdout + done.stderr
    return path.read_bytes()


@pytest.mark.parametrize("topic", TOPICS, ids=lambda path: path.name)
def test_one_seed_gives_the_same_trace_in_another_process(topic, tmp_path):
    first = trace(PROGRAMS, topic, 11, tmp_path / "first.jsonl")
    is_same = first == trace(OTHER, topic, 11, tmp_path / "second.jsonl")
    assert b'"event":"net.send"' in first
    assert is_same, f"compare the traces in {tmp_path}"


def test_another_seed_gives_another_trace(tmp_path):
    file = ROOT / "scenarios/faults/partition.yaml"
    assert trace(PROGRAMS, file, 1, tmp_path / "a") != trace(PROGRAMS, file, 2, tmp_path / "b")
