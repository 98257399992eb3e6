"""Measures cuvee beside its peers, and fails if a ratio falls short of its target.

A row is a file in rows/ with `measure(folder: Path) -> Iterator[Figure]`. It generates its data in
that folder, asserts that every answer is right, and ends what it starts. One that sets
`NEEDS_PINOT = True` runs where there is no network but loopback.
"""

import argparse
import importlib
import sys
import tempfile
import traceback
from pathlib import Path
from types import ModuleType

from bench.figure import line
from conformance.pinot.namespace import has_only_loopback, run_in_namespace

ROWS = sorted(file.stem for file in Path(__file__).parent.glob("rows/*.py"))


def passes(row: ModuleType) -> bool:
    passed = True
    try:
        with tempfile.TemporaryDirectory(prefix="cuvee-bench-") as folder:
            for figure in row.measure(Path(folder)):
                print(figure, flush=True)
                passed &= not figure.falls_short
    except Exception:
        traceback.print_exc()
        print(line(row.__name__, "", "", "", "", "FAILED"), flush=True)
        return False
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/dev bench")
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {', '.join(ROWS)}; else all")
    names = parser.parse_args().rows or ROWS
    if unknown := [name for name in names if name not in ROWS]:
        parser.error(f"there is no row '{unknown[0]}', only {', '.join(ROWS)}")
    rows = [importlib.import_module(f"bench.rows.{name}") for name in names]
    if any(getattr(row, "NEEDS_PINOT", False) for row in rows) and not has_only_loopback():
        run_in_namespace(sys.executable, "-m", "bench", *names)
    print(line("Work", "cuvee", "Peer", "Ratio", "Target"), flush=True)
    verdicts = [passes(row) for row in rows]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
