"""Gets Pinot, then runs this folder's tests where there is no network but loopback.

The arguments are pytest's.
"""

import sys
from pathlib import Path

from conformance.pinot.namespace import run_in_namespace

HERE = Path(__file__).parent
# Most of a test's time is spent waiting for Pinot's timers, so there are more of these than cores.
WORKERS = 4


def main() -> None:
    pytest = [sys.executable, "-m", "pytest", "--quiet", "--tb=short", "-rs", str(HERE)]
    run_in_namespace(*pytest, f"--numprocesses={WORKERS}", "--dist=loadfile", *sys.argv[1:])


if __name__ == "__main__":
    main()
