"""Talks to a small program that wraps a client in another language."""

import json
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from support.programs import environment


@contextmanager
def probe(*command: str | Path) -> Iterator[Callable[[str], Any]]:
    """Gives a function from a query to the client's `rows`, `codes` and `error`."""
    with subprocess.Popen(
        command, env=environment(), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:

        def send(line: str) -> Any:
            assert process.stdin
            assert process.stdout
            print(line, file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        try:
            yield send
        finally:
            process.kill()
