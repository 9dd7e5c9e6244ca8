"""Runs the mppasim command, and reads the JSON that it writes."""

import html
import json
import os
import shlex
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional, Union

from ._installation import Error, Option, as_arguments, find_command
from ._records import Finding, Launch, Record

File = Union[str, "os.PathLike[str]"]


class Trace:
    """A file from `mppasim trace`. As a notebook's value, it shows the report's page."""

    def __init__(self, path: File) -> None:
        self.path = Path(path).resolve()
        report = json.loads(self._report("--json"))
        self.device = Record(report["device"])
        self.totals = Record(report["totals"])
        self.launches = [Launch(launch) for launch in report["launches"]]
        self.findings = [Finding(finding) for finding in report["findings"]]
        self.advice = [Record(piece) for piece in report["advice"]]
        self.kernels = [Record(kernel) for kernel in report["kernels"]]
        self.lines = [
            Record(kernel=kernel.kernel, **line)
            for kernel in self.kernels
            for line in kernel.pop("lines")
        ]

    def html(self) -> str:
        """The report's page, which needs no other file."""
        return self._report("--html")

    def __repr__(self) -> str:
        return f"mppasim.Trace({str(self.path)!r})"

    def _repr_html_(self) -> str:
        page = html.escape(self.html())
        return f'<iframe srcdoc="{page}" style="width:100%;height:720px;border:0"></iframe>'

    def _report(self, option: str) -> str:
        done = subprocess.run(
            [find_command(), "report", option, "-", self.path],
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode != 0:
            raise Error(done.stderr.strip())
        return done.stdout


@dataclass(frozen=True)
class Run:
    """A program's run. Its `stderr` ends with mppasim's summary."""

    returncode: int
    totals: Record
    findings: list[Finding]
    launches: list[Launch] = field(repr=False)
    device: Record = field(repr=False)
    stdout: str = field(repr=False)
    stderr: str = field(repr=False)
    trace: Optional[Trace] = None


def run(
    command: Union[str, Sequence[File]],
    *,
    check: bool = False,
    trace: Optional[File] = None,
    cwd: Optional[File] = None,
    env: Optional[Mapping[str, str]] = None,
    **options: Option,
) -> Run:
    """Runs a program as `mppasim run` does, or as `check` does, or as `trace` does into a file.

    The options are the command's, as in `run("./fir", device="coolidge", set={"clock_mhz": 600})`.
    No shell reads the command. A program that fails is no error here: see `returncode`.
    """
    if check and trace is not None:
        raise Error("a run is either checked or traced")
    if "json" in options:
        raise Error("the result holds all that the option json would write")
    words = shlex.split(command) if isinstance(command, str) else command
    mode = ["check"] if check else ["run"] if trace is None else ["trace", "-o", os.fspath(trace)]
    with tempfile.TemporaryDirectory(prefix="mppasim-") as folder:
        file = Path(folder, "run.json")
        done = subprocess.run(
            [find_command(), *mode, *as_arguments({**options, "json": file}), "--", *words],
            cwd=cwd,
            env=env,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if not file.exists():
            raise Error(done.stderr.strip())
        results = json.loads(file.read_bytes())
    return Run(
        returncode=done.returncode,
        totals=Record(results["totals"]),
        findings=[Finding(finding) for finding in results["findings"]],
        launches=[Launch(launch) for launch in results["launches"]],
        device=Record(results["device"]),
        stdout=done.stdout,
        stderr=done.stderr,
        trace=Trace(Path(cwd or "", trace)) if trace is not None and results["launches"] else None,
    )
