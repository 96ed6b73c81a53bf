"""Loops whose body is called once, to record it. The state keeps its structure, types and shapes."""

from collections.abc import Callable
from typing import Any, TypeVar

from sinter._array import Array
from sinter._table import row
from sinter._trees import leaves, outline, rebuilt

State = TypeVar("State")


def _next_leaves(loop: str, state: Any, after: Any) -> list[Any]:
    if outline(after) != outline(state):
        raise TypeError(f"{loop}: the body turns a state like {outline(state)} into one like {outline(after)}")
    return leaves(after)


def _is_number(leaf: Any) -> bool:
    return type(leaf) in (bool, int, float, complex)


class _Retype(Exception):
    """A number in the first state has turned out to need another type."""


def _run(loop: str, state: Any, record: Callable[[list[Any], Callable[[Any], list[Any]]], Any]) -> Any:
    """Python's numbers in the state are weak: if the body gives one another type, it is recorded again with that."""
    first = leaves(state)

    def checked(after: Any) -> list[Any]:
        results = _next_leaves(loop, state, after)
        changed = [
            place
            for place, (leaf, result) in enumerate(zip(first, results, strict=True))
            if _is_number(leaf) and isinstance(result, Array) and result.dtype != type(leaf)
        ]
        for place in changed:
            first[place] = row("add")(row("zeros")((), results[place].dtype), first[place])
        if changed:
            raise _Retype
        return results

    while True:
        try:
            return record(first, checked)
        except _Retype:
            continue


def fori_loop(lower: Any, upper: Any, body_fun: Callable[[Array, State], State], init_val: State) -> State:
    """`state = body_fun(i, state)` for each `i` from `lower` up to `upper`, which comes as an array of no axes."""

    def record(first: list[Any], checked: Callable[[Any], list[Any]]) -> Any:
        return row("fori_loop")(lower, upper, lambda i, now: checked(body_fun(i, rebuilt(init_val, now))), first)

    last: State = rebuilt(init_val, _run("fori_loop", init_val, record))
    return last


def while_loop(cond_fun: Callable[[State], Any], body_fun: Callable[[State], State], init_val: State) -> State:
    """`state = body_fun(state)` for as long as `cond_fun(state)` holds, with no wait at each step."""

    def record(first: list[Any], checked: Callable[[Any], list[Any]]) -> Any:
        return row("while_loop")(
            lambda now: cond_fun(rebuilt(init_val, now)), lambda now: checked(body_fun(rebuilt(init_val, now))), first
        )

    last: State = rebuilt(init_val, _run("while_loop", init_val, record))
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
    outputs: Any = None

    def in_order(arrays: Any) -> Any:
        return [row("flip")(array, 0) for array in arrays] if reverse else arrays

    def record(first: list[Any], checked: Callable[[Any], list[Any]]) -> Any:
        def step(now: Any, rows: Any) -> list[Any]:
            nonlocal outputs
            after, outputs = f(rebuilt(init, now), rebuilt(xs, rows))
            return checked(after) + leaves(outputs)

        return row("scan")(step, first, in_order(inputs))

    results = iter(_run("scan", init, record))
    return rebuilt(init, results), rebuilt(outputs, in_order(results))
