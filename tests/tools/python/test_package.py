"""The Python package and its plugin, beyond what their guide shows."""

import html
import json
import os
import re
import shutil
from pathlib import Path

import pytest

import mppasim

LAUNCH = """
import json, os, mppasim, numpy as np, pyopencl as cl, pytest

def launch(body):
    context = cl.create_some_context(False)
    queue = cl.CommandQueue(context)
    program = cl.Program(context, "kernel void k(global int* p) {" + body + "}").build()
    buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(16, np.int32))
    event = program.k(queue, (16,), (16,), buffer)
    event.wait()
    return event

OWN, RACE, OVERRUN = "p[get_global_id(0)] = 1;", "*p = get_global_id(0);", "p[16] = 1;"
"""


def test_an_events_counts_are_those_of_the_json_file():
    run = mppasim.run(["python3", "-c", LAUNCH + "print(json.dumps(mppasim.counts(launch(OWN))))"])
    assert json.loads(run.stdout) == {**run.launches[0], "launches": 1}
    assert run.launches[0].write_backs == 16


def test_run_passes_options_and_gives_findings():
    run = mppasim.run(
        ["python3", "-c", LAUNCH + "launch(RACE)"], check=True, as_gpu=True, set={"clock_mhz": 500}
    )
    assert (run.returncode, run.device.clock_mhz, run.device.max_work_group_size) == (1, 500, 1024)
    assert "data-race" in [finding.kind for finding in run.findings]
    assert mppasim.run("echo '$HOME; a'").stdout == "$HOME; a\n"


def test_mistakes_raise_with_the_cause():
    for attempt, cause in [
        (lambda: mppasim.run("true", device="coolige"), "coolige"),
        (lambda: mppasim.run("no-such-program"), "no-such-program"),
        (lambda: mppasim.use(set={"page_size": 3}), "page_size"),
        (lambda: mppasim.Trace("missing.db"), "missing.db"),
    ]:
        with pytest.raises(mppasim.Error, match=cause):
            attempt()


def test_a_trace_shows_its_page():
    trace = mppasim.run("fir --kernel tuned", trace="a b.db").trace
    assert sum(line.page_faults for line in trace.lines) == trace.kernels[0].page_faults
    assert html.unescape(trace._repr_html_().split('"')[1]) == trace.html()


def test_settings_cannot_change_in_silence(shell):
    Path("late.py").write_text(LAUNCH + """
mppasim.use(device="coolidge")
launch(OWN)
os.environ["MPPASIM_DEVICE"] = "keystone2"
print(launch(OWN).command_queue.device.name, launch(OWN).command_queue.device.name)
mppasim.use()""")
    printed = shell("python3 late.py")
    assert printed.count("MPPASIM_DEVICE has changed to 'keystone2', which is ignored") == 1
    assert "coolidge coolidge" in printed
    assert "OpenCL is in use already" in printed


SUITE = LAUNCH + """
def test_clean(): launch(OWN)
def test_race(): launch(RACE)
def test_overrun(): launch(OVERRUN)
def test_same_overrun(): launch(OVERRUN)
@pytest.mark.mppasim_expects("out-of-bounds")
def test_expected(): launch(OVERRUN)
@pytest.mark.mppasim_budget(page_faults=31)
def test_budget(): launch(OWN), launch(OWN)
@pytest.mark.mppasim_budget(faults=1)
def test_typo(): launch(OWN)
"""


@pytest.mark.parametrize(
    "command, failing",
    [
        ("python3 -m pytest --mppasim", "overrun same_overrun budget typo"),
        ("python3 -m pytest --mppasim-check", "race overrun same_overrun"),
        ("mppasim run -- python3 -m pytest", "overrun same_overrun budget typo"),
    ],
)
def test_the_plugin_fails_the_tests_at_fault(shell, command, failing):
    Path("test_suite.py").write_text(SUITE)
    printed = shell(command + " -rf")
    assert re.findall(r"FAILED .*::test_(\w+)", printed) == failing.split(), printed
    assert ("page_faults is 32, over the budget of 31" in printed) == ("budget" in failing)


def test_the_wheel_and_the_installation_work_elsewhere(shell, monkeypatch):
    shutil.copytree(Path(__file__).parents[3] / "tools/python", "source")
    shell("python3 -m build --wheel --no-isolation --outdir . source")
    version = shell("mppasim --version").split()[1]
    shutil.unpack_archive(f"mppasim-{version}-py3-none-any.whl", "site", "zip")
    assert Path("site/mppasim/py.typed").exists()
    shell('cmake --install "$MPPASIM" --prefix prefix --component Unspecified')

    Path("test_one.py").write_text(LAUNCH + "def test(): print(mppasim.counts(launch(OWN)).kernel)")
    path = os.environ["PATH"].split(os.pathsep)[1:]  # Without the build's.
    for packages, more in [("prefix/lib/python3/dist-packages", []), ("site", ["prefix/bin"])]:
        monkeypatch.setenv("PYTHONPATH", packages)
        monkeypatch.setenv("PATH", os.pathsep.join(more + path))
        assert "1 passed" in shell("python3 -m pytest --mppasim test_one.py")
