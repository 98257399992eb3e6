"""The programs as a user gets them, run from a folder that has nothing of the checkout."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support import programs
from support.programs import PROGRAMS, ROOT, TOTAL, Broker, Federation, run, zookeepers_of

BUILD = PROGRAMS.parent


def succeed(*command, folder=None):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def unpack(package, folder):
    succeed("dpkg-deb", "--extract", package, folder)
    return folder / "usr"


@pytest.fixture
def try_out(tmp_path, monkeypatch):
    def try_prefix(prefix):
        monkeypatch.setattr(programs, "PROGRAMS", prefix / "bin")
        monkeypatch.chdir(tmp_path)
        for name in ("cuvee", "cuvee-broker"):
            assert run("sh", "-c", f"command -v {name}").stdout == f"{prefix}/bin/{name}\n"
            assert "RUNPATH" not in succeed("objdump", "-p", prefix / "bin" / name)

        samples = prefix / "share/cuvee/scenarios"
        files = {file.relative_to(samples) for file in samples.rglob("*")}
        assert {Path("two-coasts.yaml"), Path("steps/oregon.csv")} <= files
        done = run("cuvee", "run", samples / "steps", samples / "sql")
        assert done.returncode == 0, done.stdout + done.stderr
        assert "700" in run("cuvee", "up", "--", "cuvee", "query", TOTAL).stdout
        with Federation() as sample, Broker.federating(tmp_path, zookeepers_of(sample)) as broker:
            assert broker.ask(TOTAL) == ([[700]], set())

    return try_prefix


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    succeed("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    [file] = folder.glob("cuvee_*.deb")
    return file


def test_cmake_installs_programs_that_work(try_out, tmp_path):
    succeed("cmake", "--install", BUILD, "--prefix", tmp_path / "prefix")
    try_out(tmp_path / "prefix")


def test_the_package_has_programs_that_work(package, try_out, tmp_path):
    try_out(unpack(package, tmp_path / "root"))


def test_the_package_depends_on_each_library_and_on_no_tool(package):
    field = succeed("dpkg-deb", "--field", package, "Depends")
    depends = {entry.split()[0] for entry in field.split(",")}
    headers = succeed("objdump", "-p", PROGRAMS / "cuvee", PROGRAMS / "cuvee-broker")
    libraries = set(re.findall(r"NEEDED +(\S+)", headers))
    owners = succeed("dpkg-query", "--search", *(f"*-linux-gnu/{name}" for name in libraries))
    wanted = set(re.findall(r"^([^:]+):", owners, re.MULTILINE)) | {"tzdata"}
    # A library may ask to be depended on by a name that it provides.
    names = [
        set(succeed("dpkg-query", "-Wf", "${Package} ${Provides}", owner).replace(",", " ").split())
        for owner in wanted
    ]
    assert all(depends & of_one_owner for of_one_owner in names), depends
    assert depends <= set().union(*names)


@pytest.mark.skipif(
    BUILD.name != "release" or not (ROOT / ".git").exists(),
    reason="only the release build of a git checkout leaves the compiler's cache ready for it",
)
def test_a_clone_makes_a_package_that_works(try_out, tmp_path):
    clone = tmp_path / "clone"
    succeed("git", "clone", "--quiet", ROOT.as_uri(), clone)
    made = succeed(clone / "tools/dev", "package", folder=tmp_path)
    prefix = unpack(made.strip(), tmp_path / "root")
    shutil.rmtree(clone)
    assert os.fsencode(clone) not in (prefix / "bin/cuvee").read_bytes()
    try_out(prefix)
