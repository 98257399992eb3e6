"""Gets Pinot, then runs this folder's tests where there is no network but loopback.

The arguments are pytest's.
"""

import os
import subprocess
import sys
from pathlib import Path

from conformance.pinot.namespace import run_in_namespace
from support.maven import class_path_of

HERE = Path(__file__).parent
# Most of a test's time is spent waiting for Pinot's timers, so there are more of these than cores.
WORKERS = 4


def main() -> None:
    if not os.environ.get("CUVEE_JDBC_CLASSPATH"):
        try:
            os.environ["CUVEE_JDBC_CLASSPATH"] = class_path_of(HERE.parent / "jdbc")
        except (OSError, subprocess.CalledProcessError):
            sys.exit("Maven could not get Pinot's Java client. Set CUVEE_JDBC_CLASSPATH to it.")
    pytest = [sys.executable, "-m", "pytest", "--quiet", "--tb=short", "-rs", str(HERE)]
    run_in_namespace(*pytest, f"--numprocesses={WORKERS}", "--dist=loadfile", *sys.argv[1:])


if __name__ == "__main__":
    main()
