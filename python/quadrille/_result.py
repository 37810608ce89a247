"""What comes back: results and their witnesses."""

import html
import warnings
from base64 import b64encode
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from . import _native
from ._error import Error
from ._picture import Pictured
from ._recurrence import Number, Recurrence, recurrence
from ._theorem import Theorem


class Witness(Pictured, Mapping[str, Any]):
    """A board that the referee has replayed, as a mapping from names to its parts. `str` draws it as text.

    A variable is a dict from index to value, where a cell is a tuple: `witness["white"][0, 0]`. A scalar is an int.
    Stones are such a dict under "stones". A shape has "cells", a list. A walk has "island", another, and "start". A
    puzzle has "start", a dict of its variables, and "moves", a list of pairs of a name and a dict of arguments. A
    pattern on an infinite board has "periods", a list of vectors, and its variables on one fundamental domain.
    `params` is its setting.
    """

    def __init__(self, solution: _native.Solution, params: Mapping[str, int], model: _native.Model) -> None:
        self._solution = solution
        self._model = model
        self.params = dict(params)

    def __getstate__(self) -> dict[str, Any]:
        return {"_model": self._model, "params": self.params, "_json": self._json, "_entries": self._entries}

    @cached_property
    def _solution(self) -> _native.Solution:
        # Only a witness from a pickle gets here. The referee replays it once it has to be drawn or valued.
        solution = self._model.check(f'{{"witness": {self._json}}}', {}).witness()
        assert solution is not None, "a legal board is its own witness"
        return solution

    @cached_property
    def _json(self) -> str:
        return self._solution.json()

    @cached_property
    def _entries(self) -> dict[str, Any]:
        return self._solution.entries()

    @property
    def value(self) -> Number | None:
        """The value that it attains; None for a model without a goal."""
        return self._solution.value()

    def __getitem__(self, name: str) -> Any:
        return self._entries[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __str__(self) -> str:
        return self._solution.text()

    def __repr__(self) -> str:
        return repr(self._entries)

    def _sheet(self) -> _native.Sheet:
        return _native.Sheet.of_solution(self._solution)


def board_text(board: object) -> object:
    """A result, a witness or nested lists as text that the library reads. It refuses anything else that is not text."""
    if isinstance(board, Result):
        return board.to_json()
    if isinstance(board, Witness):
        return board._json
    rows = plain(board)
    return str(rows) if isinstance(rows, list) else rows


def plain(value: Any) -> Any:
    """With numpy's arrays and scalars made lists and numbers, since those print in other ways."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value


@dataclass(frozen=True)
class Pickled:
    """What a pickle keeps of the library's outcome: its text, its JSON, and its picture or why it has none."""

    saved_text: str
    saved_json: str
    picture: str | None | Error

    @classmethod
    def of(cls, outcome: _native.Outcome) -> "Pickled":
        picture: str | None | Error
        try:
            picture = _native.Sheet.of_outcome(outcome).saved()
        except Error as error:
            picture = error
        return cls(outcome.text(), outcome.json(), picture)

    def text(self) -> str:
        return self.saved_text

    def json(self) -> str:
        return self.saved_json

    def sheet(self) -> _native.Sheet:
        if isinstance(self.picture, Error):
            raise self.picture
        return _native.Sheet.restore(self.picture)


@dataclass(frozen=True, repr=False, eq=False)
class Result(Pictured):
    """The answer to one question. It prints as the `quadrille` command prints it.

    Attributes:
        status: How far the question was settled. After a limit it is "stopped", and only the bounds hold.
        value: The value or the count, exactly; None when stopped, and where there is none.
        term: The value if it is optimal or exact, and so may stand in a sequence.
        lower, upper: Bounds on the true value.
        evidence: For the bound: a proof was checked, a solver said so, a search was complete, or the checker's own
            sweep gave the same.
        assumes: The steps that the bound rests on and no proof covers.
        witness: The board behind the value, or the best one before a stop.
        by: For a count with `by`, or of a puzzle, the count for each value that occurs.
        solutions: For a count with `list`, the boards.
        optimum: For a count of best boards, their value.
        group_order: For a count up to symmetry, the order of the group.
        terms: A game's terms.
        reason: Why the work stopped.
        conflict: For an infeasible model, constraints that cannot all hold.
        warnings: What is allowed, but may not be what was meant. Each is also issued as a Python warning.
        theorem: With `for_all`, what has been proved.
        params, engine, seconds: The setting, the engine and the time.
    """

    status: Literal["optimal", "satisfiable", "infeasible", "exact", "stopped"]
    value: Number | None
    term: Number | None
    lower: Number | None
    upper: Number | None
    evidence: Literal["certified", "refuted", "exhausted", "recomputed"] | None
    assumes: list[str]
    witness: Witness | None
    by: dict[int, int] | None
    solutions: list[Witness] | None
    optimum: Number | None
    group_order: int | None
    terms: list[int] | None
    reason: str | None
    conflict: list[str]
    warnings: list[str]
    params: dict[str, int]
    engine: str
    seconds: float
    _outcome: _native.Outcome | Pickled
    theorem: Theorem | None = None

    def __getstate__(self) -> dict[str, Any]:
        outcome = self._outcome if isinstance(self._outcome, Pickled) else Pickled.of(self._outcome)
        return self.__dict__ | {"_outcome": outcome}

    def to_json(self) -> str:
        """The line that `--format json` prints."""
        return self._outcome.json()

    def __repr__(self) -> str:
        return self._outcome.text().rstrip("\n")

    def _sheet(self) -> _native.Sheet:
        if isinstance(self._outcome, Pickled):
            return self._outcome.sheet()
        return _native.Sheet.of_outcome(self._outcome)

    def _repr_html_(self) -> str:
        # A picture alone would hide whether its board is the best or only the best so far.
        picture, text = self._repr_svg_(), repr(self)
        heading = text.split("\n\n")[0] if picture else text
        image = f'<img src="data:image/svg+xml;base64,{b64encode(picture.encode()).decode()}">' if picture else ""
        return f"<pre>{html.escape(heading)}</pre>{image}"


def to_result(outcome: _native.Outcome) -> Result:
    """To be called straight from a public function, whose caller is then blamed for the warnings."""
    fields, witness, listed = outcome.fields(), outcome.witness(), outcome.listed()
    for warning in fields["warnings"]:
        warnings.warn(warning, stacklevel=3)
    model = outcome.model()
    solutions = None if listed is None else [Witness(solution, fields["params"], model) for solution in listed]
    board = Witness(witness, fields["params"], model) if witness else None
    proved = outcome.theorem()
    theorem = Theorem(**proved) if proved else None
    return Result(**fields, witness=board, solutions=solutions, theorem=theorem, _outcome=outcome)


class Results(Pictured, list[Result]):
    """The results of a sweep, in order. A notebook shows their boards side by side."""

    @property
    def terms(self) -> list[Number]:
        """The values up to the first that is not optimal or exact, since a sequence has no gaps. A warning names it."""
        return self._terms()

    def _terms(self) -> list[Number]:
        terms = []
        for result in self:
            if result.term is None:
                setting = ", ".join(f"{name} = {value}" for name, value in result.params.items())
                remedy = (
                    "; a model without a goal gets its terms from `count`" if result.status == "satisfiable" else ""
                )
                warnings.warn(f"the terms end before {setting}, which is {result.status}{remedy}", stacklevel=3)
                break
            terms.append(result.term)
        return terms

    def recurrence(self) -> Recurrence | None:
        """The recurrence fitted to `terms`, if any. Its index is the swept parameter, which has to rise by ones."""
        if len(self) < 2:
            return None
        # The default of a later parameter may follow the swept one, so the first that rises is taken.
        columns = ([result.params.get(name) for result in self] for name in self[0].params)
        starts = (column[0] for column in columns if _rises_by_ones(column))
        first = next(starts, None)
        if first is None:
            raise Error("a recurrence needs a sweep of one parameter that rises by ones, such as n=range(1, 41)")
        if any(result.by is not None for result in self):
            warnings.warn("the recurrence is fitted to the row sums, not to the count for each value", stacklevel=2)
        return recurrence(self._terms(), first)

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self))

    def _sheet(self) -> _native.Sheet:
        return _native.Sheet.join([result._sheet() for result in self])


def _rises_by_ones(values: list[int | None]) -> bool:
    first = values[0]
    return first is not None and values == list(range(first, first + len(values)))
