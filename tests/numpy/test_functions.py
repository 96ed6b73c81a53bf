"""Each function against NumPy: values, types and shapes."""

import itertools

import numpy as np
import pytest
from builtins_reference import FUNCTIONS
from harness import ALL_DTYPES, DTYPES, OPERATIONS, assert_same, sn
from values import all_pairs, awkward

TABLE = {name: (arity, ulp) for name, (arity, ulp, _) in OPERATIONS.items()}
EXACT = [name for name, (_, ulp) in TABLE.items() if ulp == 0]
ROUNDED = [name for name, (_, ulp) in TABLE.items() if ulp > 0]


def numpy_function(name):
    return FUNCTIONS.get(name) or getattr(np, name)


def expected(name, *operands):
    """NumPy's answer, but for the differences that the guide lists. None where the types are refused."""
    kinds = {np.result_type(operand).kind for operand in operands}
    if name == "reciprocal" and kinds != {"f"}:
        return 1 / operands[0]
    if name == "round" and kinds == {"b"}:
        return operands[0]
    try:
        result = numpy_function(name)(*operands)
    except TypeError:
        return None
    if result.dtype == np.float16 and not any(np.result_type(operand) == np.float16 for operand in operands):
        return numpy_function(name)(*(operand.astype("f4") for operand in operands))
    return result


@pytest.mark.parametrize("dtype", [*DTYPES, np.dtype("f2")], ids=str)
def test_exact_functions(dtype, schedule):
    a, b = all_pairs(awkward(dtype), awkward(dtype))
    c = a[::-1].copy()
    on_device, results = [sn.array(a), sn.array(b), sn.array(c)], {}
    for name in EXACT:
        arity = TABLE[name][0]
        if (want := expected(name, *[a, b, c][:arity])) is None:
            with pytest.raises(TypeError):
                getattr(sn, name)(*on_device[:arity])
        else:
            results[name] = getattr(sn, name)(*on_device[:arity]), want
    if dtype.kind != "f":
        results["pow"] = (
            on_device[0] ** sn.array(b & ~dtype.type(0) if dtype.kind != "i" else b & 127),
            a ** (b if dtype.kind != "i" else b & 127),
        )
    sn.eval(*(got for got, _ in results.values()))
    for name, (got, want) in results.items():
        # Which of two zeros wins is not specified, and for nextafter of halves NumPy's versions differ.
        if name in ("maximum", "minimum", "fmax", "fmin", "maxmag", "minmag", "fract", "smoothstep") or (
            name,
            dtype,
        ) == ("nextafter", "f2"):
            np.testing.assert_array_equal(np.asarray(got), want, strict=True)
        else:
            assert_same(got, want, name)


@pytest.mark.parametrize("dtype", [np.dtype("f2"), np.dtype("f4"), np.dtype("f8")], ids=str)
def test_rounded_functions_keep_their_bounds_and_ignore_their_neighbours(dtype, schedule):
    random = np.random.default_rng(1)
    spread = random.choice([-1, 1], (2, 30000)) * np.exp(random.uniform(-12, 12, (2, 30000)))
    a, b = np.concatenate(
        [all_pairs(awkward(dtype), awkward(dtype)), spread, random.uniform(-4, 4, (2, 30000))], 1
    ).astype(dtype)
    order = random.permutation(a.size)

    def run(a, b):
        operands = [sn.array(a), sn.array(b)]
        results = [getattr(sn, name)(*operands[: TABLE[name][0]]) for name in ROUNDED]
        sn.eval(*results)
        return [np.asarray(result) for result in results]

    for name, got, shuffled in zip(ROUNDED, run(a, b), run(a[order], b[order]), strict=True):
        arity, ulp = TABLE[name]
        assert_same(shuffled, got[order], name)
        exact = numpy_function(name)(*(x.astype(np.longdouble) for x in [a, b][:arity]))
        want = exact.astype(dtype)
        regular = np.isfinite(want) & np.isfinite(got)
        assert_same(got[~regular], want[~regular], name)
        # These add terms that may cancel.
        scale = np.maximum(abs(want), 1) if name in ("logaddexp", "lgamma") else abs(want)
        unit = np.spacing(np.minimum(scale, np.finfo(dtype).max / 2).astype(dtype))
        assert np.max((abs(got - exact) / unit)[regular]) <= ulp, name


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_remainders_are_exact_at_any_distance(dtype, schedule):
    a, b = np.frombuffer(np.random.default_rng(2).bytes(80000), dtype).reshape(2, -1)
    results = [getattr(sn, name)(sn.array(a), sn.array(b)) for name in ("fmod", "remainder")]
    sn.eval(*results)
    assert_same(results[0], np.fmod(a, b))
    assert_same(results[1], np.remainder(a, b))


def test_promotion():
    arrays = [np.ones(1, dtype) for dtype in ALL_DTYPES]
    names = ["add", "divide", "floor_divide", "less", "bitwise_left_shift", "hypot"]
    for name, a, b in itertools.product(names, arrays, [*arrays, 2, True]):
        want = expected(name, a, b) if name != "hypot" or isinstance(b, np.ndarray) else None
        if want is not None and not (name == "less" and np.result_type(a, b).kind == "c"):
            got = getattr(sn, name)(sn.array(a), sn.array(b) if isinstance(b, np.ndarray) else b)
            assert got.dtype == want.dtype, (name, a.dtype, b)


def test_signed_and_unsigned_compare_exactly():
    a, b = all_pairs(awkward(np.dtype("i8")), np.array([0, 1, 2**63 - 1, 2**63, 2**64 - 1], "u8"))
    cases = [(name, *pair) for name in ["less", "equal", "not_equal", "greater_equal"] for pair in [(a, b), (b, a)]]
    results = [getattr(sn, name)(sn.array(x), sn.array(y)) for name, x, y in cases]
    sn.eval(*results)
    for got, (name, x, y) in zip(results, cases, strict=True):
        assert_same(got, getattr(np, name)(x, y), name)


@pytest.mark.filterwarnings("ignore:Casting complex")
def test_casts(schedule):
    ramp = np.linspace(0, 127, 67)
    sources = [np.resize(awkward(dtype), 67) for dtype in ALL_DTYPES if dtype.kind in "biu"]
    sources += [ramp.astype(dtype) for dtype in ("f2", "f4", "f8")] + [
        (ramp - 1j).astype(each) for each in ("c8", "c16")
    ]
    results = [(array.astype(to), a.astype(to)) for a in sources for array in [sn.array(a)] for to in ALL_DTYPES]
    sn.eval(*(got for got, _ in results))
    for got, want in results:
        assert_same(got, want)


def test_every_half_converts_exactly(schedule):
    halves = np.arange(2**16, dtype="u2").view("f2")
    assert_same(sn.array(halves).astype("f4"), halves.astype("f4"))
    for dtype in ("f4", "f8"):
        ties = (halves[:-1].astype(dtype) + halves[1:]) / 2
        near = np.concatenate(
            [halves, ties, np.nextafter(ties, np.inf), np.nextafter(ties, -np.inf), [65520, 1e9]], dtype=dtype
        )
        assert_same(sn.array(near).astype("f2"), near.astype("f2"))


def test_small_powers():
    a = np.concatenate([awkward(np.dtype("f4")), np.linspace(0.01, 50, 99, dtype="f4")])
    exponents, x = [1, 2, 3, 4, 0.5, 1.5, -1, -2, -3, -0.5, -1.5], sn.array(a)
    results = [x**exponent for exponent in exponents]
    sn.eval(*results)
    for got, exponent in zip(results, exponents, strict=True):
        np.testing.assert_allclose(np.asarray(got), a**exponent, rtol=4e-7, atol=1e-37, err_msg=str(exponent))


def test_ranges():
    cases = [
        (0, 5, 1, "i4"),
        (9, -4, -3, "i1"),
        (0, 1, 0.1, "f4"),
        (0.3, 7, 0.7, "f8"),
        (2**63, 2**63 + 3, 1, "u8"),
        (3, 3, 1, "i8"),
        (0, 9, 0.1, "f2"),
    ]
    for *numbers, dtype in cases:
        assert_same(sn.arange(*numbers, dtype), np.arange(*numbers, dtype=dtype))
    for *numbers, dtype in [
        (0, 1, 11, "f4"),
        (-2, 0.7, 1000, "f8"),
        (5, 9, 1, "f8"),
        (-3, 10, 7, "i4"),
        (0, 1, 0, "f4"),
        (0, 3, 50, "f2"),
        (0, 3, 5, "c8"),
    ]:
        assert_same(sn.linspace(*numbers, dtype=dtype), np.linspace(*numbers, dtype=dtype))


@pytest.mark.parametrize(
    ("shape", "axis"),
    [((1000003,), None), ((40, 5001), 1), ((5001, 130), 0), ((70001, 3), 0), ((30, 41, 50), (0, 2)), ((9000, 7), 1)],
)
def test_sums_and_variances_are_accurate(shape, axis, schedule):
    a = np.random.default_rng(2).normal(100, 1, shape).astype("f4")
    x = sn.array(a)
    results = {"sum": sn.sum(x, axis), "mean": sn.mean(x, axis), "var": sn.var(x, axis), "std": sn.std(x, axis)}
    sn.eval(*results.values())
    for name, got in results.items():
        want = getattr(np, name)(a.astype("f8"), axis=axis)
        np.testing.assert_allclose(np.asarray(got), want, rtol=4e-7 if name in ("sum", "mean") else 4e-5, err_msg=name)
