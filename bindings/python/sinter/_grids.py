"""NumPy's shorthands for grids and ranges, and for calling a function over them."""

from collections.abc import Callable
from typing import Any

from sinter._array import Array
from sinter._table import row


def _range(part: Any) -> Any:
    """An imaginary step is a count of points, and then the end is one of them."""
    if not isinstance(part, slice):
        return row("atleast_1d")(part)
    start, step = part.start or 0, 1 if part.step is None else part.step
    if isinstance(step, complex):
        return row("linspace")(start, part.stop, int(abs(step)))
    return row("arange")(start, part.stop, step)


def ix_(*vectors: Any) -> tuple[Array, ...]:
    """Each vector along an axis of its own, to index a block. A mask stands for its true places."""
    arrays = [row("asarray")(vector) for vector in vectors]
    places = [row("flatnonzero")(each) if each.dtype == bool else each for each in arrays]
    return tuple(each.reshape([-1 if a == b else 1 for a in range(len(places))]) for b, each in enumerate(places))


def fromfunction(function: Callable[..., Any], shape: Any, *, dtype: Any = float, **named: Any) -> Any:
    """Calls the function once, with each element's coordinates."""
    return function(*row("indices")(shape, dtype), **named)


def apply_along_axis(func1d: Callable[..., Any], axis: int, arr: Any, *given: Any, **named: Any) -> Any:
    """Calls the function on each line along an axis, one after another. Its results' axes take that one's place."""
    lines = row("moveaxis")(arr, axis, -1)
    results = row("stack")([func1d(line, *given, **named) for line in lines.reshape(-1, lines.shape[-1])])
    own = range(results.ndim - 1)
    places = [lines.ndim - 1 + i for i in own], [axis % lines.ndim + i for i in own]
    return row("moveaxis")(results.reshape(lines.shape[:-1] + results.shape[1:]), *places)


class Shorthand:
    """Makes an array of the ranges in its brackets."""

    def __init__(self, combine: Callable[[list[Array]], Any]) -> None:
        self._combine = combine

    def __getitem__(self, parts: Any) -> Any:
        return self._combine([_range(part) for part in (parts if isinstance(parts, tuple) else (parts,))])


mgrid = Shorthand(lambda axes: axes[0] if len(axes) == 1 else row("stack")(row("meshgrid")(*axes, indexing="ij")))
ogrid = Shorthand(lambda axes: axes[0] if len(axes) == 1 else ix_(*axes))
r_ = Shorthand(row("concat"))
c_ = Shorthand(row("column_stack"))
