"""Asks mppasim what OpenCL kernels cost, and what bugs they have.

`use`, `counts`, `totals` and `findings` concern this process. `run` starts another, and `Trace`
reads what one has recorded.
"""

from ._command import Run, Trace, run
from ._installation import Error
from ._process import counts, findings, findings_mark, findings_text, totals, use
from ._records import Counts, Finding, Launch, Record

__all__ = [
    "Counts",
    "Error",
    "Finding",
    "Launch",
    "Record",
    "Run",
    "Trace",
    "counts",
    "findings",
    "findings_mark",
    "findings_text",
    "run",
    "totals",
    "use",
]
