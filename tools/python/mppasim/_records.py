"""The objects of mppasim's JSON. The manual's reference has all their keys."""

from typing import Any


class Record(dict[str, Any]):
    """A dictionary whose keys are attributes too. pandas.DataFrame takes a list of them."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"no '{name}' among {', '.join(self)}")
        return self[name]

    def __dir__(self) -> list[str]:
        return [*self, *super().__dir__()]


class Counts(Record):
    """What one or more launches have cost."""

    simulated_ns: int
    stalled_ns: int
    page_faults: int
    write_backs: int
    prefetches: int
    global_atomics: int
    bytes_in: int
    bytes_out: int


class Launch(Counts):
    kernel: str
    engine: str
    global_size: list[int]
    local_size: list[int]
    units_used: int
    start_ns: int
    end_ns: int


class Finding(Record):
    kind: str
    kernel: str
    file: str
    line: int
    message: str
