"""sinter behind NumPy's names, through bridge.cpp."""

import contextlib
import ctypes
import os

import numpy as np
from scipy import special

ALL_DTYPES = [np.dtype(name) for name in "? i1 i2 i4 i8 u1 u2 u4 u8 f4 f8 f2 c8 c16".split()]
DTYPES = ALL_DTYPES[:11]  # that kernels compute in
REDUCTIONS = "sum prod min max mean var std any all argmin argmax".split()
BORDERS = "constant edge reflect symmetric wrap".split()

_library = ctypes.CDLL(os.environ["SINTER_TEST_BRIDGE"])
_library.bridge_call.restype = ctypes.c_char_p


class Error(Exception):
    pass


class FileError(Error):
    pass


class LinAlgError(Error):
    pass


def _word(value):
    if isinstance(value, Array):
        return f"@{value.id}"
    if isinstance(value, np.dtype):
        return str(ALL_DTYPES.index(value))
    if isinstance(value, (tuple, list)):
        return " ".join(map(str, [len(value), *value]))
    return str(value)


def call(*words):
    answer = _library.bridge_call(" ".join(map(_word, words)).encode()).decode(errors="replace")
    if answer.startswith("!"):
        kind, message = answer[1:].split(" ", 1)
        kinds = {each.__name__: each for each in (Error, FileError, LinAlgError, TypeError, IndexError)}
        raise kinds.get(kind, RuntimeError)(message)
    return answer


def _operand(value):
    if isinstance(value, Array):
        return value
    if isinstance(value, complex):
        return f"c{value.real.hex()} {value.imag.hex()}"
    if isinstance(value, float):
        return "f" + value.hex()
    return ("b" if isinstance(value, bool) else "i") + str(int(value))


def _listed(value):
    return value if value is None or isinstance(value, (tuple, list)) else [value]


def _subscripts(index):
    for item in index if isinstance(index, tuple) else (index,):
        if isinstance(item, slice):
            yield from ("slice", item.start, item.stop, item.step)
        elif isinstance(item, Array):
            yield from ("array", item)
        elif item is None or item is ...:
            yield "newaxis" if item is None else "ellipsis"
        else:
            yield from ("at", item)


class Array:
    def __init__(self, *command, answer=None):
        self.id = None
        self.id, code, *shape = map(int, (answer or call(*command)).split())
        self.dtype, self.shape, self.ndim = ALL_DTYPES[code], tuple(shape), len(shape)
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


def several(name, *arguments):
    """The arrays that a function of bridge_functions.cpp returns."""
    words = [",".join(map(str, each)) + "," if isinstance(each, (tuple, list)) else each for each in arguments]
    return [Array(answer=line) for line in call("function", name, *words).splitlines()]


def one(name, *arguments):
    (result,) = several(name, *arguments)
    return result


for _method, _name in {
    "add": "add", "sub": "subtract", "mul": "multiply", "truediv": "divide", "floordiv": "floor_divide",
    "mod": "remainder", "pow": "pow", "and": "bitwise_and", "or": "bitwise_or", "lt": "less", "le": "less_equal",
    "gt": "greater", "ge": "greater_equal",
}.items():  # fmt: skip
    setattr(Array, f"__{_method}__", lambda a, b, name=_name: apply(name, a, b))
    setattr(Array, f"__r{_method}__", lambda a, b, name=_name: apply(name, b, a))
Array.__neg__ = lambda a: apply("negative", a)


def _with_defaults(name, result=one, **defaults):
    def function(self, a, *given, **named):
        return result(name, a, *(defaults | dict(zip(defaults, given, strict=False)) | named).values())

    return function


class Sinter:
    """The namespace. Any name that is not here or below is an element-wise function."""

    def __getattr__(self, name):
        return lambda *operands: apply(name, *operands)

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

    def incremented(self, a, index, value):
        return a._rearranged("modify", "add", _operand(value), *_subscripts(index))

    def accumulated(self, a, index, value):
        return a._rearranged("accumulate", "add", _operand(value), *_subscripts(index))

    def eye(self, rows, columns, k, dtype):
        return one("eye", self.full((), 0, dtype), rows, columns, k)

    def meshgrid(self, a, b, indexing="xy"):
        return several("meshgrid", a, b, indexing == "ij")

    def stack(self, arrays, axis):
        assert arrays[2] is arrays[0]
        return one("stack", *arrays[:2], axis)

    def searchsorted(self, a, values, side="left"):
        return one("searchsorted", a, values, side == "right")

    def gradient(self, a, spacing=1.0, axis=None):
        return several("gradients", a, spacing) if axis is None and a.ndim > 1 else one("gradient", a, spacing, axis)

    def interp(self, x, xs, ys, left=None, right=None):
        return one("interp", ys, x, xs, left, right)

    def convolve(self, a, b, mode="full"):
        return one("convolve", a, b, ["full", "same", "valid"].index(mode))

    def correlate(self, a, b, mode):
        return one("correlate", a, b, ["full", "same", "valid"].index(mode))

    def histogram(self, a, bins=10, range=None, weights=None):
        if isinstance(bins, Array):
            return several("histogram_between", a, bins, weights)
        return several(*(["weighted_histogram", weights] if weights else ["histogram"]), a, bins, *(range or [None]))

    def bincount(self, a, weights=None, minlength=0):
        return one("weighted_bincount", weights, a, minlength) if weights else one("bincount", a, minlength)

    def tensordot(self, a, b, axes=2):
        return one("tensordot", a, b, *(axes if isinstance(axes, tuple) else (axes, None)))

    def einsum(self, subscripts, *operands):
        return one("einsum", *operands, "#" + subscripts)

    def unique(self, a, axis=None):
        return one("unique", a) if axis is None else one("unique_along", a, axis)

    def histogram2d(self, x, y, bins=10, range=None, weights=None):
        if weights:
            return several("weighted_histogram2d", weights, x, y, bins)
        return several("histogram2d", x, y, bins, *(range[0] if range else [None]))

    def trapezoid(self, y, x=None, dx=1.0, axis=-1):
        return one("trapezoid_at", y, x, axis) if x else one("trapezoid", y, dx, axis)

    def polyfit(self, x, y, degree):
        return one("polyfit", y, x, degree)

    def indices(self, shape, dtype):
        return one("indices", self.full((), 0, dtype), shape)

    def eval(self, *arrays):
        call("eval", *arrays)

    def explain(self, *arrays):
        return call("explain", *arrays)


def _quantile(name):
    def function(self, a, levels, axis=None, keepdims=False):
        return one(name + "s" * isinstance(levels, Array), a, levels, axis, keepdims)

    return function


for _names, _defaults in {
    "sum prod min max mean any all argmin argmax count_nonzero median nansum nanprod nanmin nanmax nanmean nanargmin "
    "nanargmax nanmedian ptp logsumexp": {"axis": None, "keepdims": False},
    "var stddev nanvar nanstd nanstddev": {"axis": None, "keepdims": False, "ddof": 0},
    "cumulative_sum cumulative_prod cumsum cumprod nancumsum nancumprod": {"axis": None, "include_initial": False},
    "real imag conj angle asarray zeros_like ones_like empty_like ravel matrix_transpose flatnonzero "
    "unique_values argwhere erfinv expit sinc": {},
    "nonzero unique_counts unique_inverse unique_all": {"result": several},
    "broadcast_arrays": {"result": several, "b": None},
    "unstack": {"result": several, "axis": 0},
    "full_like tile isin matmul dot outer allclose kron polyval vander inner": {"b": None},
    "tril triu diag": {"k": 0},
    "diagonal trace": {"offset": 0, "axis1": 0, "axis2": 1},
    "split array_split": {"result": several, "parts": None, "axis": 0},
    "top_k": {"result": several, "k": None, "axis": -1},
    "partition argpartition": {"kth": None, "axis": -1},
    "digitize": {"edges": None, "right": False},
    "average": {"axis": None, "weights": None, "keepdims": False},
    "cov corrcoef": {"b": None, "rowvar": True, "ddof": 1},
    "nan_to_num": {"nan": 0, "posinf": None, "neginf": None},
    "expand_dims squeeze softmax cumulative_max cumulative_min": {"axis": None},
    "moveaxis swapaxes add_at maximum_at minimum_at": {"b": None, "c": None},
    "repeat take sliding_window_view append": {"b": None, "axis": None},
    "take_along_axis vecdot": {"b": None, "axis": -1},
    "sort argsort": {"axis": -1, "descending": False},
    "diff": {"n": 1, "axis": -1},
    "isclose": {"b": None, "rtol": 1e-5, "atol": 1e-8, "equal_nan": False},
    "array_equal": {"b": None, "equal_nan": False},
}.items():
    for _name in _names.split():
        setattr(Sinter, _name, _with_defaults(_name, **_defaults))
for _name in "quantile nanquantile percentile nanpercentile".split():
    setattr(Sinter, _name, _quantile(_name))
for _name in "hstack vstack column_stack".split():
    setattr(Sinter, _name, lambda self, arrays, name=_name: one(name, *arrays))
Sinter.std = Sinter.stddev


class LinAlg:
    def diagonal(self, a, offset=0):
        return one("linalg_diagonal", a, offset)

    def trace(self, a, offset=0):
        return one("linalg_trace", a, offset)


for _names, _defaults in {
    "inv det eigvals svdvals": {},
    "slogdet eig": {"result": several},
    "solve matrix_power": {"b": None},
    "solve_triangular": {"b": None, "upper": True, "unit_diagonal": False},
    "solve_tridiagonal": {"diagonal": None, "upper": None, "b": None},
    "cholesky eigvalsh": {"upper": False},
    "eigh": {"result": several, "upper": False},
    "qr": {"result": several, "mode": "reduced"},
    "svd": {"result": several, "full_matrices": True},
    "lstsq": {"result": several, "b": None, "rcond": None},
    "pinv matrix_rank": {"rtol": None},
    "cross": {"b": None, "axis": -1},
    "vector_norm": {"axis": None, "ord": 2, "keepdims": False},
    "matrix_norm": {"ord": "fro", "keepdims": False},
    "norm": {"ord": None, "axis": None, "keepdims": False},
}.items():
    for _name in _names.split():
        setattr(LinAlg, _name, _with_defaults(_name, **_defaults))


class Fft:
    def __getattr__(self, name):
        if name.endswith(("freq", "shift")):
            usual = 1 if name.endswith("freq") else None
            return lambda a, second=usual: one(name, a, second)
        usual_axes = {"n": None, "2": (-2, -1)}.get(name[-1], -1)

        def transform(a, lengths=None, axes=usual_axes, norm="backward"):
            return one(name, a, lengths, axes, ["backward", "ortho", "forward"].index(norm))

        return transform


Sinter.linalg, Sinter.fft = LinAlg(), Fft()


class NumPy:
    """NumPy, with writes as functions and with sorts that are stable."""

    stddev, nanstddev = staticmethod(np.std), staticmethod(np.nanstd)
    sliding_window_view = staticmethod(np.lib.stride_tricks.sliding_window_view)
    empty_like = staticmethod(np.zeros_like)

    def __getattr__(self, name):
        if hasattr(np, name):
            return getattr(np, name)
        return lambda a, *given, **named: getattr(special, name)(a.astype("f8"), *given, **named)

    def assigned(self, a, index, value):
        result = np.array(a)
        result[index] = value
        return result

    def incremented(self, a, index, value):
        return self.assigned(a, index, a[index] + value)

    def accumulated(self, a, index, value):
        result = np.array(a)
        # NumPy reads past values that it must broadcast against indices of several axes.
        np.add.at(result, index, np.broadcast_to(value, result[index].shape).copy() if np.ndim(value) else value)
        return result

    add_at = accumulated

    def maximum_at(self, a, index, value, extreme=np.maximum):
        result = np.array(a)
        extreme.at(result, index, value)
        return result

    def minimum_at(self, a, index, value):
        return self.maximum_at(a, index, value, np.minimum)

    def cumulative_max(self, a, axis=0):
        return np.maximum.accumulate(np.atleast_1d(a), axis)

    def cumulative_min(self, a, axis=0):
        return np.minimum.accumulate(np.atleast_1d(a), axis)

    def top_k(self, a, k, axis=-1):
        places = np.take(self.argsort(a, axis, descending=True), range(k), axis) if a.size else a.astype("i8")[..., :k]
        return np.take_along_axis(a, places, axis), places

    def unique_values(self, a):
        return np.unique(a, equal_nan=False)

    def sort(self, a, axis=-1, descending=False):
        return np.flip(np.sort(a, axis), axis) if descending else np.sort(a, axis)

    def argsort(self, a, axis=-1, descending=False):
        if not descending:
            return np.argsort(a, axis, stable=True)
        return np.argsort(-np.unique(a, return_inverse=True)[1], axis, stable=True)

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
    if want.dtype.kind == "c":
        assert_same(got.real, want.real, context)
        assert_same(got.imag, want.imag, context)
    if want.dtype.kind == "f":
        np.testing.assert_array_equal(np.signbit(got) & (got == 0), np.signbit(want) & (want == 0), err_msg=context)
