"""The Array API standard, 2024.12, against its reference implementation."""

import inspect
import itertools
import operator
import random
import warnings

import array_api_strict as strict
import numpy as np
import pytest
import sinter as sn

strict.set_array_api_strict_flags(api_version="2024.12")
TYPES = list(strict.__array_namespace_info__().dtypes())
PYTHONS_OWN = {
    f"__{name}__" for name in "annotations dict weakref buffer release_buffer static_attributes firstlineno".split()
}
LATER = {"broadcast_shapes", "isin", "eig", "eigvals"}


def functions_of(module):
    named = {name: getattr(module, name) for name in module.__all__ if "flags" not in name.lower()}
    return {name: each for name, each in named.items() if inspect.isfunction(each) and name not in LATER}


@pytest.mark.parametrize("part", ["", "linalg", "fft"])
def test_each_function_takes_the_standards_parameters(part):
    theirs, ours = (getattr(module, part) if part else module for module in (strict, sn))
    assert len(functions_of(theirs)) >= 14
    for name, function in functions_of(theirs).items():
        own = list(inspect.signature(getattr(ours, name)).parameters.values())
        assert getattr(ours, name).__doc__, name
        for place, wanted in enumerate(inspect.signature(function).parameters.values()):
            if wanted.kind == wanted.KEYWORD_ONLY or name == "squeeze" and place == 1:
                assert wanted.name in [each.name for each in own], (name, wanted)
            elif wanted.kind == wanted.POSITIONAL_OR_KEYWORD and name != "from_dlpack":
                assert own[place].name == wanted.name or name in ("tile", "repeat", "unstack"), (name, wanted)
            else:
                assert own[place].kind != wanted.KEYWORD_ONLY, (name, wanted)


def test_the_array_has_the_standards_members():
    members = {name for name in vars(type(strict.ones(1))) if not name.startswith("_") or name.endswith("__")}
    assert {name for name in members if not hasattr(sn.ones((1, 1)), name)} <= PYTHONS_OWN
    assert sn.ones(1).__array_namespace__(api_version="2024.12") is sn
    with pytest.raises(ValueError, match="2030.12"):
        sn.ones(1).__array_namespace__(api_version="2030.12")


def test_inspection():
    info, reference = sn.__array_namespace_info__(), strict.__array_namespace_info__()
    assert info.capabilities() == reference.capabilities() | {"max dimensions": 16}
    assert sn.ones(1).device == info.default_device() and info.default_device() in info.devices()
    for kind in None, "bool", "integral", "numeric", ("bool", "complex floating"):
        assert info.dtypes(kind=kind) == {name: getattr(sn, name) for name in reference.dtypes(kind=kind)}
    assert info.default_dtypes()["real floating"] == sn.asarray(1.0).dtype
    assert info.default_dtypes()["indexing"] == sn.argmax(sn.ones(2)).dtype
    limits = sn.finfo(sn.ones(1, dtype=sn.complex64))
    assert (type(limits.eps), limits.eps, limits.dtype) == (float, 2**-23, sn.float32)
    assert (sn.iinfo(sn.uint64).max, sn.result_type(sn.ones(1, dtype=sn.int8), sn.uint8, 1)) == (2**64 - 1, sn.int16)


class Draw:
    """Random arguments, the same for each namespace that is given the same seed."""

    def __init__(self, xp, seed):
        self.xp, self.rng = xp, random.Random(seed)
        self.name = self.rng.choice(TYPES)
        self.shape = self.extents(self.rng.randrange(4))

    def extents(self, rank):
        return tuple(self.rng.choice([0, 1, 1, 2, 2, 3, 3, 3, 4]) for _ in range(rank))

    def array(self, shape=None, name=None, low=0, high=5):
        source, shape = np.random.default_rng(self.rng.getrandbits(32)), self.shape if shape is None else shape
        values = source.integers(low, high, shape) + (
            1j * source.integers(3, size=shape) if "complex" in (name or self.name) else 0
        )
        return self.xp.asarray(np.asarray(values).astype(name or self.name))

    def inexact(self, shape=None, names=("float32", "float64", "complex64", "complex128")):
        self.name = self.name if self.name in names else self.rng.choice(names)
        return self.array(shape)

    def reals(self, shape=None):
        return self.inexact(shape, ("float32", "float64"))

    def other(self):
        """An array or a number that broadcasts against the first."""
        if self.rng.random() < 0.3:
            return self.rng.choice([True, 2, 1.5, 1j if "complex" in self.name else 3])
        return self.array(tuple(self.one(1, n) for n in self.shape), self.one(self.name, self.rng.choice(TYPES)), 1)

    def matrices(self, square=False):
        rows, columns = self.extents(2)
        return self.inexact((*self.shape[:1], rows, rows if square else columns))

    def definite(self):
        a = self.matrices(square=True)
        return a @ self.xp.conj(a).mT + self.xp.eye(a.shape[-1], dtype=a.dtype)

    def one(self, *choices):
        return self.rng.choice(choices)

    def flag(self):
        return self.one(False, True)

    def dtype(self):
        return self.one(None, getattr(self.xp, self.rng.choice(TYPES)))

    def wider(self):
        return self.one(None, getattr(self.xp, {"f": "float64", "c": "complex128"}.get(self.name[0], "int32")))

    def axis(self, extra=0):
        rank = len(self.shape) + extra
        return self.rng.randrange(-rank, rank)

    def axes(self):
        rank = len(self.shape)
        return self.one(
            None, self.axis() if rank else (), tuple(self.rng.sample(range(rank), self.rng.randint(0, rank)))
        )

    def index(self):
        items = [self.one(slice(None), slice(None, None, -2), slice(n // 2, n), *range(-n, n)) for n in self.shape]
        items.insert(self.rng.randint(0, len(items)), self.one(None, ...))
        return tuple(items)

    def mask(self):
        return self.array(tuple(self.one(n, n, n, 0) for n in self.shape[: self.one(0, 1, 4, 4)]), "bool", high=2)

    def norm(self):
        return self.one("backward", "ortho", "forward")


def written(a, index, value):
    a[index] = value
    return a


def reduction(name, **more):
    return lambda xp, d: getattr(xp, name)(
        d.array(), axis=d.axes(), keepdims=d.flag(), **{k: f(d) for k, f in more.items()}
    )


def transform(name, source):
    if name.endswith("n"):
        return lambda xp, d: getattr(xp.fft, name)(source(d), **d.one({}, {"s": (3,), "axes": (0,)}), norm=d.norm())
    return lambda xp, d: getattr(xp.fft, name)(source(d), n=d.one(None, 1, 4), axis=d.axis(), norm=d.norm())


ELEMENTWISE = {
    name: len(inspect.signature(each).parameters)
    for name, each in functions_of(strict).items()
    if each.__module__.endswith("elementwise_functions") and name != "clip"
}
OPERATORS = "add sub mul truediv floordiv mod pow and_ or_ xor lshift rshift".split()
CASES = {
    **{
        name: lambda xp, d, name=name, n=n: getattr(xp, name)(*[d.array(low=1), d.other()][:n][:: d.one(1, -1)])
        for name, n in ELEMENTWISE.items()
    },
    **{
        f"operator {name}": lambda xp, d, name=name: getattr(operator, name)(
            *[d.array(low=1), d.other()][:: d.one(1, -1)]
        )
        for name in [*OPERATORS, "lt", "le", "gt", "ge", "eq", "ne"]
    },
    **{
        f"in place {name}": lambda xp, d, name=name: getattr(operator, "i" + name.rstrip("_"))(
            d.array(low=1), d.other()
        )
        for name in OPERATORS
    },
    **{name: reduction(name) for name in "min max mean any all count_nonzero".split()},
    **{name: reduction(name, dtype=Draw.wider) for name in ("sum", "prod")},
    **{name: reduction(name, correction=lambda d: d.one(0, 0.5, 1)) for name in ("var", "std")},
    **{
        name: lambda xp, d, name=name: getattr(xp, name)(d.array(), axis=d.one(None, d.axis()), keepdims=d.flag())
        for name in ("argmin", "argmax")
    },
    **{
        name: lambda xp, d, name=name: getattr(xp, name)(
            d.array(), axis=d.one(None, d.axis()), dtype=d.wider(), include_initial=d.flag()
        )
        for name in ("cumulative_sum", "cumulative_prod")
    },
    **{
        name: lambda xp, d, name=name: getattr(xp, name)(d.array(), axis=d.axis(), descending=d.flag())
        for name in ("sort", "argsort")
    },
    **{
        name: lambda xp, d, name=name: getattr(xp, name)(d.array())
        for name in "unique_all unique_counts unique_inverse nonzero matrix_transpose".split()
    },
    **{
        name: lambda xp, d, name=name: getattr(xp, name)(d.one(d.shape, 3), dtype=d.dtype(), device=None)
        for name in ("zeros", "ones")
    },
    **{
        name: lambda xp, d, name=name: getattr(xp, name)(d.array(), dtype=d.dtype())
        for name in ("zeros_like", "ones_like")
    },
    **{name: lambda xp, d, name=name: getattr(xp, name)(d.array(), k=d.one(-9, -1, 0, 2)) for name in ("tril", "triu")},
    **{name: transform(name, Draw.inexact) for name in "fft ifft irfft hfft fftn ifftn irfftn".split()},
    **{name: transform(name, Draw.reals) for name in "rfft ihfft rfftn".split()},
    **{
        name: lambda xp, d, name=name: getattr(xp.fft, name)(d.inexact(), axes=d.axes() or None)
        for name in ("fftshift", "ifftshift")
    },
    **{
        name: lambda xp, d, name=name: getattr(xp.fft, name)(d.one(1, 6), d=0.5, dtype=d.one(None, xp.float32))
        for name in ("fftfreq", "rfftfreq")
    },
    **{
        name: lambda xp, d, name=name: getattr(xp.linalg, name)(d.definite())
        for name in "det slogdet inv eigvalsh pinv matrix_rank svdvals".split()
    },
    "arange": lambda xp, d: xp.arange(
        d.one(0, 5, 2.5), d.one(None, 9, -3), d.one(1, -2, 0.5), dtype=d.one(None, xp.float32)
    ),
    "asarray": lambda xp, d: xp.asarray(
        d.one(True, 2, 1.5, [[1, 2.5]], [], [[], []], [True, 2], (1j, 0), d.array()), dtype=d.wider()
    ),
    "astype": lambda xp, d: xp.astype(d.array(), d.dtype() or xp.complex64, copy=d.flag()),
    "broadcast_arrays": lambda xp, d: xp.broadcast_arrays(d.array(), d.array(d.shape[1:])),
    "broadcast_to": lambda xp, d: xp.broadcast_to(d.array(), (*d.extents(1), *d.shape)),
    "clip": lambda xp, d: xp.clip(d.array(), min=d.one(None, 1, d.array(high=2)), max=d.one(None, 3, d.array(low=2))),
    "concat": lambda xp, d: xp.concat([d.array(), d.array(name=d.one(d.name, *TYPES))], axis=d.one(None, d.axis())),
    "diff": lambda xp, d: xp.diff(
        d.array(), axis=d.axis(), n=d.one(0, 1, 2), prepend=d.one(None, d.array()), append=d.one(None, d.array())
    ),
    "expand_dims": lambda xp, d: xp.expand_dims(d.array(), axis=d.axis(1)),
    "eye": lambda xp, d: xp.eye(d.one(0, 3), d.one(None, 0, 2), k=d.one(-1, 0, 2**40), dtype=d.dtype()),
    "flip": lambda xp, d: xp.flip(d.array(), axis=d.axes()),
    "full": lambda xp, d: xp.full(d.shape, d.one(True, 3, 1.5), dtype=d.wider()),
    "full_like": lambda xp, d: xp.full_like(d.array(), 1, dtype=d.dtype()),
    "linspace": lambda xp, d: xp.linspace(d.one(0, -1.5, 1j), 4, d.one(0, 1, 5), endpoint=d.flag()),
    "matmul": lambda xp, d: d.array() @ d.array((*d.shape[-1:], *d.extents(d.one(0, 1)))),
    "meshgrid": lambda xp, d: xp.meshgrid(*(d.array((n,)) for n in d.shape), indexing=d.one("xy", "ij")),
    "moveaxis": lambda xp, d: xp.moveaxis(d.array(), d.axis(), d.axis()),
    "permute_dims": lambda xp, d: xp.permute_dims(d.array(), tuple(d.rng.sample(range(len(d.shape)), len(d.shape)))),
    "repeat": lambda xp, d: xp.repeat(
        d.array(), d.one(0, 2, d.array(d.one((), (1,), d.shape[:1]), "uint8")), axis=d.one(None, 0) if d.shape else None
    ),
    "reshape": lambda xp, d: xp.reshape(d.array(), d.one((-1,), d.shape[::-1]), copy=d.one(None, True)),
    "roll": lambda xp, d: xp.roll(d.array(), d.one(-7, 1), axis=d.axes()),
    "searchsorted": lambda xp, d: xp.searchsorted(
        a := d.array((5,)), d.array(), side=d.one("left", "right"), sorter=xp.argsort(a)
    ),
    "squeeze": lambda xp, d: xp.squeeze(d.array(), axis=tuple(i for i, n in enumerate(d.shape) if n == 1 and d.flag())),
    "stack": lambda xp, d: xp.stack((d.array(), d.array(name=d.one(d.name, *TYPES))), axis=d.axis(1)),
    "take": lambda xp, d: xp.take(
        d.array(), d.array(d.extents(1), "int8", -d.shape[axis := d.axis()], d.shape[axis]), axis=axis
    ),
    "take_along_axis": lambda xp, d: xp.take_along_axis(
        d.array(), d.array(name="int32", low=-1, high=1), axis=d.axis()
    ),
    "tensordot": lambda xp, d: xp.tensordot(d.array(), d.array(), axes=d.one(0, len(d.shape), ([-1], [-1]), ((), ()))),
    "tile": lambda xp, d: xp.tile(d.array(), d.extents(d.one(0, 1, 4))),
    "unique_values": lambda xp, d: xp.sort(xp.unique_values(d.array())),
    "unstack": lambda xp, d: xp.unstack(d.array(), axis=d.axis()),
    "vecdot": lambda xp, d: xp.vecdot(d.array(), d.array(d.shape[d.one(0, -1) :]), axis=-1),
    "where": lambda xp, d: xp.where(d.array(name="bool", high=2), *[d.array(), d.other()][:: d.one(1, -1)]),
    "get": lambda xp, d: d.array()[d.index()],
    "set": lambda xp, d: written(d.array(), d.index(), d.array(())),
    "get by mask": lambda xp, d: d.array()[d.mask()],
    "set by mask": lambda xp, d: written(d.array(), d.array(name="bool", high=2), d.array(())),
    "get by indices": lambda xp, d: d.array()[
        tuple(d.one(0, d.array(d.one((), (2,), (3, 1)), "int64", -1, 1)) for _ in d.shape)
    ],
    "cholesky": lambda xp, d: xp.linalg.cholesky(d.definite(), upper=d.flag()),
    "cross": lambda xp, d: xp.linalg.cross(d.array((*d.shape, 3)), d.array((3,))),
    "diagonal": lambda xp, d: xp.linalg.diagonal(d.array(), offset=d.one(-1, 0, 9)),
    "eigh": lambda xp, d: [
        (e := xp.linalg.eigh(d.definite())).eigenvalues,
        e.eigenvectors @ xp.conj(e.eigenvectors).mT,
    ],
    "matrix_norm": lambda xp, d: xp.linalg.matrix_norm(
        d.matrices(), keepdims=d.flag(), ord=d.one("fro", "nuc", 1, -1, 2, -2, xp.inf, -xp.inf)
    ),
    "matrix_power": lambda xp, d: xp.linalg.matrix_power(d.definite(), d.one(-2, 0, 3)),
    "outer": lambda xp, d: xp.linalg.outer(d.array(d.extents(1)), d.array(d.extents(1))),
    "pinv with rtol": lambda xp, d: xp.linalg.pinv(a := d.definite(), rtol=d.one(1e-6, xp.full(a.shape[:-2], 1e-6))),
    "qr": lambda xp, d: [(f := xp.linalg.qr(d.matrices(), mode=d.one("reduced", "complete"))).Q @ f.R, f.Q * 0],
    "solve": lambda xp, d: xp.linalg.solve(a := d.definite(), d.array(d.one(a.shape[-1:], (*a.shape[:-1], 2)))),
    "svd": lambda xp, d: [(f := xp.linalg.svd(d.matrices(), full_matrices=d.flag())).S, f.U * 0, f.Vh * 0],
    "trace": lambda xp, d: xp.linalg.trace(d.array(), offset=d.one(-1, 0, 9), dtype=d.wider()),
    "vector_norm": lambda xp, d: xp.linalg.vector_norm(
        d.inexact(), axis=d.axes(), keepdims=d.flag(), ord=d.one(0, 1, 2, -1, 2.5, xp.inf, -xp.inf)
    ),
}


def arrays_in(result):
    return list(result) if isinstance(result, (tuple, list)) else [result]


@pytest.mark.parametrize("name", CASES)
def test_what_the_reference_accepts_gives_its_result(name, request):
    """Types and shapes need no kernel, so they are compared for many more arguments than values are."""
    accepted, seeds = 0, request.config.getoption("cases")
    for seed in range(seeds):
        try:
            with warnings.catch_warnings(), np.errstate(all="ignore"):
                warnings.simplefilter("ignore")
                want = CASES[name](strict, Draw(strict, f"{name} {seed}"))
        except (TypeError, ValueError, IndexError, ArithmeticError, RuntimeError):
            continue
        got = CASES[name](sn, Draw(sn, f"{name} {seed}"))
        assert isinstance(got, list) == isinstance(want, list)
        assert getattr(got, "_fields", None) == getattr(want, "_fields", None)
        accepted += 1
        for ours, theirs in zip(arrays_in(got), map(np.from_dlpack, arrays_in(want)), strict=True):
            assert (type(ours), ours.dtype, ours.shape) == (sn.Array, theirs.dtype, theirs.shape), seed
            if accepted <= seeds // 40:
                bound = 1e-3 if theirs.dtype.kind in "fc" else 0
                np.testing.assert_allclose(np.asarray(ours), theirs, rtol=bound, atol=bound, err_msg=str(seed))
    assert accepted > 0


@pytest.mark.parametrize("dtype", ["c8", "c16"])
def test_special_values_of_expm1_and_log1p_are_those_of_exp_and_log(dtype):
    parts = [np.nan, np.inf, -np.inf, 0.0, -1.0, 2.0]
    z = np.array([complex(a, b) for a, b in itertools.product(parts, parts) if b >= 0 or b != b], dtype)
    with np.errstate(all="ignore"):
        for got, want in (sn.expm1(z), np.exp(z) - 1), (sn.log1p(z), np.log(z + 1)):
            np.testing.assert_allclose(np.asarray(got.real), want.real, rtol=1e-5)
            np.testing.assert_allclose(np.asarray(got.imag), want.imag, rtol=1e-5)


def test_special_cases_of_reductions():
    nothing, holed = sn.ones(0), sn.asarray([1, sn.nan, 2])
    assert [float(f(nothing)) for f in (sn.sum, sn.prod)] == [0, 1]
    results = [f(nothing) for f in (sn.mean, sn.var, sn.std)] + [sn.var(sn.ones(2), correction=2)]
    results += [f(holed) for f in (sn.min, sn.max, sn.mean, sn.std, sn.sum, sn.prod)]
    assert sn.all(sn.isnan(sn.stack(results)))


def test_copies():
    a = sn.arange(3)
    assert sn.asarray(a) is a and sn.asarray(a, copy=False) is a and sn.astype(a, a.dtype, copy=False) is a
    copies = [
        sn.asarray(a, copy=True),
        sn.astype(a, a.dtype),
        sn.reshape(a, (3,), copy=True),
        sn.from_dlpack(a, copy=True),
    ]
    a[0] = 7
    assert [int(each[0]) for each in copies] == [0] * 4
    for source, dtype in ([1], None), (np.ones(1), None), (a, sn.float32):
        with pytest.raises(ValueError, match="copy"):
            sn.asarray(source, dtype=dtype, copy=False)


def test_the_errors_that_the_standard_names():
    a = sn.ones((2, 3))
    for error, work in [
        (IndexError, lambda: sn.expand_dims(a, axis=3)),
        (IndexError, lambda: a[sn.ones(3, dtype=sn.bool)]),
        (IndexError, lambda: a[..., ...]),
        (ValueError, lambda: sn.squeeze(a, axis=0)),
        (ValueError, lambda: a @ a),
        (ValueError, lambda: a.__iadd__(sn.ones((2, 2, 3)))),
        (TypeError, lambda: float(sn.asarray(1j))),
        (TypeError, lambda: operator.index(sn.asarray(1.0))),
        (OverflowError, lambda: int(sn.asarray(sn.inf))),
        (ValueError, lambda: int(sn.asarray(sn.nan))),
    ]:
        with pytest.raises(error):
            work()
