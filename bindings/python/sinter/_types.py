"""Element types are NumPy's, and so are the answers to questions about them."""

from dataclasses import dataclass
from typing import Any

import numpy

from sinter import _core

# In the library's order.
DTYPES = tuple(map(numpy.dtype, "? i1 i2 i4 i8 u1 u2 u4 u8 f4 f8 f2 c8 c16".split()))


def _described(thing: Any) -> Any:
    return thing.dtype if isinstance(thing, _core.Array) else thing


def result_type(*arrays_and_dtypes: Any) -> numpy.dtype[Any]:
    """The type to which arrays, types and numbers promote."""
    return numpy.result_type(*map(_described, arrays_and_dtypes))


def can_cast(from_: Any, to: Any, /, casting: Any = "safe") -> bool:
    """Whether promotion would make that conversion."""
    return numpy.can_cast(_described(from_), to, casting)


def iscomplexobj(x: Any) -> bool:
    """Whether its type is complex."""
    return x.dtype.kind == "c" if isinstance(x, _core.Array) else numpy.iscomplexobj(x)


def isrealobj(x: Any) -> bool:
    """Whether its type is not complex."""
    return not iscomplexobj(x)


@dataclass(frozen=True)
class FloatInfo:
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: numpy.dtype[Any]

    @property
    def tiny(self) -> float:
        return self.smallest_normal

    def __getattr__(self, name: str) -> Any:
        """NumPy's other figures."""
        if name.startswith("_") or name == "dtype":
            raise AttributeError(name)
        return getattr(numpy.finfo(self.dtype), name)


def finfo(type: Any, /) -> FloatInfo:
    """The limits of a floating type, as Python's floats."""
    info = numpy.finfo(_described(type))
    return FloatInfo(info.bits, float(info.eps), float(info.max), float(info.min), float(info.tiny), info.dtype)


def iinfo(type: Any, /) -> "numpy.iinfo[Any]":
    """The limits of an integer type."""
    return numpy.iinfo(_described(type))


class Info:
    """The standard's inspection API."""

    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": _core.max_rank}

    def default_device(self) -> _core.Device:
        return _core.current_device()

    def devices(self) -> list[_core.Device]:
        return _core.devices()

    def default_dtypes(self, *, device: _core.Device | None = None) -> dict[str, numpy.dtype[Any]]:
        kinds = {"real floating": "f8", "complex floating": "c16", "integral": "i8", "indexing": "i8"}
        return {kind: numpy.dtype(code) for kind, code in kinds.items()}

    def dtypes(self, *, device: _core.Device | None = None, kind: Any = None) -> dict[str, numpy.dtype[Any]]:
        """The standard's types that the device computes in."""
        has_doubles = (device or _core.current_device()).has_float64
        left_out = {"float16"} if has_doubles else {"float16", "float64", "complex128"}
        return {t.name: t for t in DTYPES if t.name not in left_out and (kind is None or numpy.isdtype(t, kind))}
