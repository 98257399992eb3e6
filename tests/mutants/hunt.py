"""Has explore find each planted bug: hunt.py BUILD_FOLDER [NAME...]."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SECONDS_MAX = 60
STEPS_MAX = 12


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, check=False)


def hunt(build: Path, name: str, out: Path) -> tuple[bool, str]:
    mutant = build / "mutants" / f"mutant_{name}"
    limits = ["--jobs=1", f"--time={SECONDS_MAX}s", "--failures=1"]
    totals = json.loads(run(mutant, "explore", *limits, "--json", "--out", out).stdout)
    if totals["failures"] == 0:
        return False, f"not found in {totals['runs']} runs"
    [saved] = out.glob("*.yaml")
    text = saved.read_text()
    invariant = text[2 : text.index(":")]
    steps = len(re.findall(r"^  - ", text.partition("\nsteps:")[2], re.MULTILINE))
    size = "1 step" if steps == 1 else f"{steps} steps"
    found = f"{invariant}, in run {totals['runs']}; {size} after {totals['wall_seconds']:.1f}s"

    again = run(mutant, "run", saved)
    if again.returncode != 1 or invariant not in again.stdout:
        return False, f"{found}, but the saved file does not fail in that way"
    if run(build / "bin/cuvee", "run", saved).returncode != 0:
        return False, f"{found}, but the saved file fails without the bug too"
    return steps <= STEPS_MAX, found


def main(build: Path, names: list[str]) -> int:
    names = names or sorted(patch.stem for patch in Path(__file__).parent.glob("*.patch"))
    passed = 0
    for name in names:
        with tempfile.TemporaryDirectory() as out:
            is_caught, story = hunt(build, name, Path(out))
        passed += is_caught
        print(f"{'ok  ' if is_caught else 'FAIL'}  {name:34}{story}", flush=True)
    print(f"{passed} passed, {len(names) - passed} failed")
    return 0 if passed == len(names) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
