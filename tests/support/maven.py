"""Asks Maven for jars."""

import subprocess
import tempfile
from pathlib import Path


def class_path_of(project: Path) -> str:
    """Of the pom.xml in that folder. Raises CalledProcessError after Maven has said why."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "class-path"
        goal = ["dependency:build-classpath", f"-Dmdep.outputFile={file}"]
        subprocess.run(["mvn", "--batch-mode", "--quiet", *goal], cwd=project, check=True)
        return file.read_text()
