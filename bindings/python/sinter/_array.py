"""The array. Its operators and subscripts are in the extension."""

import math
import operator
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import numpy
from numpy.typing import NDArray

from sinter import _core
from sinter._errors import DeviceError, exception_for
from sinter._table import row
from sinter._types import DTYPES

_CPU, _OPENCL = 1, 4  # DLPack's kinds of device
_VERSIONS = (None, "2021.12", "2022.12", "2023.12", "2024.12")
# A larger array is cut down on the device, so that showing it does not compute all of it.
_MAX_SHOWN = 1 << 20


class _NeedsCopy(BufferError, ValueError):
    """The standard names each of the two for it."""


class Array(_core.Array):
    """A row-major array on a device. Operations on it are recorded, and run when a result is needed.

    A slice is a value and no view: a write changes only the array that it is made through.
    """

    __slots__ = ()
    __module__ = "sinter"
    __array_priority__ = 100  # NumPy's operators then leave a mixed operation to ours

    def __init_subclass__(cls) -> None:
        raise TypeError("sinter.Array has no subclasses")

    all = row("all")
    any = row("any")
    argmax = row("argmax")
    argmin = row("argmin")
    argpartition = row("argpartition")
    argsort = row("argsort")
    astype = row("astype")
    clip = row("clip")
    conj = conjugate = row("conj")
    cumprod = row("cumprod")
    cumsum = row("cumsum")
    diagonal = row("diagonal")
    dot = row("dot")
    flatten = row("ravel")
    max = row("max")
    mean = row("mean")
    min = row("min")
    nonzero = row("nonzero")
    prod = row("prod")
    repeat = row("repeat")
    round = row("round")
    searchsorted = row("searchsorted")
    squeeze = row("squeeze")
    std = row("std")
    sum = row("sum")
    swapaxes = row("swapaxes")
    take = row("take")
    trace = row("trace")
    var = row("var")

    # NumPy gives views here, so a write to one that has no name is refused.

    @property
    def T(self) -> "Array":
        """With the axes reversed."""
        return self.transpose()

    @property
    def mT(self) -> "Array":
        """With the last two axes swapped."""
        return _part(row("matrix_transpose")(self))

    @property
    def real(self) -> "Array":
        """The real parts."""
        return _part(row("real")(self))

    @property
    def imag(self) -> "Array":
        """The imaginary parts."""
        return _part(row("imag")(self))

    @property
    def flat(self) -> "Array":
        """The same elements on one axis."""
        return self.ravel()

    def ravel(self, order: str = "C") -> "Array":
        """The same elements on one axis."""
        return _part(row("ravel")(self, order))

    def reshape(self, *shape: Any, order: str = "C") -> "Array":
        """The same elements in another shape. One extent may be -1."""
        return _part(row("reshape")(self, shape[0] if len(shape) == 1 else shape, order, copy=True))

    def transpose(self, *axes: Any) -> "Array":
        """With the axes in the given order, or else reversed."""
        return _part(row("permute_dims")(self, axes[0] if len(axes) == 1 else axes or None))

    @property
    def itemsize(self) -> int:
        """The bytes of an element."""
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        """The bytes that it would take if it were stored."""
        return self.size * self.itemsize

    def copy(self) -> "Array":
        """A value of its own. It takes no memory until one of the two is written to."""
        copied: Array = row("copy")(self)
        return copied

    __copy__ = copy

    def __deepcopy__(self, memo: Any) -> "Array":
        return self.copy()

    def fill(self, value: Any) -> None:
        """Writes one value throughout."""
        self[...] = value

    def sort(self, axis: int = -1, **options: Any) -> None:
        """Sorts in place."""
        self._become(row("sort")(self, axis, **options))

    def partition(self, kth: Any, axis: int = -1) -> None:
        """Partitions in place."""
        self._become(row("partition")(self, kth, axis))

    def to_device(self, device: Any, /, *, stream: None = None) -> "Array":
        """The same values on another device. It waits, unless they are there already."""
        if stream is not None:
            raise ValueError("to_device: OpenCL has no streams")
        moved: Array = row("asarray")(self, device=device)
        return moved

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        if api_version not in _VERSIONS:
            raise ValueError(f"sinter keeps the Array API up to 2024.12, and not {api_version!r}")
        return sys.modules["sinter"]

    def __len__(self) -> int:
        if self.ndim == 0:
            raise TypeError("an array of no axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator["Array"]:
        return map(self.__getitem__, range(len(self)))

    def __reversed__(self) -> Iterator["Array"]:
        return map(self.__getitem__, reversed(range(len(self))))

    def __contains__(self, value: Any) -> bool:
        return bool((self == value).any())

    def __divmod__(self, other: Any) -> tuple["Array", "Array"]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple["Array", "Array"]:
        return other // self, other % self

    # All that follows evaluates the array, and waits.

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("the elements are on a device, so NumPy can only have a copy")
        host = numpy.empty(self.shape, self.dtype)
        self._read(host)
        return host if dtype is None else host.astype(dtype, copy=False)

    def item(self, *index: Any) -> Any:
        """One element as a number of Python's: the only one, that at a flat position, or that at coordinates."""
        if not index and self.size != 1:
            raise ValueError(f"item: an array of shape {self.shape} is not one number")
        if len(index) == 1 and not isinstance(index[0], tuple):
            return self.flat[index].item()
        return (self[index[0] if len(index) == 1 else index] if index else self).__array__().item()

    def tolist(self) -> Any:
        """The elements as nested lists."""
        return self.__array__().tolist()

    def tobytes(self) -> bytes:
        """The elements' bytes, in row-major order."""
        return self.__array__().tobytes()

    def _number(self) -> Any:
        if self.size != 1:
            raise TypeError(f"an array of shape {self.shape} is not one number")
        return self.__array__().item()

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError(f"the truth of an array of shape {self.shape} is ambiguous: use a.any() or a.all()")
        return bool(self._number())

    def __int__(self) -> int:
        return int(self._number())

    def __float__(self) -> float:
        return float(self._number())

    def __complex__(self) -> complex:
        return complex(self._number())

    def __index__(self) -> int:
        if self.ndim != 0 or self.dtype.kind not in "iu":
            raise TypeError(f"an array of {self.dtype} with the shape {self.shape} is no index")
        return operator.index(self._number())

    def __round__(self, digits: int | None = None) -> Any:
        return round(self._number()) if digits is None else self.round(digits)

    def __trunc__(self) -> int:
        return math.trunc(self._number())  # type: ignore[no-any-return]

    def __hash__(self) -> int:
        """One of no axes stands where NumPy has a scalar, and so may be a key."""
        if self.ndim != 0:
            raise TypeError("unhashable type: 'sinter.Array'")
        return hash(self._number())

    def _shown(self) -> NDArray[Any]:
        """What NumPy's text needs of the elements."""
        options = numpy.get_printoptions()
        if self.size <= max(_MAX_SHOWN, options["threshold"]):
            return self.__array__()
        corners, kept = self, options["edgeitems"] + 1
        for axis, extent in enumerate(self.shape):
            if extent > 2 * kept:
                corners = corners.take([*range(kept), *range(-kept, 0)], axis)
        return corners.__array__()

    def _text(self, form: Any) -> str:
        shown = self._shown()
        if shown.shape == self.shape:
            return str(form(shown))
        with numpy.printoptions(threshold=0):
            return str(form(shown)).replace(f"shape={shown.shape}", f"shape={self.shape}")

    def __repr__(self) -> str:
        return self._text(repr)

    def __str__(self) -> str:
        return self._text(str)

    def __format__(self, specification: str) -> str:
        return format(self.__array__()[()], specification) if specification else str(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.__array__(),)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _OPENCL, self.device.number

    def __dlpack__(
        self, /, *, stream: Any = None, max_version: Any = None, dl_device: Any = None, copy: bool | None = None
    ) -> Any:
        """A copy for the CPU; or on the array's own device, a loan of its `cl_mem` that must only be read."""
        if stream is not None:
            raise ValueError("__dlpack__: OpenCL has no streams")
        if dl_device is not None and dl_device[0] == _CPU:
            if copy is False:
                raise _NeedsCopy("__dlpack__: the CPU can only have a copy of the elements")
            return self.__array__().__dlpack__(max_version=max_version)
        if dl_device is not None and tuple(dl_device) != self.__dlpack_device__():
            raise BufferError(f"__dlpack__: an array cannot be exported to the device {dl_device}")
        lender: Array = row("asarray")(self.__array__(), device=self.device) if copy else self
        return lender._lend(self.device.number).__dlpack__(max_version=max_version)


def _part(array: Array) -> Array:
    return array._as_part()


def _unpickled(host: NDArray[Any]) -> Array:
    # An error here would kill a pool's worker and hang the pool, so it is left for the first use.
    try:
        _core.check_not_forked()
    except DeviceError:
        return Array.__new__(Array)
    array: Array = row("asarray")(host)
    return array


def _host_elements(source: Any) -> NDArray[Any]:
    host = numpy.asarray(memoryview(source) if isinstance(source, bytes) else source)
    if host.dtype.kind not in "biufc":
        raise exception_for(2, f"an array cannot be made of {type(source).__name__} ({host.dtype})".encode(), 0)
    return numpy.asarray(host, host.dtype.newbyteorder("="), order="C")


def from_dlpack(x: Any, /, *, device: Any = None, copy: bool | None = None) -> Array:
    """An array of another library's. It goes through the host, and so is a copy."""
    if not isinstance(x, Array):
        if copy is False:
            raise _NeedsCopy("from_dlpack: copy is false, but the elements must be copied to the device")
        x = numpy.from_dlpack(x) if x.__dlpack_device__()[0] == _CPU else numpy.from_dlpack(x, device="cpu")
    array: Array = row("asarray")(x, device=device, copy=copy)
    return array


def frombuffer(buffer: Any, dtype: Any = float, count: int = -1, offset: int = 0) -> Array:
    """A copy of a buffer's bytes, as elements."""
    array: Array = row("asarray")(numpy.frombuffer(buffer, dtype, count, offset))
    return array


def fromiter(iterable: Any, dtype: Any, count: int = -1) -> Array:
    """The numbers that an iterator gives."""
    array: Array = row("asarray")(numpy.fromiter(iterable, dtype, count))
    return array


def ndenumerate(x: Any) -> Iterator[tuple[tuple[int, ...], Any]]:
    """Each element with its coordinates. It waits for all of them, and gives NumPy's scalars."""
    return numpy.ndenumerate(numpy.asarray(x))


def shape(x: Any) -> tuple[int, ...]:
    """The extent of each axis."""
    return x.shape if isinstance(x, Array) else tuple(row("asarray")(x).shape)


def ndim(x: Any) -> int:
    """The count of axes."""
    return len(shape(x))


def size(x: Any, axis: int | None = None) -> int:
    """The count of elements, or the extent of an axis."""
    return math.prod(shape(x)) if axis is None else shape(x)[axis]


def copyto(dst: Array, src: Any, *, where: Any = True) -> None:
    """Writes `src` into `dst`, where a mask holds."""
    row("store")(dst, row("where")(where, src, dst))


_core.connect(Array, DTYPES, _host_elements, exception_for)
