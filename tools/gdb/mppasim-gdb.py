"""gdb's side of `mppasim debug`: the commands `item`, `items` and `pages`.

The runtime keeps breakpoints and steps on the work-item in focus by itself. This script only reads
and writes the struct `DebuggedGroup` of device_sim/exec/group_debugger.h.
"""

import contextlib
import json
import re
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple, Optional

import gdb

WORD = struct.calcsize("Q")
RUNNING, FOCUS, MUST_STOP = 2, 3, 4  # Words of DebuggedGroup.
# As in Wave::Status, which ends with one more: paused at a line.
STATES = ["running", "in a waiting loop", "waiting for its sub-group", "at a barrier", "ended"]
ENDED = STATES.index("ended")


def read(layout: str, address: int) -> tuple[int, ...]:
    memory = gdb.selected_inferior().read_memory(address, struct.calcsize(layout))
    return struct.unpack(layout, memory)


def write_word(address: int, value: int) -> None:
    gdb.selected_inferior().write_memory(address, struct.pack("Q", value))


def spell(numbers: list[int]) -> str:
    return ",".join(map(str, numbers))


class WorkItem(NamedTuple):
    global_id: list[int]
    local_id: list[int]
    state: int
    line: int
    variables: int
    pages: int

    def place(self) -> str:
        if self.line == 0:
            return "not started"
        if self.state == ENDED:
            return "ended"
        return f"line {self.line}" + (f", {STATES[self.state]}" if 0 < self.state < ENDED else "")


class Group:
    """The debugged work-group, as it is at this stop."""

    def __init__(self) -> None:
        try:
            with gdb.with_parameter("language", "c"):
                self.address = int(gdb.parse_and_eval("*(unsigned long*)&mppasim_debugged_group"))
            text, self.table, self.running, self.focus = read("4Q", self.address)
        except gdb.error:
            text = 0
        if text == 0 or gdb.selected_thread() is None:
            raise gdb.GdbError("The program is not in the work-group that is being debugged.")
        characters = gdb.Value(text).cast(gdb.lookup_type("char").pointer())
        self.facts: dict[str, Any] = json.loads(characters.string("utf-8"))

    def __len__(self) -> int:
        return len(self.facts["items"])

    def __getitem__(self, index: int) -> WorkItem:
        ids = self.facts["items"][index]
        status, line, variables, pages = read("4Q", self.table + 4 * WORD * index)
        (state,) = read("B", status)
        return WorkItem(ids["global_id"], ids["local_id"], state, line, variables, pages)

    def set(self, word: int, value: int) -> None:
        write_word(self.address + WORD * word, value)

    def index_of(self, text: str) -> int:
        if not re.fullmatch(r"\(?\d+([ ,]+\d+){0,2}\)?", text):
            raise gdb.GdbError("Give a global id, such as 3 or 3,12.")
        ids = [item["global_id"] for item in self.facts["items"]]
        wanted = [int(number) for number in re.findall(r"\d+", text)]
        for index, known in enumerate(ids):
            if (known + [0, 0])[:3] == (wanted + [0, 0])[:3]:
                return index
        raise gdb.GdbError(
            f"This group has work-items {spell(ids[0])} to {spell(ids[-1])}. "
            "For one of another group, start mppasim debug again."
        )

    def describe(self, index: int) -> str:
        item = self[index]
        return (
            f"work-item {spell(item.global_id)}: local id {spell(item.local_id)} "
            f"in group {spell(self.facts['group_id'])}"
        )

    @contextlib.contextmanager
    def variables_of(self, index: int) -> Iterator[None]:
        """The running work-item finds its variables through the first word of their record."""
        own = self[self.running].variables
        write_word(own, self[index].variables)
        try:
            yield
        finally:
            write_word(own, own)


def run_to(place: str) -> bool:
    """Goes on without a word. Gives False if something else has stopped the program."""
    stop = gdb.Breakpoint(place, internal=True)
    stop.silent = True
    try:
        gdb.execute("continue")
        return bool(stop.hit_count)
    finally:
        stop.delete()


class Item(gdb.Command):
    """Show the current work-item's ids, or go to another of its group.

    Usage: item [X[,Y[,Z]]]
    Breakpoints and steps then stay on that one. If it is waiting for others, they run on until it
    comes to its next line."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.dont_repeat()
        group = Group()
        index = group.index_of(argument.strip()) if argument.strip() else group.running
        if index == group.running:
            print(f"In {group.describe(index)}")
            return
        if group[index].place() == "ended":
            raise gdb.GdbError("That work-item has ended. `items EXPRESSION` shows its variables.")
        group.set(FOCUS, index)
        group.set(MUST_STOP, 1)
        if run_to("mppasim_arrive"):
            caller = gdb.newest_frame().older()
            if caller is not None and run_to(f"*{caller.pc()}"):
                gdb.execute("frame")


class Items(gdb.Command):
    """List the group's work-items, with the value that an expression has in each.

    Usage: items [EXPRESSION]
    Its names are those of the selected frame. A variable that a work-item hasn't set yet is 0."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.dont_repeat()
        group = Group()
        if argument:
            gdb.parse_and_eval(argument)  # A mistake in it is told once.
        rows = []
        for index in range(len(group)):
            item = group[index]
            value = ""
            if argument and item.line != 0:
                with group.variables_of(index):
                    try:
                        value = str(gdb.parse_and_eval(argument))
                    except gdb.error as error:
                        value = f"<{error}>"
            mark = "*" if index == group.running else " "
            rows.append((f"{mark} {spell(item.global_id)}", item.place(), value))
        widths = [max(len(row[column]) for row in rows) for column in (0, 1)]
        for name, place, value in rows:
            print(f"{name:{widths[0]}}  {place:{widths[1]}}  {value}".rstrip())


class Pages(gdb.Command):
    """List the pages or lines that the current work-item's PE holds, the newest of a set first.

    They are those that this group has used: its PEs started with none."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.dont_repeat()
        group = Group()
        item = group[group.running]
        size, capacity = group.facts["page_size"], group.facts["pages_per_pe"]
        frames = [read("IHH", item.pages + WORD * index) for index in range(capacity)]
        held = [frame for frame in frames if frame[0] != 0]
        print(f"Its PE holds {len(held)} of {capacity}, of {size} bytes each.")
        for page, is_dirty, is_arriving in held:
            parts = []
            for region in group.facts["regions"]:
                first = max(page * size - region["start"], 0)
                end = min((page + 1) * size - region["start"], region["size"])
                if first < end:
                    parts.append(f"bytes {first} to {end - 1} of {region['name']}")
            state = ", dirty" if is_dirty else ", prefetched" if is_arriving else ""
            print(f"  {' and '.join(parts) or 'beyond the buffers'}{state}")


class Id(gdb.Function):
    """$get_global_id(D), $get_local_id(D) and $get_group_id(D): as in the kernel."""

    def __init__(self, kind: str) -> None:
        super().__init__(f"get_{kind}")
        self.kind = kind

    def invoke(self, *arguments: gdb.Value) -> int:
        group = Group()
        ids = {**group.facts, **group.facts["items"][group.running]}[self.kind]
        dimension = int(arguments[0]) if arguments else 0
        return int(ids[dimension]) if dimension < len(ids) else 0


class Session:
    """Says which work-item a stop is in, if that has changed."""

    def __init__(self) -> None:
        self.latest: Optional[str] = None
        self.has_arrived = False
        gdb.events.stop.connect(self.on_stop)
        gdb.events.exited.connect(self.on_exit)

    def on_stop(self, _event: object) -> None:
        try:
            group = Group()
        except gdb.GdbError:
            return
        self.has_arrived = True
        # A watchpoint stops in whichever work-item made the access, and steps must follow it.
        if group.focus != group.running:
            group.set(FOCUS, group.running)
            group.set(MUST_STOP, 0)
        if self.latest != (now := group.describe(group.running)):
            self.latest = now
            print(f"[In {now}]")

    def on_exit(self, _event: object) -> None:
        if not self.has_arrived:
            print(
                "mppasim: the program ended before that work-item of that kernel ran. "
                "gdb follows only the process that it starts."
            )
        self.latest = None


Item("item", gdb.COMMAND_RUNNING)
Items("items", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)
Pages("pages", gdb.COMMAND_DATA)
for id_kind in ("global_id", "local_id", "group_id"):
    Id(id_kind)
Session()

# The kernel's code is made only as it is launched.
gdb.execute("set breakpoint pending on")
gdb.execute("set print thread-events off")
gdb.execute("break -function mppasim_work_item", to_string=True)
