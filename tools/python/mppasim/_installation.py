"""Finds mppasim itself, and spells options for it."""

import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Union

Option = Union[None, bool, int, float, str, "os.PathLike[str]", Mapping[str, object]]


class Error(RuntimeError):
    """mppasim is missing, or has refused what was asked."""


def find_command() -> Path:
    """The one that this package was built or installed with, or else the one on PATH."""
    here = Path(__file__).resolve()
    prefixes = [
        parent
        for parent in here.parents
        for folder in ("python", "lib/python3/dist-packages")
        if parent / folder == here.parent.parent
    ]
    search = [str(prefix / "bin") for prefix in prefixes] + os.get_exec_path()
    found = shutil.which("mppasim", path=os.pathsep.join(search))
    if found is None:
        raise Error("the command mppasim is not on PATH; this package needs it installed")
    return Path(found).resolve()


def spelled(options: Mapping[str, Option]) -> Iterator[tuple[str, Union[str, bool]]]:
    """Gives the options that are set. A switch has the value True, and the others have text."""
    for name, value in options.items():
        if isinstance(value, Mapping):
            value = ",".join(f"{key}={part}" for key, part in value.items()) or None
        if value is not None and value is not False:
            yield name, value is True or str(value)


def as_arguments(options: Mapping[str, Option]) -> list[str]:
    return [
        "--" + name.replace("_", "-") + ("" if value is True else f"={value}")
        for name, value in spelled(options)
    ]
