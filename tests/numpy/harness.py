"""Two namespaces in which one program runs: the package, and NumPy. In both, a write is a function."""

import functools

import numpy as np
import sinter
from scipy import special
from sinter import _core

ALL_DTYPES = [np.dtype(name) for name in "? i1 i2 i4 i8 u1 u2 u4 u8 f4 f8 f2 c8 c16".split()]
DTYPES = ALL_DTYPES[:11]  # that kernels compute in
BORDERS = "constant edge reflect symmetric wrap".split()
INTERNAL = "cast where user builtin_exp builtin_log".split()
# Each one's arity, its bound in ulp, and whether it takes complex numbers.
OPERATIONS = {name: rest for name, *rest in _core._operations() if name not in INTERNAL}


@functools.cache
def _described(*limits):
    """Each is kept, and so keeps its built programs."""
    _core.exchange_device(None)
    return _core._described(sinter.current_device(), dict(limits))


def use_device(**limits):
    """Makes new arrays live on the usual device, as if it had these limits."""
    _core.exchange_device(_described(*limits.items()))


def has_cpu_schedule():
    return not _core._has_gpu_schedules(_described())


def _written(write):
    def function(a, index, value):
        result = a.copy()
        write(result, index, value)
        return result

    return staticmethod(function)


def _increment(a, index, value):
    a[index] += value


class Sinter:
    assigned, incremented = _written(sinter.Array.__setitem__), _written(_increment)
    accumulated, add_at = _written(sinter.add.at), _written(sinter.add_at)
    maximum_at, minimum_at = _written(sinter.maximum_at), _written(sinter.minimum_at)

    def __getattr__(self, name):
        return getattr(sinter, name)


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


def assert_same(got, want, context=""):
    """The same type, shape and values. Zeros must agree in sign; NaNs need not."""
    got, want = np.asarray(got), np.asarray(want)
    np.testing.assert_array_equal(got, want, strict=True, err_msg=context)
    if want.dtype.kind == "c":
        assert_same(got.real, want.real, context)
        assert_same(got.imag, want.imag, context)
    if want.dtype.kind == "f":
        np.testing.assert_array_equal(np.signbit(got) & (got == 0), np.signbit(want) & (want == 0), err_msg=context)
