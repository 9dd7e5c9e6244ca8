"""Each test runs in a folder of its own, with the build's programs and this Python on PATH."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    place = tmp_path / "a folder"
    place.mkdir()
    monkeypatch.chdir(place)
    for programs in (Path(sys.executable).parent, Path(os.environ["MPPASIM"], "bin")):
        monkeypatch.setenv("PATH", str(programs), prepend=os.pathsep)
    monkeypatch.setenv("PYOPENCL_NO_CACHE", "1")
    return place


@pytest.fixture
def shell():
    """Gives all that a command prints."""

    def run(command, typed=""):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(command, shell=True, input=typed, text=True, **streams).stdout

    return run
