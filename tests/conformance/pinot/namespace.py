"""Gets Pinot, and runs a command where there is no network but loopback."""

import os
import socket
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

from support.maven import class_path_of
from support.programs import ROOT

HERE = Path(__file__).parent
OUR_CLASSES = ROOT / "build/conformance"
NO_PINOT = """
Maven could not get org.apache.pinot:pinot-tools:1.5.1, so nothing was compared.
To use a Pinot 1.5.1 that you have, set CUVEE_PINOT to the folder of its unpacked
distribution, or to a class path."""


def pinot_class_path() -> str:
    given = os.environ.get("CUVEE_PINOT")
    if not given:
        try:
            return class_path_of(HERE)
        except subprocess.CalledProcessError:
            sys.exit(NO_PINOT)
        except OSError as error:
            sys.exit(f"{error}{NO_PINOT}")
    entries = [Path(entry).absolute() for entry in given.split(os.pathsep)]
    if len(entries) == 1 and (entries[0] / "lib").is_dir():
        plugins = ("pinot-csv", "pinot-json", "pinot-yammer", "pinot-segment-uploader-default")
        jars = [jar for name in plugins for jar in entries[0].glob(f"plugins/*/{name}/*.jar")]
        entries = [entries[0] / "lib/*", *jars]
    for entry in entries:
        if not (entry.parent if entry.name == "*" else entry).exists():
            sys.exit(f"CUVEE_PINOT names {entry}, which does not exist.")
    return os.pathsep.join(map(str, entries))


def with_our_classes(class_path: str) -> str:
    javac = ["javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-d", str(OUR_CLASSES)]
    sources = [str(HERE / name) for name in ("Roles.java", "FileStream.java")]
    try:
        subprocess.run([*javac, "-cp", class_path, *sources], check=True)
    except (OSError, subprocess.CalledProcessError):
        sys.exit("javac failed. It takes JDK 17, and Pinot 1.5.1 from Maven or in CUVEE_PINOT.")
    return f"{OUR_CLASSES}{os.pathsep}{class_path}"


def has_only_loopback() -> bool:
    return [name for _, name in socket.if_nameindex()] == ["lo"]


def run_in_namespace(*command: str) -> NoReturn:
    """In place of this process, with Pinot's class path in CUVEE_PINOT."""
    os.environ["CUVEE_PINOT"] = with_our_classes(pinot_class_path())
    # Pinot listens on every interface. With process ids of its own, nothing outlives the run.
    unshare = ["unshare", "--net", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc"]
    if os.geteuid() != 0:
        unshare.append("--map-root-user")
    prepare = ["sh", "-ec", 'ip link set lo up; hostname localhost; "$@"; exit', "sh"]
    os.execvp("unshare", [*unshare, *prepare, *command])
