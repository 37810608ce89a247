"""Telling options from parameters among the keyword arguments."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta

from ._error import Error
from ._recurrence import Number
from ._result import board_text

LIMITS = frozenset({"time_limit", "threads", "memory", "progress"})
ENCODING = LIMITS | {"target", "no_symmetry"}
SOLVING = ENCODING | {"engine", "solver", "cubes", "seed", "checkpoint", "start_from", "for_all", "claim", "window"}
COUNTING = SOLVING - {"target", "solver", "window"} | {"by", "up_to_symmetry", "limit", "list", "sample"}
LISTING = COUNTING - {"by", "list", "sample", "progress", "checkpoint", "for_all", "claim"}
PROVING = SOLVING | {"discard_proofs", "proof", "count", "up_to_symmetry"}
VERIFYING = LIMITS | {"write_cnf"}
SWEEPING = frozenset({"total_time"})
EVERY = PROVING | COUNTING | SWEEPING

# A keyword that names both one of these options and a parameter is refused. The set never grows: a program may be
# setting a parameter by any other name, so there the parameter wins.
CONTESTED = frozenset(
    [
        "by",
        "checkpoint",
        "cubes",
        "discard_proofs",
        "engine",
        "limit",
        "list",
        "memory",
        "no_symmetry",
        "progress",
        "seed",
        "solver",
        "start_from",
        "target",
        "threads",
        "time_limit",
        "up_to_symmetry",
    ]
)


@dataclass(frozen=True)
class Progress:
    """News from a running engine. The fields that it has no news of are None.

    Attributes:
        note: Something to know before the work is over.
        lower, upper: The bounds, when one has improved.
        best: The best value among the units of work that are done.
        done, total: Units of work, steps of a transfer matrix, or the distance that a puzzle's search has reached.
        states: The states or positions held.
    """

    note: str | None = None
    lower: Number | None = None
    upper: Number | None = None
    best: Number | None = None
    done: int | None = None
    total: int | None = None
    states: int | None = None


def native_options(command: str, taken: frozenset[str], options: Mapping[str, object]) -> dict[str, object]:
    """The options that are given, in the forms that the extension module reads."""
    given = {name: value for name, value in options.items() if value is not None}
    for name in given.keys() - taken:
        raise Error(f"`{command}` takes no `{name}`")
    for name in ("time_limit", "total_time"):
        if isinstance(limit := given.get(name), timedelta):
            given[name] = limit.total_seconds()
    if "start_from" in given:
        given["start_from"] = board_text(given["start_from"])
    if "progress" in given:
        report = given["progress"]
        if not callable(report):
            raise Error(f"`progress` must be a function, not {report!r}")
        given["progress"] = lambda fields: report(Progress(**fields))
    return given
