"""Runs the examples of two guides as they stand there.

A block of code whose first line is a comment with a file's name is that file. In a block of the
kind `console`, lines after `$` and `(gdb)` are typed, and the others must be among what is printed,
in their order. `...` stands for anything.
"""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

GUIDES = Path(__file__).parents[3] / "docs/guide"


def blocks_of(guide):
    return re.findall(r"^```(\w+)\n(.*?)^```", (GUIDES / guide).read_text(), re.S | re.M)


def write_files(guide):
    for _, text in blocks_of(guide):
        if name := re.match(r"(?://|#) (\w+\.\w+)\n", text):
            Path(name[1]).write_text(text)


@pytest.mark.parametrize("guide, sessions", [("testing.md", 3), ("debug.md", 1)])
def test_sessions_go_as_shown(guide, sessions, shell):
    write_files(guide)
    shown = [text.splitlines() for kind, text in blocks_of(guide) if kind == "console"]
    assert len(shown) == sessions
    for lines in shown:
        printed = shell(
            " && ".join(line[2:] for line in lines if line.startswith("$ ")),
            "".join(line[6:] + "\n" for line in lines if line.startswith("(gdb) ")),
        )
        rest = printed
        for line in lines:
            if not line.startswith(("$ ", "(gdb) ")):
                found = re.search(".*".join(map(re.escape, line.split("..."))), rest)
                assert found, f"{line!r} is missing from:\n{printed}"
                rest = rest[found.end():]


def test_the_launch_configuration_stops_in_the_work_item():
    """An editor speaks gdb's machine interface."""
    write_files("debug.md")
    text = dict(blocks_of("debug.md"))["json"].replace("${env:MPPASIM}", os.environ["MPPASIM"])
    launch = json.loads(text)["configurations"][0]
    gdb = subprocess.Popen(
        ["gdb", "--interpreter=mi", "-nx", "--args", "python3", *launch["args"]],
        env={**os.environ, **{each["name"]: each["value"] for each in launch["environment"]}},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        errors="replace",  # gdb 18 escapes only some bytes of a character.
    )

    def ask(command, answer):
        print(command, file=gdb.stdin, flush=True)
        return next(line for line in gdb.stdout if line.startswith((answer, "^error")))

    with gdb:
        ask(launch["setupCommands"][0]["text"], "^done")
        ask(f'-break-insert -f "\\"{Path("rows.cl").resolve()}\\":8"', "^done")
        assert 'line="4"' in ask("-exec-run", "*stopped")
        assert 'line="8"' in ask("-exec-continue", "*stopped")
        assert 'value="501"' in ask("-data-evaluate-expression sum", "^done")
        ask("-gdb-exit", "^exit")
