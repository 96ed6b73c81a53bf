"""Loops whose body is called once, to record it. The state keeps its structure, types and shapes."""

import contextlib
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

from sinter._array import Array
from sinter._table import row
from sinter._trees import leaves, outline, rebuilt
from sinter._types import result_type

State = TypeVar("State")


class _Tried(Exception):
    """Ends a recording that was only made to learn types."""


class _Loop:
    """The way between a state and its arrays.

    Python's numbers in the state are weak. So the body is first tried on them as they are, as a plain loop's first step
    would be, and each takes the type that it comes back with.
    """

    def __init__(self, name: str, state: Any) -> None:
        self._name, self._state, self._first = name, state, leaves(state)
        self._weak = [place for place, leaf in enumerate(self._first) if type(leaf) in (bool, int, float, complex)]

    def entered(self, arrays: Iterable[Array]) -> Any:
        return rebuilt(self._state, (self._first[i] if i in self._weak else each for i, each in enumerate(arrays)))

    def left(self, after: Any) -> list[Any]:
        if outline(after) != outline(self._state):
            raise TypeError(f"{self._name}: the body turns a state like {outline(self._state)} into {outline(after)}")
        results = leaves(after)
        for place in self._weak:
            self._first[place] = row("asarray")(self._first[place], result_type(self._first[place], results[place]))
        if self._weak:
            raise _Tried
        return results

    def run(self, record: Callable[[list[Any]], Any]) -> Any:
        if self._weak:
            # A body that needs an array's methods fails on numbers, and any other fault shows again below.
            with contextlib.suppress(Exception):
                record(self._first)
            self._weak = []
        return record(self._first)


def fori_loop(lower: Any, upper: Any, body_fun: Callable[[Array, State], State], init_val: State) -> State:
    """`state = body_fun(i, state)` for each `i` from `lower` up to `upper`, which comes as an array of no axes."""
    loop = _Loop("fori_loop", init_val)
    record = partial(row("fori_loop"), lower, upper, lambda i, now: loop.left(body_fun(i, loop.entered(now))))
    last: State = rebuilt(init_val, loop.run(record))
    return last


def while_loop(cond_fun: Callable[[State], Any], body_fun: Callable[[State], State], init_val: State) -> State:
    """`state = body_fun(state)` for as long as `cond_fun(state)` holds, with no wait at each step."""
    loop = _Loop("while_loop", init_val)
    record = partial(
        row("while_loop"), lambda now: cond_fun(loop.entered(now)), lambda now: loop.left(body_fun(loop.entered(now)))
    )
    last: State = rebuilt(init_val, loop.run(record))
    return last


def scan(
    f: Callable[[State, Any], tuple[State, Any]],
    init: State,
    xs: Any = None,
    length: int | None = None,
    reverse: bool = False,
) -> tuple[State, Any]:
    """`state, y = f(state, x)` for each `x` along the first axis of `xs`. Gives the last state, and the `y` stacked."""
    inputs = leaves(xs) + ([] if length is None else [row("zeros")(length, bool)])
    loop = _Loop("scan", init)
    outputs: Any = None

    def in_order(arrays: Any) -> Any:
        return [row("flip")(array, 0) for array in arrays] if reverse else arrays

    def step(now: Any, rows: Any) -> list[Any]:
        nonlocal outputs
        after, outputs = f(loop.entered(now), rebuilt(xs, rows))
        return loop.left(after) + leaves(outputs)

    results = iter(loop.run(lambda first: row("scan")(step, first, in_order(inputs))))
    return rebuilt(init, results), rebuilt(outputs, in_order(results))
