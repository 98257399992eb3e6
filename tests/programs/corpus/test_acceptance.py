"""The acceptance scenarios, which are not part of the project, pass unchanged."""

from pathlib import Path

import pytest

from support.programs import SHARED, run


@pytest.mark.parametrize(
    "file", sorted(SHARED.glob("acceptance/*.yaml")), ids=lambda file: file.stem
)
def test_it_passes_on_many_seeds(file: Path) -> None:
    done = run("cuvee", "run", file, "--seeds=50")
    assert done.returncode == 0, done.stdout + done.stderr
