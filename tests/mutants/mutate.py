"""Makes random small changes to the broker, and counts how many of them `cuvee explore` finds."""

import argparse
import contextlib
import os
import random
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from mutants.changes import Change, changes_in
from mutants.rebuild import Rebuilder

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = ("catalog", "engine", "execute", "leaf", "plan", "routing", "scatter")
# A change can make a loop that allocates for ever.
LIMITED = ("prlimit", f"--data={4 << 30}", "--core=0")
SCENARIOS_SECONDS_MAX = 120


class Fate(Enum):
    KILLED = "killed"
    MISSED = "missed"  # A shipped scenario fails, so the change is known to alter behaviour.
    SURVIVED = "survived"  # Only reading can tell whether it alters behaviour.


class Outcome(NamedTuple):
    change: Change
    fate: Fate
    failure: str = ""


def shuffled_changes(folders: list[str], seed: int) -> Iterator[Change]:
    files = sorted(file for it in folders for file in (ROOT / "broker" / it).glob("*.cpp"))
    changes = [change for file in files for change in changes_in(file, file.read_text())]
    random.Random(seed).shuffle(changes)
    return iter(changes)


def passes(program: Path, scenarios: Path) -> bool:
    command: list[str | Path] = [*LIMITED, program, "run", scenarios]
    with contextlib.suppress(subprocess.TimeoutExpired):
        done = subprocess.run(command, capture_output=True, timeout=SCENARIOS_SECONDS_MAX)
        return done.returncode == 0
    return False


def first_failure(program: Path, seconds: int, out: Path) -> Path | None:
    limits = ["--jobs=1", f"--time={seconds}s", "--failures=1"]
    command: list[str | Path] = [*LIMITED, program, "explore", *limits, "--out", out]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as sweep:
        while sweep.poll() is None:
            # A failure is saved before it is shrunk, and shrinking would tell nothing more.
            if any(out.glob("*.yaml")):
                sweep.send_signal(signal.SIGINT)
            with contextlib.suppress(subprocess.TimeoutExpired):
                sweep.wait(0.2)
    return next(out.glob("*.yaml"), None)


def try_next(changes: Iterator[Change], rebuilder: Rebuilder, seconds: int) -> Outcome:
    """Takes changes until one compiles."""
    for change in changes:
        with tempfile.TemporaryDirectory(prefix="cuvee-mutate-") as folder:
            source = change.apply(change.file.read_text())
            program = rebuilder.rebuild(change.file, source, Path(folder))
            if program is None:
                continue
            saved = first_failure(program, seconds, Path(folder) / "failures")
            if saved is None:
                is_seen = not passes(program, ROOT / "scenarios")
                return Outcome(change, Fate.MISSED if is_seen else Fate.SURVIVED)
            if not passes(rebuilder.build / "bin/cuvee", saved):
                sys.exit(f"The sweep fails without any change too, as {saved.stem}.")
            return Outcome(change, Fate.KILLED, saved.stem)
    sys.exit("There are no more changes to make.")


def describe(outcome: Outcome) -> str:
    change = outcome.change
    place = f"{change.file.relative_to(ROOT)}:{change.line}"
    heading = f"{outcome.fate.value:9}{place:52}{change.kind:20}{outcome.failure}".rstrip()
    if outcome.fate is Fate.KILLED:
        return heading
    return f"{heading}\n  - {change.before.strip()}\n  + {change.after.strip()}".rstrip()


def print_table(outcomes: list[Outcome]) -> None:
    print(f"\n{'Folder':10}" + "".join(f"{fate.value:>10}" for fate in Fate))
    for folder in [*sorted({it.change.file.parent.name for it in outcomes}), "all"]:
        fates = Counter(it.fate for it in outcomes if folder in (it.change.file.parent.name, "all"))
        print(f"{folder:10}" + "".join(f"{fates[fate]:10}" for fate in Fate))


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev mutate", description=__doc__)
    parser.add_argument("count", nargs="?", type=int, default=100, metavar="N")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--seconds", type=int, default=60, help="to explore each change for")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--folder", action="append", choices=FOLDERS, help="instead of all")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    print(f"{options.count} changes, with --seed {options.seed}", flush=True)

    changes = shuffled_changes(options.folder or list(FOLDERS), options.seed)
    rebuilder = Rebuilder(options.build)
    outcomes = []
    with ThreadPoolExecutor(options.jobs) as pool:
        for outcome in pool.map(
            lambda _: try_next(changes, rebuilder, options.seconds), range(options.count)
        ):
            print(describe(outcome), flush=True)
            outcomes.append(outcome)
    print_table(outcomes)


if __name__ == "__main__":
    main()
