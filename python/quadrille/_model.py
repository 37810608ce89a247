"""Models, and the questions that can be asked of them."""

import warnings
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping
from difflib import get_close_matches
from itertools import count, islice
from os import PathLike
from typing import Any, Literal, Protocol, runtime_checkable

from . import _native
from ._error import Error
from ._options import (
    CONTESTED,
    COUNTING,
    ENCODING,
    EVERY,
    LISTING,
    PROVING,
    SOLVING,
    SWEEPING,
    VERIFYING,
    native_options,
)
from ._result import Result, Results, Witness, board_text, plain, to_result

Params = Mapping[str, int] | None

# Enough for the library to refuse a sweep that is too long, even an endless one.
_MOST_VALUES = 1 << 21


@runtime_checkable
class Graph(Protocol):
    """What is read of a networkx graph."""

    @property
    def nodes(self) -> Iterable[Hashable]: ...

    @property
    def edges(self) -> Callable[[], Iterable[Iterable[Hashable]]]: ...


class Model:
    """A problem: a built-in model such as "A250000", or the path of a TOML file.

    Each question takes the model's parameters by keyword, or in `params`, and these options by keyword:

        time_limit      seconds, or a timedelta. When they are up, the result is "stopped", with its bounds
        threads         by default, one for each core
        memory          bytes that the states of a search may take
        progress        a function that is called with each `Progress`. What it raises ends the work
        target          ask only whether this value can be reached. For a density it may be a Fraction
        window          on an infinite board, the sides of the one box to take bounds from, such as (5, 4)
        engine          "auto", "sat", "search", "beam", "frontier", "local" or "linear"
        solver, cubes   an outside SAT solver on PATH; how many parts to cut the CNF into
        seed            varies a search for good boards
        no_symmetry     let no symmetry prune the work, so that the answer assumes less
        checkpoint      a file to save progress in, and to resume from
        start_from      a known board, as `check` takes it
        for_all         a parameter that is the length of a strip: the result's `theorem` covers every length
        claim           with `for_all`, a recurrence or a generating function to decide, as an OEIS entry writes it

    Bad input raises `Error`, and Ctrl-C `KeyboardInterrupt`. Other threads run while a question is being answered.
    """

    def __init__(self, model: str | PathLike[str]) -> None:
        if isinstance(model, str) and "\n" in model:
            raise Error("`Model` takes a built-in name or a path; for the text of a model, use `Model.from_toml`")
        self._model = _native.Model.find(model)

    @classmethod
    def from_toml(cls, text: str, name: str = "model") -> "Model":
        """The model with this text. Error messages call it `name`."""
        return cls._of(_native.Model.parse(name, text))

    @classmethod
    def _of(cls, native: _native.Model) -> "Model":
        model = cls.__new__(cls)
        model._model = native
        return model

    @property
    def title(self) -> str | None:
        """The model's `title`."""
        return self._model.title

    @property
    def text(self) -> str:
        """The model's TOML."""
        return self._model.text

    def __repr__(self) -> str:
        return f"<quadrille.Model {self.title!r}>" if self.title else "<quadrille.Model>"

    def with_key(self, key: str, value: str | int) -> "Model":
        """A copy with one key changed: `with_key("stones.neighbours", "knight")`. A string is TOML, or else text."""
        value = plain(value)
        return self._of(self._model.with_key(key, str(value).lower() if isinstance(value, int) else value))

    def with_graph(self, graph: Iterable[Iterable[Hashable]] | Graph) -> "Model":
        """A copy whose board is this graph: its edges as pairs, or a networkx graph, which may have lone vertices.

        A vertex is an integer, a string or a tuple of these.
        """
        if isinstance(graph, Graph):
            return self._of(self._model.with_graph(graph.nodes, graph.edges()))
        return self._of(self._model.with_graph([], graph))

    def solve(self, params: Params = None, **keywords: Any) -> Result:
        """The answer, with its witness and what it rests on."""
        model, options = self._pose("solve", SOLVING, params, keywords)
        return to_result(model.solve(options))

    def count(self, params: Params = None, **keywords: Any) -> Result:
        """The number of solutions, or of the best ones where something is optimised. It has more options:

        by              an integer expression: the result's `by` has the count for each of its values
        up_to_symmetry  count a board and its images as one
        limit           stop at so many; 2 tests a puzzle for uniqueness
        list            keep the boards, in the result's `solutions`
        sample          put so many there instead, drawn uniformly and independently by `seed`
        """
        model, options = self._pose("count", COUNTING, params, keywords)
        return to_result(model.count(options))

    def solutions(self, params: Params = None, **keywords: Any) -> Iterator[Witness]:
        """The boards that `count` counts, each found when it is asked for. It takes `up_to_symmetry` and `limit`.

        If time or memory runs out before the last, it raises an `Error` of kind "stopped", so that a list that is cut
        short cannot pass for a whole one.
        """
        model, options = self._pose("solutions", LISTING, params, keywords)
        setting = {name: value for name, value in keywords.items() if model.has_param(name)} | _mapping(params)
        return (Witness(solution, setting, model) for solution in iter(model.solutions(options).next, None))

    def prove(self, directory: str | PathLike[str], params: Params = None, **keywords: Any) -> Result:
        """Solves, then writes a certificate in a new or empty directory, and checks it. See `verify`.

        With `discard_proofs=True` each proof is checked and then dropped, which leaves a record and no certificate.
        `count=True` certifies the count, also `up_to_symmetry`. `proof="sweep"` certifies an optimum as a count is.
        `proof="veripb"` writes a proof for the VeriPB checker, which covers the symmetry breaking too.
        """
        model, options = self._pose("prove", PROVING, params, keywords)
        return to_result(model.prove(directory, options))

    def check(self, board: str | Result | Witness | list[Any], params: Params = None, **keywords: Any) -> Result:
        """Replays a board: a result, a witness, a grid of text, nested lists with the top row first, or a JSON result.

        The first two bring their own parameters, unless others are given. An illegal board raises an `Error` of kind
        "wrong", which names the broken rule.
        """
        posed = self._model
        for name, value in board.params.items() if isinstance(board, Result | Witness) else ():
            posed = posed.with_param(name, value) if posed.has_param(name) else posed
        model, options = self._of(posed)._pose("check", frozenset(), params, keywords)
        return to_result(model.check(board_text(board), options))

    def encode(self, params: Params = None, **keywords: Any) -> str:
        """The CNF in DIMACS form, with its variables named in comments. Stones need a `target`."""
        model, options = self._pose("encode", ENCODING, params, keywords)
        return model.encode(options)

    def encode_opb(self, params: Params = None, *, numbered: bool = False, **keywords: Any) -> str:
        """The model as a pseudo-Boolean formula, with its own names or `numbered` as x1, x2 and so on."""
        model, options = self._pose("encode", ENCODING, params, keywords)
        return model.encode_opb(numbered, options)

    def decode(self, answer: str, params: Params = None, **keywords: Any) -> Result:
        """Turns a SAT solver's output for `encode`, with the same arguments, into a checked board."""
        model, options = self._pose("decode", ENCODING, params, keywords)
        return to_result(model.decode(answer, options))

    def sweep(self, params: Mapping[str, Iterable[int]] | None = None, **ranges: Iterable[int]) -> "Sweep":
        """The model at many settings: `model.sweep(n=range(1, 9)).solve().terms`. The first varies most slowly.

        The values of `itertools.count(3)` end at the first that is stopped, so give a `time_limit` or a `total_time`.
        """
        values = []
        endless = []
        for name, own in {**_mapping(params), **ranges}.items():
            if name in EVERY and not self._model.has_param(name):
                raise Error(f"`{name}` is an option, and goes to the sweep's `solve` or `count`")
            if not isinstance(own, Iterable):
                raise Error(f"`{name}` must be some integers, such as range(1, 9), not {own!r}")
            listed = list(islice(own, 2 if isinstance(own, count) else _MOST_VALUES))
            if isinstance(own, count):
                if listed[1] != listed[0] + 1:
                    raise Error(f"`{name}` has no last value, so it has to rise by ones")
                endless.append(name)
            values.append((name, listed))
        return Sweep(self, values, endless)

    def _pose(
        self,
        command: str,
        taken: frozenset[str],
        params: Params,
        keywords: Mapping[str, object],
        swept: Container[str] = (),
    ) -> tuple[_native.Model, dict[str, object]]:
        """The model with its parameters set, and the options."""
        model = self._model
        values = _mapping(params)
        options = {}
        for name, value in keywords.items():
            is_free_parameter = model.has_param(name) and name not in values and name not in swept
            if name in EVERY and not is_free_parameter:
                options[name] = value
            elif name in CONTESTED:
                raise Error(f"`{name}` is both an option and a parameter of this model; set the parameter in `params`")
            elif name in values:
                raise Error(f"the parameter `{name}` is set twice")
            else:
                values[name] = value
        for name, value in values.items():
            if isinstance(value, range):
                raise Error(f"`{name}` must be an integer; for many settings, use `sweep({name}={value})`")
            if not model.has_param(name) and (near := get_close_matches(str(name), taken, 1, 0.8)):
                raise Error(f"`{name}` is neither a parameter nor an option; did you mean `{near[0]}`?")
            model = model.with_param(name, value)
        return model, native_options(command, taken, options)


def restore_model(saved: str) -> _native.Model:
    """Pickles name this function."""
    return _native.Model.restore(saved)


def _mapping(params: object) -> dict[str, Any]:
    if params is not None and not isinstance(params, Mapping):
        raise Error(f"parameters go by name, as in n=7 or params={{'n': 7}}, and {params!r} has none")
    return dict(params or {})


class Sweep:
    """A model at many settings, from `Model.sweep`. Each setting has its own `time_limit`.

    `total_time` limits all of them together. The settings that are done by then keep their results.
    """

    def __init__(
        self,
        model: Model,
        ranges: list[tuple[str, list[int]]],
        endless: Container[str] = (),
        by_antidiagonals: bool = False,
    ) -> None:
        self._model = model
        self._ranges = ranges
        self._endless = endless
        self._by_antidiagonals = by_antidiagonals

    def antidiagonals(self) -> "Sweep":
        """The same two parameters, visited as the OEIS reads a table: T(1, 1), T(1, 2), T(2, 1), T(1, 3) and so on."""
        return Sweep(self._model, self._ranges, self._endless, by_antidiagonals=True)

    def solve(self, params: Params = None, **keywords: Any) -> Results:
        """`Model.solve` at each setting."""
        sweep, options = self._pose("solve", params, keywords)
        return Results(map(to_result, sweep.answer(False, options)))

    def count(self, params: Params = None, **keywords: Any) -> Results:
        """`Model.count` at each setting."""
        sweep, options = self._pose("count", params, keywords)
        return Results(map(to_result, sweep.answer(True, options)))

    def report(self, command: Literal["solve", "count"], format: str, /, params: Params = None, **keywords: Any) -> str:
        """What the command prints with `--format`, which is "table", "oeis", "bfile" or "data". Its notes are warnings."""
        if command not in ("solve", "count"):
            raise Error(f'a report is of "solve" or "count", not {command!r}')
        sweep, options = self._pose(command, params, keywords)
        text, notes = sweep.report(command == "count", format, options)
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return text

    def _pose(
        self, command: str, params: Params, keywords: Mapping[str, object]
    ) -> tuple[_native.Sweep, dict[str, object]]:
        swept = [name for name, _ in self._ranges]
        for name in swept:
            if name in _mapping(params) or (name in keywords and name not in EVERY):
                raise Error(f"the parameter `{name}` is both swept and set")
        taken = (COUNTING if command == "count" else SOLVING) | SWEEPING
        model, options = self._model._pose(command, taken, params, keywords, swept)
        ranges = [(name, values, name in self._endless) for name, values in self._ranges]
        return _native.Sweep.of(model, ranges, self._by_antidiagonals), options


def verify(directory: str | PathLike[str], **options: Any) -> Result:
    """Checks a certificate, and trusts no solver. One that is wrong raises an `Error` of kind "wrong".

    It takes the options `time_limit`, `threads` and `progress`. With `write_cnf`, a new or empty directory, it writes
    each CNF there beside its proof, for another checker.
    """
    return to_result(_native.verify(directory, native_options("verify", VERIFYING, options)))


def models() -> dict[str, str | None]:
    """The names of the built-in models, with their titles."""
    return dict(_native.Model.built_in())
