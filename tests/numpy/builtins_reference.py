"""OpenCL's built-in functions, from its specification. Integers are Python's, and floats as wide as NumPy has them."""

import ctypes.util
import math
from fractions import Fraction

import numpy as np
from scipy import special

PI = 4 * np.arctan(np.longdouble(1))


def _on_integers(rule):
    """`rule` gets the type's limits and its count of bits, and its result wraps."""

    def function(*operands):
        dtype = np.result_type(*operands, "i1" if operands[0].dtype.kind == "b" else operands[0])
        if dtype.kind not in "iu":
            raise TypeError
        limits, bits = np.iinfo(dtype), 8 * dtype.itemsize
        values = [rule(limits, bits, *map(int, each)) % 2**bits for each in zip(*operands, strict=True)]
        return np.array(values, f"u{dtype.itemsize}").view(dtype)

    return function


def _on_floats(rule):
    """A half is computed as a float, and rounded once."""

    def function(*operands):
        dtype = np.result_type(*operands, "f4" if operands[0].dtype.kind != "f" else operands[0])
        result = rule(*(each.astype(np.result_type(dtype, "f4")) for each in operands))
        return result if result.dtype.kind == "b" else result.astype(dtype)

    return function


def _saturated(limits, value):
    return min(max(value, limits.min), limits.max)


def _smoothstep(low, high, x):
    t = np.minimum(np.maximum((x - low) / (high - low), 0), 1)
    return t * t * (3 - 2 * t)


def _fma(a, b, c):
    def exactly(x, y, z):
        if not np.isfinite([x, y]).all() or x == 0 or y == 0:
            return x * y + z
        if not np.isfinite(z):
            return z
        exact = Fraction(float(x)) * Fraction(float(y)) + Fraction(float(z))
        if abs(exact) > 1e308:
            return np.longdouble(x) * y + z
        # On the way to a float, a double that is odd cannot be taken for a tie.
        near = np.float64(exact)
        is_even = near.view("u8") % 2 == 0 and exact != Fraction(near)
        return np.nextafter(near, np.inf if exact > Fraction(near) else -np.inf) if is_even and a.itemsize < 8 else near

    return np.array([exactly(*each) for each in zip(a, b, c, strict=True)]).astype(a.dtype)


def _from_c_library(name):
    """Its long double forms are more exact than SciPy, and right for subnormal numbers."""
    function = getattr(ctypes.CDLL(ctypes.util.find_library("m")), name)
    function.argtypes, function.restype = [ctypes.c_longdouble], ctypes.c_longdouble
    return _in_double(np.vectorize(function))


def _sinpi(x):
    near = np.round(x)
    return np.sin(PI * (x - near)) * (1 - 2 * (near % 2))


def _cospi(x):
    return _sinpi(0.5 - abs(x - 2 * np.round(x / 2)))


def _in_double(function):
    return lambda x: function(x.astype("f8"))


INTEGERS = {
    "add_sat": lambda limits, bits, a, b: _saturated(limits, a + b),
    "sub_sat": lambda limits, bits, a, b: _saturated(limits, a - b),
    "mad_sat": lambda limits, bits, a, b, c: _saturated(limits, a * b + c),
    "hadd": lambda limits, bits, a, b: (a + b) >> 1,
    "rhadd": lambda limits, bits, a, b: (a + b + 1) >> 1,
    "mul_hi": lambda limits, bits, a, b: a * b >> bits,
    "mad_hi": lambda limits, bits, a, b, c: (a * b >> bits) + c,
    "rotate": lambda limits, bits, a, b: (a % 2**bits) * (2**bits + 1) >> (bits - b % bits),
    "clz": lambda limits, bits, a: bits - (a % 2**bits).bit_length(),
    "ctz": lambda limits, bits, a: (a & -a).bit_length() - 1 if a else bits,
    "popcount": lambda limits, bits, a: (a % 2**bits).bit_count(),
    "bitselect": lambda limits, bits, a, b, c: a & ~c | b & c,
}
EXACT = {
    "fma": _fma,
    "mad": lambda a, b, c: a * b + c,
    "mix": lambda a, b, share: a + (b - a) * share,
    "step": lambda edge, x: (~(x < edge)).astype(x.dtype),
    "smoothstep": _smoothstep,
    "fmax": np.fmax,
    "fmin": np.fmin,
    "fmod": np.fmod,
    "maxmag": lambda a, b: np.where(abs(a) > abs(b), a, np.where(abs(b) > abs(a), b, np.fmax(a, b))),
    "minmag": lambda a, b: np.where(abs(a) < abs(b), a, np.where(abs(b) < abs(a), b, np.fmin(a, b))),
    "fdim": lambda a, b: np.where(a <= b, 0, a - b),
    "fract": lambda a: np.where(np.isinf(a), 0, np.minimum(a - np.floor(a), np.nextafter(a.dtype.type(1), 0))),
    "logb": lambda a: np.where(np.isfinite(a) & (a != 0), (np.frexp(a)[1] - 1).astype(a.dtype), np.log(abs(a))),
    "ldexp": lambda a, n: np.ldexp(a, np.clip(np.nan_to_num(n), -9999, 9999).astype("i4")),
    "isnormal": lambda a: np.isfinite(a) & (abs(a) >= np.finfo(a.dtype).smallest_normal),
}
ROUNDED = {
    "erf": _in_double(special.erf),
    "erfc": _in_double(np.vectorize(math.erfc)),
    "tgamma": _from_c_library("tgammal"),
    "lgamma": _from_c_library("lgammal"),
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "exp10": lambda x: 10**x,
    "powr": lambda x, y: np.exp(y * np.log(x)),
    "sinpi": _sinpi,
    "cospi": _cospi,
    "tanpi": lambda x: _sinpi(x) / np.where(_cospi(x) == 0, 0, _cospi(x)),
    "asinpi": lambda x: np.arcsin(x) / PI,
    "acospi": lambda x: np.arccos(x) / PI,
    "atanpi": lambda x: np.arctan(x) / PI,
    "atan2pi": lambda y, x: np.arctan2(y, x) / PI,
}
FUNCTIONS = {name: _on_integers(rule) for name, rule in INTEGERS.items()}
FUNCTIONS |= {name: _on_floats(rule) for name, rule in EXACT.items()} | ROUNDED
