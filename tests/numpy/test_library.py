"""The functions that are not element-wise, against NumPy.

Types and shapes need no kernel, so they are compared for every element type. Values are compared for one type of each
case in turn, or with --every-type for all.
"""

import warnings

import numpy as np
import pytest
from harness import ALL_DTYPES, reference, sn
from sinter import Array, Error
from values import sample

SPECIAL = 0.12
MATRIX = (5, 6)


class Inputs:
    """Arrays of one element type, in one namespace."""

    def __init__(self, xp, dtype):
        self.xp, self.dtype = xp, dtype

    def __call__(self, shape=MATRIX, seed=0, special=SPECIAL, dtype=None):
        return self.xp.array(sample(shape, dtype or self.dtype, seed, special))

    def plain(self, shape=MATRIX, seed=0, dtype=None):
        return self(shape, seed, 0, dtype)

    def rounded(self, shape=MATRIX, seed=0):
        """For sums and products: integers may wrap, but a complex NaN would spread by the order of the terms."""
        return self(shape, seed, SPECIAL if self.dtype.kind != "c" else 0)

    def gappy(self, shape=MATRIX):
        values = sample(shape, self.dtype)
        if self.dtype.kind in "fc":
            values[np.random.default_rng(1).random(shape) < 0.3] = np.nan
        return self.xp.array(values)

    def of(self, values, dtype="i8"):
        return self.xp.array(np.array(values, dtype))


def reductions(name, data="rounded", empty=True, **more):
    def case(xp, make):
        function, a = getattr(xp, name), getattr(make, data)()
        results = [function(a, axis=1, **more), function(a, axis=0, keepdims=True), function(a)]
        results.append(function(make.plain(())))
        return results + ([function(make((0, 3)), axis=0)] if empty else [function(make((0, 3)), axis=1)])

    return case


def running(name):
    def case(xp, make):
        function = getattr(xp, name)
        results = [
            function(make.rounded(), axis=0),
            function(make.rounded((9,))),
            function(make(())),
            function(make((0,))),
        ]
        if name.startswith("cumulative"):
            return [*results, function(make.plain(), axis=1, include_initial=True)]
        return [*results, function(make.plain((2, 3)))]

    return case


def quantiles(name, top):
    def case(xp, make):
        function, a = getattr(xp, name), make.gappy((4, 9))
        levels = make.of(np.array([[0, 0.3], [0.5, 1]]) * top, "f8")
        return [
            function(a, 0.3 * top, 1),
            function(make.plain(), levels, (1, 0), keepdims=True),
            function(make.plain(()), 0.5),
        ]

    return case


def uniques(name):
    def case(xp, make):
        results = [getattr(xp, name)(a) for a in (make(), make(()), make((0, 2)))]
        return results if name in ("unique", "unique_values") else [part for parts in results for part in parts]

    return case


CASES = {
    **{name: reductions(name) for name in "sum prod any all count_nonzero nansum nanprod".split()},
    **{name: reductions(name, empty=False) for name in "min max argmin argmax nanmin nanmax".split()},
    **{name: reductions(name, "plain") for name in "mean".split()},
    **{name: reductions(name, "plain", ddof=1) for name in "var stddev".split()},
    **{name: reductions(name, "gappy", ddof=1) for name in "nanvar nanstd nanstddev".split()},
    **{name: reductions(name, "gappy", empty=False) for name in "nanargmin nanargmax".split()},
    **{name: reductions(name, "gappy") for name in "nanmean nanmedian".split()},
    "median": reductions("median"),
    **{name: running(name) for name in "cumulative_sum cumulative_prod cumsum cumprod nancumsum nancumprod".split()},
    **{name: quantiles(name, 1) for name in ("quantile", "nanquantile")},
    **{name: quantiles(name, 100) for name in ("percentile", "nanpercentile")},
    **{name: uniques(name) for name in "unique unique_values unique_counts unique_inverse unique_all".split()},
    **{
        name: lambda xp, make, name=name: [getattr(xp, name)(a) for a in (make(), make(()), make((0, 2)))]
        for name in "real imag conj angle asarray zeros_like ones_like empty_like ravel flatnonzero".split()
    },
    "full_like": lambda xp, make: [xp.full_like(make(), 1), xp.full_like(make(()), 0)],
    "eye": lambda xp, make: (
        [xp.eye(3, 5, k, dtype=make.dtype) for k in (0, -1, 9)] + [xp.eye(0, 2, 0, dtype=make.dtype)]
    ),
    "tril": lambda xp, make: [xp.tril(make((2, 3, 5)), 1), xp.tril(make((4,))), xp.tril(make((0, 3)))],
    "triu": lambda xp, make: [xp.triu(make(), -2), xp.triu(make(), 99), xp.triu(make((3, 0)))],
    "meshgrid": lambda xp, make: [
        *xp.meshgrid(make((3,)), make.of([1, 2])),
        *xp.meshgrid(make(()), make.of([1, 2]), indexing="ij"),
        *xp.meshgrid(make((0,)), make.of([1, 2])),
    ],
    "broadcast_arrays": lambda xp, make: [
        *xp.broadcast_arrays(make((3, 1)), make.of([1, 2])),
        *xp.broadcast_arrays(make(()), make.of([])),
    ],
    "broadcast_to": lambda xp, make: [xp.broadcast_to(make((6,)), MATRIX), xp.broadcast_to(make(()), (0, 2))],
    "reshape": lambda xp, make: [
        xp.reshape(make(), (3, -1)),
        xp.reshape(make((1,)), ()),
        xp.reshape(make((0,)), (2, 0)),
    ],
    "permute_dims": lambda xp, make: [
        xp.transpose(make((2, 3, 4)), (2, 0, 1)),
        xp.transpose(make(())),
        xp.transpose(make((0, 2))),
    ],
    "flip": lambda xp, make: [xp.flip(make(), 1), xp.flip(make(())), xp.flip(make((0, 2)))],
    "roll": lambda xp, make: [xp.roll(make(), -2, 1), xp.roll(make(()), 1), xp.roll(make((0, 2)), 1, 0)],
    "concat": lambda xp, make: [
        xp.concat([make(), make((0, 6)), make((1, 6))], axis=0),
        xp.concat([make(()), make()], axis=None),
    ],
    "pad": lambda xp, make: [xp.pad(make(), [(1, 2), (0, 7)], mode) for mode in ("constant", "reflect")],
    "where": lambda xp, make: [
        xp.where(make(dtype="?"), make(), make((6,), 1)),
        xp.where(make((), dtype="?"), make(()), True),
    ],
    "clip": lambda xp, make: [xp.clip(make(), make((6,), 1), True), xp.clip(make(()), False, make((0,)))],
    "expand_dims": lambda xp, make: [xp.expand_dims(make(), (0, -1)), xp.expand_dims(make(()), 0)],
    "squeeze": lambda xp, make: [xp.squeeze(make((1, 3, 1)), 2), xp.squeeze(make((1, 1))), xp.squeeze(make((1, 0)))],
    "moveaxis": lambda xp, make: [xp.moveaxis(make((2, 3, 4)), 0, -1), xp.moveaxis(make((2, 3, 0)), (2, 0), (0, 1))],
    "swapaxes": lambda xp, make: [xp.swapaxes(make((2, 3, 4)), 0, -1), xp.swapaxes(make((0, 2)), 0, 1)],
    "matrix_transpose": lambda xp, make: [xp.matrix_transpose(make((2, 3, 4))), xp.matrix_transpose(make((0, 2)))],
    "stack": lambda xp, make: [
        xp.stack([a := make(shape), make(shape, 1), a], axis=axis)
        for shape, axis in [(MATRIX, -1), ((), 0), ((0, 2), 1)]
    ],
    "unstack": lambda xp, make: [*xp.unstack(make((3, 2)), axis=1), *xp.unstack(make((2,))), *xp.unstack(make((0, 2)))],
    "tile": lambda xp, make: [
        xp.tile(make(), (2, 1, 3)),
        xp.tile(make(), 2),
        xp.tile(make(()), (2,)),
        xp.tile(make(), (0, 2)),
    ],
    "repeat": lambda xp, make: [
        xp.repeat(make(), 3, 1),
        xp.repeat(make(()), 2),
        xp.repeat(make(), 0, 0),
        xp.repeat(make(), make.of([2, 0, 0, 3, 1]), 0),
        xp.repeat(make((0,)), make.of([2])),
    ],
    "sliding_window_view": lambda xp, make: [
        xp.sliding_window_view(make(), (2, 3)),
        xp.sliding_window_view(make(), (2, 3), (1, 1)),
        xp.sliding_window_view(make((0, 4)), 4, -1),
    ],
    "take": lambda xp, make: [
        xp.take(make(), make.of([[5, -1], [0, -6]]), 1),
        xp.take(make(), make.of(29)),
        xp.take(make(()), make.of([0, 0])),
        xp.take(make(), make.of([]), 0),
    ],
    "take_along_axis": lambda xp, make: [
        xp.take_along_axis(make(), make.of([[0, 1, 2, 3, 4, -1]]), 0),
        xp.take_along_axis(make((1, 6)), make.of([[2, 1], [0, 5]]), 1),
        xp.take_along_axis(make((0, 3)), make.of([[1]]), 1),
    ],
    "add_at": lambda xp, make: [
        xp.add_at(make.rounded(), make.of([4, 0, -1, 4]), make.rounded((4, 6), 1)),
        xp.add_at(make((3,)), make.of([]), make(())),
    ],
    "nonzero": lambda xp, make: [*xp.nonzero(make((3, 4, 5))), *xp.nonzero(make((0, 2)))],
    "searchsorted": lambda xp, make: [
        *(
            xp.searchsorted(xp.array(np.sort(sample(21, make.dtype, 0, 0.3))), make(seed=1), side)
            for side in ("left", "right")
        ),
        xp.searchsorted(make((0,)), make(())),
        xp.searchsorted(make((1,)), make.of([0.5, 7], "f4")),
    ],
    "isin": lambda xp, make: [
        xp.isin(make(), make((4,), 1)),
        xp.isin(make(), make((7, 5), 2)),
        xp.isin(make(()), make((0,))),
        xp.isin(make.plain(), make.of(range(-40, 3))),
    ],
    "sort": lambda xp, make: [
        xp.sort(make(), 0),
        xp.sort(make(), descending=True),
        xp.sort(make(()), None),
        xp.sort(make((2, 0))),
    ],
    "argsort": lambda xp, make: [
        xp.argsort(make(), 0),
        xp.argsort(make.rounded(), descending=True),
        xp.argsort(make(()), None),
        xp.argsort(make((2, 0))),
    ],
    "diff": lambda xp, make: [xp.diff(make()), xp.diff(make(), 2, 0), xp.diff(make(), 9), xp.diff(make((0, 2)))],
    "gradient": lambda xp, make: [
        *xp.gradient(make.plain(), 0.5),
        xp.gradient(make.plain(), make.of([0, 1, 3, 3.5, 8], "f8"), axis=0),
        xp.gradient(make.plain((2,))),
    ],
    "interp": lambda xp, make: [
        xp.interp(make((40,), dtype="f8"), make.of([-1.5, -1, 0, 0, 0.25, 1.75], "f8"), make.rounded((6,))),
        xp.interp(make.of(3, "f8"), make.of([1], "f8"), make.plain((1,)), -5, 5),
        xp.interp(make((0,), dtype="f8"), make.of([1, 2], "f8"), make((2,))),
    ],
    "convolve": lambda xp, make: [
        xp.convolve(make.rounded((11,)), make.rounded((4,), 1)),
        xp.convolve(make.plain((4,)), make.plain((11,), dtype="f4"), "same"),
        xp.convolve(make.plain((11,)), make.plain(()), "valid"),
    ],
    "histogram": lambda xp, make: [
        *xp.histogram(make.plain((300,)), 7),
        *xp.histogram(make(), 4, (-1, 3)),
        *xp.histogram(make((0,))),
        *xp.histogram(make.plain(()), 2),
        *xp.histogram(make(), make.of([-1, 0, 0, 2], "f8"), weights=make.plain(dtype="i8")),
        *xp.histogram(make(dtype="f8"), 3, (-2, 2), weights=make.plain(dtype=np.result_type(make.dtype, "i1"))),
    ],
    "bincount": lambda xp, make: [
        xp.bincount(make.of([3, 0, 3, 1, 3]), make.rounded((5,)), 6),
        *(
            [xp.bincount(xp.abs(make.plain((30,)))), xp.bincount(make((0,)), minlength=2)]
            if make.dtype.kind in "iu"
            else []
        ),
    ],
    "matmul": lambda xp, make: [
        xp.matmul(make.rounded((2, 1, 3, 4)), make.rounded((3, 4, 2), 1)),
        xp.matmul(make.plain((5,)), make.plain(dtype="f4")),
        xp.matmul(make.plain((6,)), make.plain((6,), dtype="i8")),
        xp.matmul(make((2, 0)), make((0, 3))),
    ],
    "dot": lambda xp, make: [
        xp.dot(make.plain((2, 3, 4)), make.plain((2, 4, 5))),
        xp.dot(make.plain(()), make.plain()),
    ],
    "tensordot": lambda xp, make: [
        xp.tensordot(make.plain((2, 3, 4)), make.plain((3, 4, 5))),
        xp.tensordot(make.plain((2, 3, 4)), make.plain((4, 5, 2), dtype="i8"), ((2, 0), (0, 2))),
        xp.tensordot(make.plain(()), make((0,)), 0),
    ],
    "vecdot": lambda xp, make: [
        xp.vecdot(make.rounded(), make.rounded((6,), 1)),
        xp.vecdot(make((0, 2)), make((0, 1)), axis=0),
    ],
    "outer": lambda xp, make: [
        xp.outer(make.rounded((2, 2)), make.rounded((3,))),
        xp.outer(make(()), make((0,), dtype="f4")),
    ],
    **{
        name: lambda xp, make, name=name: [getattr(xp, name)(a, 0) for a in (make(), make((40,)), make((0, 2)))]
        for name in ("cumulative_max", "cumulative_min")
    },
    **{
        name: lambda xp, make, name=name: [
            getattr(xp, name)(make(), make.of([4, 0, -1, 4]), make((4, 6), 1)),
            getattr(xp, name)(make((3,)), make.of([]), make(())),
        ]
        for name in ("maximum_at", "minimum_at")
    },
    "top_k": lambda xp, make: [
        *xp.top_k(make(), 4),
        *xp.top_k(make(), 1, 0),
        *xp.top_k(make(), 0),
        *xp.top_k(make((0, 3)), 2),
    ],
    "unique_along": lambda xp, make: [
        xp.unique(xp.take(make.plain((4, 2)), make.of([3, 1, 3, 0, 2, 1]), 0), axis=0),
        xp.unique(make.plain((1, 30, 1)), axis=1),
        xp.unique(make((0, 2)), axis=0),
    ],
    "histogram2d": lambda xp, make: [
        *xp.histogram2d(make((90,)), make((90,), 1, dtype="f8"), (4, 8), [(-1, 3)] * 2),
        *xp.histogram2d(make.plain((9,), 1, "f8"), make.plain((9,), 2, "f8"), 2, weights=make.plain((9,), dtype="f8")),
    ],
    "digitize": lambda xp, make: [
        xp.digitize(make(), make.of([-1, 0, 0, 2], "f8")),
        xp.digitize(make(), make.of([3, 1, -0.5], "f8"), True),
        xp.digitize(make(()), make.of([], "f8")),
    ],
    "argwhere": lambda xp, make: [xp.argwhere(make()), xp.argwhere(make((0, 2)))],
    "ptp": reductions("ptp", "plain", empty=False),
    "logsumexp": reductions("logsumexp"),
    "softmax": lambda xp, make: [xp.softmax(make.plain(), 1), xp.softmax(make.plain())],
    "average": lambda xp, make: [
        xp.average(make.plain(), 0),
        xp.average(make.plain(), 1, xp.ones_like(make((6,)))),
        xp.average(
            make.plain((2, 3, 4)), (2, 0), xp.array(np.arange(8).reshape(4, 2).astype(make.dtype)), keepdims=True
        ),
    ],
    "cov": lambda xp, make: [
        xp.cov(make.plain()),
        xp.cov(make.plain(), None, rowvar=False, ddof=0),
        xp.cov(make.plain((7,)), make.plain((7,), 1)),
        xp.cov(make.plain((7,))),
    ],
    "corrcoef": lambda xp, make: [xp.corrcoef(make.plain((3, 20))), xp.corrcoef(make.plain((9,)), make.plain((9,), 1))],
    "diag": lambda xp, make: [
        xp.diag(make(), -1),
        xp.diag(make((3,)), 2),
        xp.diag(make((2,)), -1),
        xp.diag(make((0,))),
    ],
    "diagonal": lambda xp, make: [xp.diagonal(make((2, 3, 4)), 1, 2, 1), xp.diagonal(make(), 9)],
    "trace": lambda xp, make: [xp.trace(make.rounded((3, 4, 2)), 1), xp.trace(make((0, 2)))],
    "kron": lambda xp, make: [
        xp.kron(make.plain((2, 3)), make.plain((4, 2), 1)),
        xp.kron(make.plain((3,)), make.plain((2, 1, 2), dtype="f4")),
        xp.kron(make(()), make((0, 2))),
    ],
    "append": lambda xp, make: [xp.append(make(), make((2,), dtype="f4")), xp.append(make(), make((1, 6)), 0)],
    **{
        name: lambda xp, make, name=name: [
            getattr(xp, name)([make(shape), make(shape, 1)]) for shape in [(), (3,), MATRIX, (0,)]
        ]
        for name in ("hstack", "vstack", "column_stack")
    },
    "split": lambda xp, make: [*xp.split(make(), 3, 1), *xp.split(make(), (1, -1, 2, 9)), *xp.split(make((0,)), 2)],
    "array_split": lambda xp, make: [*xp.array_split(make(), 4, 1), *xp.array_split(make((2,)), 3)],
    "indices": lambda xp, make: [xp.indices((2, 1, 2), make.dtype), xp.indices((0, 2), make.dtype)],
    "trapezoid": lambda xp, make: [
        xp.trapezoid(make.plain(), dx=0.5),
        xp.trapezoid(make.plain(), make.of([0, 1, 3, 3.5, 8], "f8"), axis=0),
        xp.trapezoid(make((2, 0))),
    ],
    "polyval": lambda xp, make: [xp.polyval(make.plain((3,)), make.plain()), xp.polyval(make((0,)), make.plain((2,)))],
    "vander": lambda xp, make: [xp.vander(make.plain((4,)), count) for count in (0, 1, 4)],
    "inner": lambda xp, make: [xp.inner(make.plain((2, 3, 6)), make.plain()), xp.inner(make.plain(()), make.plain())],
    "correlate": lambda xp, make: [
        xp.correlate(make.plain((a,)), make.plain((b,), 1), mode)
        for a, b, mode in [(9, 4, "valid"), (9, 4, "same"), (4, 9, "same"), (4, 9, "full")]
    ],
    "nan_to_num": lambda xp, make: [
        xp.nan_to_num(make(special=0.5)),
        xp.nan_to_num(make(special=0.5), nan=1, posinf=2, neginf=3),
    ],
    **{
        name: lambda xp, make, name=name: [getattr(xp, name)(a) for a in (make(), make((0,)))]
        for name in ("erfinv", "expit", "sinc")
    },
    "isclose": lambda xp, make: [
        xp.isclose(make(), make(seed=1), 0.3, 0.25),
        xp.isclose(make(), make(), equal_nan=True),
        xp.isclose(make(()), make((0,), dtype="f4")),
    ],
    "allclose": lambda xp, make: (
        [xp.allclose(make.plain(), make.plain(seed=seed)) for seed in (0, 1)] + [xp.allclose(make((0,)), make(()))]
    ),
    "array_equal": lambda xp, make: [
        *(xp.array_equal(make(), make(), equal_nan=choice) for choice in (False, True)),
        xp.array_equal(make(()), make((1,))),
        xp.array_equal(make((0,)), make((0,))),
    ],
}

# Complex numbers have no order here. NumPy cannot subtract masks.
REFUSED = "min max argmin argmax nanmin nanmax nanargmin nanargmax median nanmedian histogram bincount clip".split()
REFUSED += "quantile nanquantile percentile nanpercentile".split()
REFUSED += "cumulative_max cumulative_min maximum_at minimum_at top_k histogram2d digitize ptp indices".split()
REFUSED += "logsumexp softmax erfinv expit sinc".split()
NOT_FOR_MASKS = "quantile nanquantile percentile nanpercentile gradient ptp trapezoid softmax".split()
# Recording these already runs kernels.
WAITING = "unique unique_values unique_counts unique_inverse unique_all nonzero flatnonzero histogram".split()
WAITING += "bincount add_at allclose array_equal maximum_at minimum_at unique_along histogram2d argwhere".split()
ROUNDING = "mean var stddev nanmean nanvar nanstd nanstddev angle gradient interp prod nanprod".split()
ROUNDING += "cumprod nancumprod cumulative_prod quantile nanquantile percentile nanpercentile".split()
ROUNDING += "logsumexp softmax average cov corrcoef erfinv expit sinc".split()
# These keep a floating type, and take any other for double.
FLOATING = "logsumexp softmax cov corrcoef erfinv expit sinc".split()
# These only move or negate, so the sign of a zero must be NumPy's.
MOVING = "real imag conj asarray ravel tril triu meshgrid flip roll concat pad where stack tile repeat take".split()


def expected_type(name, dtype, want):
    """NumPy's, but for the differences that docs/numpy.md lists."""
    if name == "angle" and dtype.kind in "biu" and dtype.itemsize == 1:
        return np.dtype("f4")
    if name in FLOATING or (name == "vander" and dtype.kind in "fc"):
        return dtype if dtype.kind in "fc" else np.dtype("f8")
    if name == "histogram2d" and want.shape == (4, 8):
        return np.dtype("i8")
    if name == "histogram2d" and want.shape == (5,) and dtype.kind == "f":
        return dtype
    return np.dtype("?") if name == "conj" and dtype.kind == "b" else want.dtype


def compare(name, dtype, with_values):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        expected = [np.asarray(each) for each in CASES[name](reference, Inputs(reference, dtype))]
    results = CASES[name](sn, Inputs(sn, dtype))
    assert all(isinstance(result, (Array, bool)) for result in results)
    results = [sn.asarray(result) for result in results]
    assert [(got.dtype, got.shape) for got in results] == [
        (expected_type(name, dtype, want), want.shape) for want in expected
    ], dtype
    if not with_values:
        return
    sn.eval(*results)
    for number, (result, want) in enumerate(zip(results, expected, strict=True)):
        got, where = np.asarray(result), f"{dtype}, result {number}"
        if name in ROUNDING and want.dtype.kind in "fc":
            eps = max(np.finfo(each).eps for each in (dtype, want.dtype) if each.kind in "fc")
            eps = max(eps, 0 if sn.current_device().has_float64 else np.finfo("f4").eps)
            np.testing.assert_allclose(got, want, rtol=16 * eps, atol=16 * eps, err_msg=where)
        else:
            np.testing.assert_array_equal(got, want, err_msg=where)
        if name in MOVING and want.dtype.kind == "f":
            np.testing.assert_array_equal(np.signbit(got)[got == 0], np.signbit(want)[want == 0], err_msg=where)


@pytest.mark.parametrize("name", CASES)
def test_function(name, request):
    refused = [each for each in ALL_DTYPES if each.kind == "c" and name in REFUSED]
    dtypes = [each for each in ALL_DTYPES if each not in refused and not (each.kind == "b" and name in NOT_FOR_MASKS)]
    in_turn = dtypes[list(CASES).index(name) % len(dtypes)]
    for dtype in dtypes:
        with_values = request.config.getoption("every_type") or dtype == in_turn
        if with_values or name not in WAITING:
            compare(name, dtype, with_values)
    for dtype in refused:
        with pytest.raises(TypeError):
            CASES[name](sn, Inputs(sn, dtype))


@pytest.mark.parametrize(
    ("work", "cause"),
    [
        (lambda a: np.asarray(sn.nanargmax(sn.array(np.full((2, 3), np.nan, "f4")), 1)), "nothing but NaN"),
        (lambda a: sn.quantile(a, 1.5), r"outside \[0, 1\]"),
        (lambda a: np.asarray(sn.percentile(a, sn.array([50.0, -1]))), r"outside \[0, 100\]"),
        (lambda a: sn.histogram(a, 0), "count of bins"),
        (lambda a: sn.histogram(a / 0), "not a finite range"),
        (lambda a: sn.histogram(a, 10**4, (1e6, 1e6 + 1)), "cannot hold the edges"),
        (lambda a: np.asarray(sn.histogram(a, sn.array([1.0, 0]))[0]), "less than the one before"),
        (lambda a: sn.bincount(sn.array([1, -2])), "-2 is negative"),
        (lambda a: sn.repeat(a, sn.array([1, -1]), 0), "negative"),
        (lambda a: sn.repeat(a, -1), "negative"),
        (lambda a: sn.tile(a, (2**40, 2**40)), r"2\^56"),
        (lambda a: sn.matmul(a, a), r"matmul: the shapes \(2, 3\) and \(2, 3\)"),
        (lambda a: sn.tensordot(a, a, 1), r"tensordot: the shapes \(2, 3\) and \(2, 3\)"),
        (lambda a: sn.vecdot(a, a[:, :1]), r"vecdot: the shapes \(2, 3\) and \(2, 1\)"),
        (lambda a: sn.stack([a, a[0], a], 0), r"stack: the shapes \(2, 3\) and \(3,\)"),
        (lambda a: sn.cumulative_sum(a), "name one axis"),
        (lambda a: sn.sliding_window_view(a, 4, 1), "does not fit"),
        (lambda a: sn.gradient(a[:1], axis=0), "fewer than two"),
        (lambda a: sn.convolve(a, a), "vectors"),
        (lambda a: sn.searchsorted(a, a), "one axis"),
        (lambda a: sn.nonzero(a[0, 0]), "no axes"),
        (lambda a: sn.top_k(a, 4), "cannot take 4 from an axis of 3"),
        (lambda a: sn.split(a, 2, 1), "3 elements do not make 2 equal parts"),
        (lambda a: np.asarray(sn.digitize(a, sn.array([0.0, 2, 1]))), "must rise throughout, or fall"),
        (lambda a: np.asarray(sn.average(a, 1, a[0] * 0)), "add up to 0"),
        (lambda a: sn.average(a, 0, a[0]), r"weights of shape \(3,\)"),
        (lambda a: sn.cov(a[None]), "more than two axes"),
        (lambda a: sn.diag(a[None]), "a vector or a matrix"),
        (lambda a: sn.trapezoid(a, sn.array([0.0, 1])), r"coordinates of shape \(2,\)"),
        (lambda a: sn.polyfit(sn.array([0.0, 1, 2]), a, 1), "each of 3 points"),
        (lambda a: sn.histogram2d(a[0], sn.array([0.0])), "one shape"),
    ],
)
def test_bad_arguments_name_their_cause(work, cause):
    with pytest.raises(Error, match=cause):
        work(sn.array(np.ones((2, 3), "f4")))


@pytest.mark.parametrize("dtype", ["f4", "i1"])
def test_a_partition_has_none_larger_before_its_place(dtype):
    a = sample((3, 50), dtype)
    for parts in (
        np.asarray(sn.partition(sn.array(a), (7, -2))),
        np.take_along_axis(a, np.asarray(sn.argpartition(sn.array(a), (7, -2))), 1),
    ):
        np.testing.assert_array_equal(np.sort(parts), np.sort(a))
        for kth in 7, -2:
            assert (parts[:, :kth] <= parts[:, [kth]]).all() and (parts[:, kth:] >= parts[:, [kth]]).all()
    with pytest.raises(IndexError, match="50 is out of range"):
        sn.partition(sn.array(a), 50)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("name", ["erfinv", "expit", "sinc"])
def test_special_functions_keep_their_digits_at_both_ends(name, dtype):
    small = np.geomspace(1e-30, 0.5, 300)
    x = np.concatenate([small, 1 - small, [0, 1, 1.5], small * (80 if name == "expit" else 1)]).astype(dtype)
    x = np.concatenate([x, -x])
    eps = np.finfo(dtype).eps
    want = getattr(reference, name)(x.astype("f8"))
    np.testing.assert_allclose(
        np.asarray(getattr(sn, name)(sn.array(x))), want, rtol=8 * eps, atol=eps * (name == "sinc")
    )


@pytest.mark.parametrize(("points", "degree", "columns"), [(5000, 6, ()), (7, 2, (3,)), (3, 0, ())])
def test_polyfit(points, degree, columns):
    random = np.random.default_rng(0)
    x, y = random.uniform(50, 150, points), random.normal(size=(points, *columns)).astype("f4")
    np.testing.assert_allclose(
        np.asarray(sn.polyfit(sn.array(x), sn.array(y), degree)), np.polyfit(x, y, degree), rtol=1e-6, strict=True
    )


def test_a_mask_of_one_element_needs_no_wait():
    total = sn.fori_loop(0, 4, lambda _, now: sn.incremented(now, now < 2, 1), sn.zeros(1, "f4"))
    assert total.tolist() == [2]
