"""`mppasim debug`, beyond what its guide shows."""

import re
from pathlib import Path

import pytest

HOST = """
import sys, numpy as np, pyopencl as cl
context = cl.create_some_context(False)
queue = cl.CommandQueue(context)
kernel = cl.Program(context, open("k.cl").read()).build("-cl-std=CL2.0").k
size, group, launches = map(int, sys.argv[1:])
values = np.zeros(size, np.int32)
buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
for launch in range(launches):
    kernel(queue, (size,), (group,), buffer, np.int32(launch))
cl.enqueue_copy(queue, values, buffer)
print("sum", values.sum())
"""

COUNT = """int twice(int x) {
  return 2 * x;
}
kernel void k(global int* p, int launch) {
  int i = get_global_id(0);
  int own[2] = {i, twice(i)};
  barrier(CLK_LOCAL_MEM_FENCE);
  p[i] += own[1] + sub_group_reduce_add(0);
}"""


@pytest.fixture
def debug(shell):
    def session(source, options, launch, *commands):
        Path("k.cl").write_text(source)
        Path("host.py").write_text(HOST)
        typed = "".join(command + "\n" for command in commands)
        return shell(f"mppasim debug --kernel k {options} -- python3 host.py {launch}", typed)

    return session


@pytest.mark.parametrize(
    "options, group",
    [("", 16), ("--as-gpu", 48), ("--device coolidge --set dispatch.group_on=pe", 4)],
)
def test_each_work_item_runs_once_and_only_one_stops(debug, options, group):
    printed = debug(COUNT, f"--item 995 {options}", f"1000 {group} 1", "break twice", "c", "c")
    assert re.findall(r"twice \(x=(\d+)\)", printed) == ["995"]
    assert f"sum {999 * 1000}" in printed


def test_a_later_launch_is_reached_by_continuing(debug):
    assert "$1 = 9" in debug(COUNT, "--item 3 --ex 'continue 9'", "32 16 12", "print launch")


def test_a_large_group_runs_in_parts(debug):
    printed = debug(
        COUNT, "--item 20 --as-gpu", "48 48 1", "advance 7", "items own", "item 3", "item 40", "p i"
    )
    assert re.search(r"3 +line 7, at a barrier +\{3, 6\}", printed)
    assert re.search(r"\* 20 +line 7 +\{20, 40\}", printed)
    assert re.search(r"40 +not started", printed)
    assert re.findall(r"\[In work-item (\d+)", printed) == ["20", "3", "40"]
    assert "$1 = 40" in printed
    assert "SIGTRAP" not in printed


def test_groups_may_wait_for_each_other(debug):
    source = """kernel void k(volatile global int* p, int launch) {
      int i = get_global_id(0);
      while (i == 0 && p[63] == 0) {}
      p[i] = 1;
    }"""
    printed = debug(source, "--item 0", "64 16 1", "advance 4", "print p[63]", "continue")
    assert "$1 = 1" in printed
    assert "sum 64" in printed


def test_mistakes_are_named(debug):
    printed = debug(COUNT, "--item 99", "32 16 1", "items")
    assert "lacks that work-item: its size is 32" in printed
    assert "ended before that work-item" in printed
    assert "not in the work-group" in printed
    assert "has work-items 0 to 15" in debug(COUNT, "", "32 16 1", "item 16")
    assert "--item" in debug(COUNT, "--item 1,x", "32 16 1")
