"""The simulator inside this process, through the extension of <CL/cl_mppasim.h>."""

import atexit
import ctypes
import functools
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from ctypes import byref, c_int, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path
from typing import Protocol, Union

from ._installation import Error, Option, as_arguments, find_command, spelled
from ._records import Counts, Finding, Launch

CL_PLATFORM_NAME = 0x902
CL_PROFILING_INFO_NOT_AVAILABLE = -7
COUNTS_JSON, FINDINGS_MARK, FINDINGS_TEXT, FINDINGS_JSON = 0x4B23, 0x4B24, 0x4B26, 0x4B27

NOT_IN_USE = "start with `mppasim run --`, or call mppasim.use() before anything uses OpenCL"


class Event(Protocol):
    """As PyOpenCL's."""

    @property
    def int_ptr(self) -> int:
        ...


def use(*, check: bool = False, **options: Option) -> None:
    """Makes mppasim the only OpenCL platform of this process, which must not have used OpenCL yet.

    The options are those of `mppasim run` or `check`, as in `use(set={"page_size": "4K"})`.
    """
    if "libmppasim.so" in Path("/proc/self/maps").read_text(errors="replace"):
        raise Error("OpenCL is in use already, and its settings are fixed; restart Python first")
    if "host_clock" in options:
        raise Error("host_clock works only for a process that mppasim starts")
    command = find_command()
    trial = subprocess.run(
        [command, "check" if check else "run", *as_arguments(options), "--", "true"],
        capture_output=True,
        text=True,
    )
    if trial.returncode != 0:
        raise Error(trial.stderr.strip())

    vendors = tempfile.mkdtemp(prefix="mppasim-")
    atexit.register(shutil.rmtree, vendors, ignore_errors=True)
    Path(vendors, "mppasim.icd").write_text(f"{command.parent.parent / 'lib/libmppasim.so'}\n")
    os.environ["OCL_ICD_VENDORS"] = vendors + "/"
    os.environ.pop("OCL_ICD_FILENAMES", None)
    for name, value in spelled({"check": check, **options}):
        os.environ[f"MPPASIM_{name.upper()}"] = "1" if value is True else str(value)


@functools.cache
def loader() -> ctypes.CDLL:
    return ctypes.CDLL("libOpenCL.so.1")


def query(function: Callable[..., int], *arguments: object) -> bytes:
    """Calls one of OpenCL's clGet*Info functions. The answer may grow while kernels run."""
    while True:
        size = c_size_t()
        status = function(*arguments, c_size_t(0), None, byref(size))
        if status == CL_PROFILING_INFO_NOT_AVAILABLE:
            raise Error("the event is not that of a kernel's launch")
        if status != 0:
            raise Error(f"that is not an object of mppasim's; {NOT_IN_USE}")
        value = ctypes.create_string_buffer(size.value)
        if function(*arguments, size, value, byref(size)) == 0:
            return value.raw[: size.value]


def text_of(answer: bytes) -> str:
    return answer.rstrip(b"\0").decode(errors="replace")


@functools.cache
def platform() -> c_void_p:
    handles = (c_void_p * 64)()
    loader().clGetPlatformIDs(len(handles), handles, None)
    for handle in map(c_void_p, filter(None, handles)):
        if text_of(query(loader().clGetPlatformInfo, handle, CL_PLATFORM_NAME)) == "mppasim":
            return handle
    raise Error(f"mppasim is not among this process's OpenCL platforms; {NOT_IN_USE}")


def counts(event: Union[Event, int]) -> Launch:
    """Waits for a launch, and gives its cost. The counts include the kernels that it enqueued."""
    handle = c_void_p(event if isinstance(event, int) else event.int_ptr)
    loader().clWaitForEvents(1, byref(handle))
    return Launch(json.loads(text_of(query(loader().clGetEventInfo, handle, COUNTS_JSON))))


def totals() -> Counts:
    """The sums over all launches of this process that have ended."""
    return Counts(json.loads(text_of(query(loader().clGetPlatformInfo, platform(), COUNTS_JSON))))


def findings_mark() -> int:
    """Stands for this moment, as the `since` of `findings`."""
    answer = query(loader().clGetPlatformInfo, platform(), FINDINGS_MARK)
    return c_uint64.from_buffer_copy(answer).value


def ask_for_findings(since: int, name: int) -> str:
    find = loader().clGetExtensionFunctionAddressForPlatform
    find.restype = c_void_p
    signature = ctypes.CFUNCTYPE(c_int, c_void_p, c_uint64, c_uint, c_size_t, c_void_p, c_void_p)
    function = signature(find(platform(), b"clGetFindingsInfoMPPASIM"))
    return text_of(query(function, platform(), since, name))


def findings(since: int = 0) -> list[Finding]:
    """What has been found in this process, each once."""
    return [Finding(found) for found in json.loads(ask_for_findings(since, FINDINGS_JSON))]


def findings_text(since: int = 0) -> str:
    """The same, as a compiler prints errors."""
    return ask_for_findings(since, FINDINGS_TEXT)
