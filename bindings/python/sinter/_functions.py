"""The functions of the main namespace. The build writes their stubs."""

import functools
from typing import Any

from sinter._table import fill, row

fill(__name__, "")


def _outer(name: str, a: Any, b: Any) -> Any:
    a, b = row("asarray")(a), row("asarray")(b)
    return row(name)(a.reshape(a.shape + (1,) * b.ndim), b)


def _add_at(a: Any, indices: Any, values: Any) -> None:
    row("accumulate")(a, values, *(indices if isinstance(indices, tuple) else (indices,)))


def _along_first_axis(name: str, a: Any, axis: Any = 0, **options: Any) -> Any:
    return row(name)(a, axis, **options)


# The methods of NumPy's ufuncs, where another function does their work.
for _name in "add subtract multiply divide maximum minimum hypot equal less greater".split():
    vars(row(_name))["outer"] = functools.partial(_outer, _name)
for _name, _whole, _running in [
    ("add", "sum", "cumsum"),
    ("multiply", "prod", "cumprod"),
    ("maximum", "max", "cumulative_max"),
    ("minimum", "min", "cumulative_min"),
    ("logical_and", "all", None),
    ("logical_or", "any", None),
    ("logaddexp", "logsumexp", None),
]:
    vars(row(_name))["reduce"] = functools.partial(_along_first_axis, _whole)
    if _running:
        vars(row(_name))["accumulate"] = functools.partial(_along_first_axis, _running)
for _name, _at in [("add", _add_at), ("maximum", row("maximum_at")), ("minimum", row("minimum_at"))]:
    vars(row(_name))["at"] = _at
