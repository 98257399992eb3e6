"""Builds cuvee with one source file replaced, without touching the sources or the build folder."""

import shlex
import shutil
import subprocess
from pathlib import Path


class Rebuilder:
    def __init__(self, build: Path) -> None:
        self.build = build
        listed = subprocess.run(
            ["ninja", "-t", "commands", "cuvee"], cwd=build, capture_output=True, check=True
        )
        commands = [shlex.split(line) for line in listed.stdout.decode().splitlines()]
        self.link = [word for word in commands[-1] if word not in (":", "&&")]
        # The presets compile a folder in batches, each a file that includes some sources.
        self.batches = [(Path(it[-1]).read_text(), it) for it in commands if it[-2] == "-c"]

    def rebuild(self, file: Path, source: str, folder: Path) -> Path | None:
        """Gives the program, or None if the source does not compile."""
        batch, compile_batch = next(it for it in self.batches if f'"{file}"' in it[0])
        (folder / file.name).write_text(source)
        (folder / "batch.cpp").write_text(batch.replace(str(file), str(folder / file.name)))
        original = Path(compile_batch[compile_batch.index("-o") + 1])
        changed = folder / original.name
        flags = compile_batch[: compile_batch.index("-MD")]
        # Optimising one batch takes longer than finding most bugs in it.
        if not self._run(*flags, "-O0", "-w", "-o", changed, "-c", folder / "batch.cpp"):
            return None

        # An object of broker/plan lies in broker/CMakeFiles/broker_plan.dir/Unity.
        library = f"{original.parts[0]}/lib{Path(original.parts[2]).stem}.a"
        copy = shutil.copy(self.build / library, folder)
        subprocess.run(["ar", "r", copy, changed], check=True)
        swaps = {library: copy, "bin/cuvee": folder / "cuvee"}
        return folder / "cuvee" if self._run(*(swaps.get(it, it) for it in self.link)) else None

    def _run(self, *command: str | Path) -> bool:
        done = subprocess.run(command, cwd=self.build, capture_output=True, check=False)
        return done.returncode == 0
