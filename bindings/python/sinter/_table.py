"""The library's table of functions, as callables."""

import collections
import functools
import inspect
import sys
from collections.abc import Iterable
from typing import Any

from sinter import _core


class Function(_core.Function):
    def __init__(self, row: str) -> None:
        super().__init__(row)
        module, _, self.__name__ = row.rpartition(".")
        self.__doc__ = self._doc
        self.__qualname__ = row if module == "Generator" else self.__name__
        self.__module__ = {"": "sinter", "Generator": "sinter.random"}.get(module, f"sinter.{module}")

    @functools.cached_property
    def __signature__(self) -> inspect.Signature:
        return inspect.signature(eval(f"lambda {self._signature[1:-1]}: None", {}))

    def __repr__(self) -> str:
        return f"<function {self.__module__}.{self.__qualname__}>"

    def __reduce__(self) -> str:
        return self.__qualname__

    def _pack(self, results: Iterable[Any]) -> Any:
        return list(results) if self._results in ("list", "texts") else _record(self, *results)


@functools.cache
def _record_type(function: Function) -> Any:
    name = function.__name__.title().replace("_", "") + "Result"
    made = collections.namedtuple(name, function._results)  # type: ignore[misc]
    made.__reduce__ = lambda self: (_record, (function, *self))  # type: ignore[method-assign, misc]
    return made


def _record(function: Function, *results: Any) -> Any:
    return _record_type(function)(*results)


@functools.cache
def row(name: str) -> Function:
    return Function(name)


def fill(module: str, prefix: str) -> None:
    """Gives a module the rows whose names have that prefix."""
    scope = vars(sys.modules[module])
    scope["__all__"] = []
    for name in _core.function_names():
        if name.rpartition(".")[0] == prefix:
            scope[row(name).__name__] = row(name)
            scope["__all__"].append(row(name).__name__)
