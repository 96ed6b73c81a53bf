"""sinter behind NumPy's names, through bridge.cpp."""

import contextlib
import ctypes
import os

import numpy as np

DTYPES = [np.dtype(name) for name in "? i1 i2 i4 i8 u1 u2 u4 u8 f4 f8".split()]
REDUCTIONS = "sum prod min max mean var std any all argmin argmax".split()
BORDERS = "constant edge reflect symmetric wrap".split()

_library = ctypes.CDLL(os.environ["SINTER_TEST_BRIDGE"])
_library.bridge_call.restype = ctypes.c_char_p


class Error(Exception):
    pass


class FileError(Error):
    pass


def _word(value):
    if isinstance(value, Array):
        return f"@{value.id}"
    if isinstance(value, np.dtype):
        return str(DTYPES.index(value))
    if isinstance(value, (tuple, list)):
        return " ".join(map(str, [len(value), *value]))
    return str(value)


def call(*words):
    answer = _library.bridge_call(" ".join(map(_word, words)).encode()).decode(errors="replace")
    if answer.startswith("!"):
        kind, message = answer[1:].split(" ", 1)
        raise {"FileError": FileError, "TypeError": TypeError}.get(kind, Error)(message)
    return answer


def _operand(value):
    if isinstance(value, Array):
        return value
    if isinstance(value, float):
        return "f" + value.hex()
    return ("b" if isinstance(value, bool) else "i") + str(int(value))


def _listed(value):
    return value if value is None or isinstance(value, (tuple, list)) else [value]


def _subscripts(index):
    for item in index if isinstance(index, tuple) else (index,):
        if isinstance(item, slice):
            yield from ("slice", item.start, item.stop, item.step)
        elif item is None or item is ...:
            yield "newaxis" if item is None else "ellipsis"
        else:
            yield from ("at", item)


class Array:
    def __init__(self, *command):
        self.id = None
        self.id, code, *shape = map(int, call(*command).split())
        self.dtype, self.shape, self.ndim = DTYPES[code], tuple(shape), len(shape)
        self.size = int(np.prod(shape))

    def __del__(self, call=_library.bridge_call):
        if self.id is not None:
            call(b"drop %d" % self.id)

    def _rearranged(self, command, *words):
        return Array(command, self.dtype, self, *words)

    def __getitem__(self, index):
        return self._rearranged("index", *_subscripts(index))

    def __str__(self):
        return call("print", self)

    def astype(self, dtype):
        return Array("astype", np.dtype(dtype), self)

    def numpy(self):
        values = np.empty(self.shape, self.dtype)
        call("download", self, values.ctypes.data)
        return values


def apply(name, *operands):
    return Array("apply", name, *map(_operand, operands))


for _method, _name in {
    "add": "add", "sub": "subtract", "mul": "multiply", "truediv": "divide", "floordiv": "floor_divide",
    "mod": "remainder", "pow": "pow", "and": "bitwise_and", "or": "bitwise_or", "lt": "less", "le": "less_equal",
    "gt": "greater", "ge": "greater_equal",
}.items():  # fmt: skip
    setattr(Array, f"__{_method}__", lambda a, b, name=_name: apply(name, a, b))
    setattr(Array, f"__r{_method}__", lambda a, b, name=_name: apply(name, b, a))
Array.__neg__ = lambda a: apply("negative", a)


class Sinter:
    """The namespace. Any name that is not here is an element-wise function or a reduction."""

    def __getattr__(self, name):
        if name not in REDUCTIONS:
            return lambda *operands: apply(name, *operands)

        def reduce(a, axis=None, keepdims=False, ddof=0):
            return Array("reduce", REDUCTIONS.index(name), a, _listed(axis), int(keepdims), ddof)

        return reduce

    def array(self, values):
        values = np.asarray(values, order="C")
        return Array("upload", values.dtype, values.shape, values.ctypes.data)

    def full(self, shape, value, dtype):
        return Array("full", np.dtype(dtype), shape, _operand(value))

    def arange(self, start, stop, step, dtype):
        return Array("arange", np.dtype(dtype), *map(_operand, (start, stop, step)))

    def linspace(self, start, stop, count, dtype):
        return Array("linspace", np.dtype(dtype), float(start).hex(), float(stop).hex(), count)

    def where(self, condition, a, b):
        return Array("where", condition, _operand(a), _operand(b))

    def clip(self, a, low, high):
        return Array("clip", a, _operand(low), _operand(high))

    def reshape(self, a, shape):
        return a._rearranged("reshape", shape)

    def transpose(self, a, axes=None):
        return a._rearranged("transpose", axes)

    def broadcast_to(self, a, shape):
        return a._rearranged("broadcast_to", shape)

    def flip(self, a, axis=None):
        return a._rearranged("flip", _listed(axis))

    def roll(self, a, shift, axis=None):
        return a._rearranged("roll", _listed(shift), _listed(axis))

    def concat(self, arrays, axis):
        return arrays[0]._rearranged("concat", _listed(axis), *arrays[1:])

    def pad(self, a, widths, mode):
        return a._rearranged("pad", BORDERS.index(mode), "i0", *(width for pair in widths for width in pair))

    def assigned(self, a, index, value):
        return a._rearranged("assign", _operand(value), *_subscripts(index))

    def eval(self, *arrays):
        call("eval", *arrays)

    def explain(self, *arrays):
        return call("explain", *arrays)


class NumPy:
    """NumPy, with the two functions that the programs need beside it."""

    def __getattr__(self, name):
        return getattr(np, name)

    def assigned(self, a, index, value):
        result = np.array(a)
        result[index] = value
        return result

    def eval(self, *arrays):
        pass


sn, reference = Sinter(), NumPy()


@contextlib.contextmanager
def mode(name):
    call(name, 1)
    try:
        yield
    finally:
        call(name, 0)


def assert_same(got, want, context=""):
    """The same type, shape and values. Zeros must agree in sign; NaNs need not."""
    got, want = got.numpy() if isinstance(got, Array) else got, np.asarray(want)
    np.testing.assert_array_equal(got, want, strict=True, err_msg=context)
    if want.dtype.kind == "f":
        np.testing.assert_array_equal(np.signbit(got) & (got == 0), np.signbit(want) & (want == 0), err_msg=context)
