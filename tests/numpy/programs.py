"""Families of random programs. Each is a function of an array namespace and a seeded generator.

They use only operations that IEEE 754 rounds exactly, and reduce only whole numbers, so every bit must match NumPy's.
Sizes lie round the widths of vectors, tiles and groups.
"""

import contextlib
import random
import sys

import numpy as np
from harness import BORDERS, DTYPES, sn, use_device
from sinter import Error

EDGES = [1, 2, 3, 4, 5, 7, 8, 15, 16, 17, 31, 32, 33, 63, 64, 65]
WIDE = [24, 31, 32, 61, 64, 127, 128, 130, 255, 257, 496, 513, 1030]


def data(xp, rng, shape, dtype="f4", special=False):
    dtype = np.dtype(dtype)
    source = np.random.default_rng(rng.getrandbits(32))
    if dtype.kind == "f":
        values = source.uniform(-4, 4, shape).astype(dtype)
        rare = [np.nan, np.inf, -np.inf, 0.0, -0.0]
    elif dtype.kind == "b":
        return xp.array(source.random(shape) < 0.5)
    else:
        values = source.integers(-20 if dtype.kind == "i" else 0, 40, shape).astype(dtype)
        rare = [np.iinfo(dtype).min, np.iinfo(dtype).max, 0]
    if special:
        values = np.where(source.random(shape) < 0.03, source.choice(np.array(rare, dtype), shape), values)
    return xp.array(np.asarray(values, dtype))


def operand(xp, rng, shape, fresh):
    """An array of the shape, made from `fresh(shape)`. Where it is constant, padded or broadcast, the compiler can see
    that neighbours are equal, which it never can in stored data."""
    kind = rng.choice(["stored", "constant", "broadcast", "padded", "joined"]) if shape else "stored"
    if kind == "stored":
        return fresh(shape)
    if kind == "constant":
        one = fresh(())
        return xp.full(shape, one.item(), one.dtype)
    if kind == "broadcast":
        return xp.broadcast_to(fresh(tuple(rng.choice([1, 1, n]) for n in shape)), shape)
    inner = [rng.choice([1, min(n, 3), rng.randrange(n) + 1]) for n in shape]
    if kind == "joined" and inner[-1] < shape[-1]:
        parts = [(*shape[:-1], inner[-1]), (*shape[:-1], shape[-1] - inner[-1])]
        return xp.concat([operand(xp, rng, part, fresh) for part in parts], -1)
    befores = [rng.randrange(n - kept + 1) for n, kept in zip(shape, inner, strict=True)]
    widths = [(before, n - kept - before) for n, kept, before in zip(shape, inner, befores, strict=True)]
    return xp.pad(fresh(tuple(inner)), widths, rng.choice(["constant", "constant", "edge"]))


def whole(xp, a):
    """Small whole numbers, whose sums are exact in any order."""
    if a.dtype.kind != "f":
        return a
    return xp.floor(xp.clip(xp.where(xp.isnan(a), 0, a), -8, 8)) + 0.0


def random_slice(rng, extent):
    if rng.random() < 0.4:
        return slice(None)
    low = rng.randrange(extent)
    high = rng.randrange(low, extent) + 1
    step = rng.choice([1, 1, 1, 2, 3])
    return slice(low, high, step) if rng.random() < 0.75 else slice(high - 1, low - 1 if low else None, -step)


def random_index(rng, shape):
    return tuple(rng.randrange(-n, n) if rng.random() < 0.2 else random_slice(rng, n) for n in shape)


def partner(xp, rng, pool, shape, dtype=None):
    """An earlier value that broadcasts to the shape, or a new one."""
    fitting = [
        a
        for a in pool
        if a.ndim <= len(shape) and all(n in (1, m) for n, m in zip(a.shape[::-1], shape[::-1], strict=False))
    ]
    if fitting and rng.random() < 0.6:
        return rng.choice(fitting)
    own = tuple(
        n if rng.random() < 0.8 else 1 for n in shape[rng.randrange(len(shape) + 1) if rng.random() < 0.3 else 0 :]
    )
    dtype = dtype or rng.choice(DTYPES)
    return operand(xp, rng, own, lambda part: data(xp, rng, part, dtype, special=True))


def arithmetic(xp, rng, pool, a):
    b = partner(xp, rng, pool, a.shape) if rng.random() < 0.75 else rng.randrange(1, 9)
    kind = np.result_type(a.dtype, getattr(b, "dtype", 1)).kind
    names = [
        "add",
        "multiply",
        "divide",
        "less",
        "equal",
        "greater_equal",
        "maximum",
        "minimum",
        "floor_divide",
        "remainder",
    ]
    names += {"f": ["subtract"], "b": ["bitwise_xor"]}.get(
        kind, ["subtract", "bitwise_and", "bitwise_left_shift", "bitwise_right_shift"]
    )
    name = rng.choice(names)
    result = getattr(xp, name)(a, b)
    return result + 0.0 if kind == "f" and name in ("maximum", "minimum") else result


def selection(xp, rng, pool, a):
    return xp.where(partner(xp, rng, pool, a.shape, "?"), a, partner(xp, rng, pool, a.shape))


def conversion(xp, rng, pool, a):
    dtype = rng.choice(DTYPES)
    return (xp.abs(whole(xp, a)) if a.dtype.kind == "f" and dtype.kind in "iu" else a).astype(dtype)


def rearrangement(xp, rng, pool, a):
    if a.ndim == 0:
        return xp.broadcast_to(a, (rng.choice(EDGES),))
    axis = rng.randrange(a.ndim)
    kind = rng.choice(["index", "index", "transpose", "reshape", "flip", "roll", "concat", "pad", "broadcast"])
    if kind == "index":
        return a[random_index(rng, a.shape)]
    if kind == "transpose":
        return xp.transpose(a, rng.sample(range(a.ndim), a.ndim))
    if kind == "reshape":
        first = rng.choice([n for n in range(1, 70) if a.size % n == 0])
        return xp.reshape(a, rng.choice([(first, -1), (-1, first), (-1,), (first, 1, -1)]))
    if kind == "flip":
        return xp.flip(a, axis)
    if kind == "roll":
        return xp.roll(a, rng.randrange(-70, 70), rng.choice([axis, axis, None]))
    if a.size > 20000:
        return a
    if kind == "concat":
        pieces = [
            a[(slice(None),) * axis + (random_slice(rng, a.shape[axis]),)] for _ in range(rng.choice([2, 2, 3, 11]))
        ]
        return xp.concat(pieces, axis)
    if kind == "pad":
        return xp.pad(a, [(rng.randrange(5), rng.randrange(3)) for _ in a.shape], rng.choice(BORDERS))
    return xp.broadcast_to(a[..., None], (*a.shape, rng.randrange(1, 5))) if a.ndim < 4 else a


def reduction(xp, rng, pool, a):
    name = rng.choice(["sum", "sum", "min", "max", "any", "all", "argmin", "argmax", "mean", "prod"])
    if a.ndim == 0:
        return a
    axis = rng.choice([None, rng.randrange(a.ndim), tuple(rng.sample(range(a.ndim), rng.randrange(1, a.ndim + 1)))])
    if name.startswith("arg") and isinstance(axis, tuple):
        axis = axis[0]
    if name == "mean":
        a = whole(xp, a.astype(rng.choice(["f4", "f8"])))
    if name in ("sum", "prod"):
        a = whole(xp, a)
    if name == "prod" and a.dtype.kind == "f":
        a = xp.sign(a)
    result = getattr(xp, name)(a, axis=axis, keepdims=rng.random() < 0.5)
    return result + 0.0 if result.dtype.kind == "f" else result


def write(xp, rng, pool, a):
    index = random_index(rng, a.shape)
    part = a[index]
    value = rng.choice(
        [lambda: part + part, lambda: xp.flip(part), lambda: 1, lambda: data(xp, rng, part.shape[1:], a.dtype)]
    )
    return xp.assigned(a, index, value())


def anything(xp, rng):
    shape = tuple(rng.choice(EDGES[: 16 - 3 * axis]) for axis in range(rng.randrange(4)))[::-1]
    pool = [data(xp, rng, shape, rng.choice(DTYPES), special=True)]
    steps = [arithmetic] * 4 + [rearrangement] * 4 + [selection, conversion, reduction, reduction, write, write]
    for _ in range(rng.randrange(4, 12)):
        pool.append(rng.choice(steps)(xp, rng, pool, rng.choice(pool[-2:])))
        if rng.random() < 0.05:
            xp.eval(pool[-1])
    return [pool[-1], rng.choice(pool)]


def rows(xp, rng):
    length = rng.choice(EDGES[1:] + WIDE + [4096, 4099, 9000, 20001, 70001])
    leading = rng.choice([(), (rng.choice(EDGES),), (3, 5), (300,)] if length < 5000 else [(), (3,), (18,)])
    shape, axis = (
        ((*leading, length), -1) if length % 3 or rng.random() < 0.5 else ((*leading, 3, length // 3), (-2, -1))
    )
    x = whole(xp, data(xp, rng, shape, rng.choice(["f4", "f4", "f8", "i2"])))
    shifted = x - xp.max(x, axis=axis, keepdims=True)
    costly = xp.floor(xp.sqrt(-shifted + 0) * 3) + 1
    total = xp.sum(costly, axis=axis, keepdims=True)
    choices = [costly / total, total + xp.min(x, axis=axis, keepdims=True), x - xp.mean(x, axis=axis, keepdims=True)]
    return rng.sample([*choices, xp.argmin(xp.roll(costly, 1, -1), axis=-1)], rng.choice([1, 1, 2]))


def columns(xp, rng):
    shape = (rng.choice([9, 33, 257, 600, 5000]), *rng.choice([(rng.choice(EDGES),), (130,), (1030,), (5, 36)]))
    x = whole(xp, data(xp, rng, shape, rng.choice(["f4", "f8", "u1", "?"])))
    choices = [
        x - xp.mean(x, axis=0),
        xp.sum(x[1:], axis=0),
        xp.argmax(x, axis=0),
        xp.max(x, axis=0),
        xp.sum(x[:, ::2]),
    ]
    return rng.sample(choices, 2)


def nested(xp, rng):
    count, centres, dims = rng.choice([33, 257, 1000]), rng.choice([3, 10, 32, 70]), rng.choice([2, 3, 16, 40])
    points, others = whole(xp, data(xp, rng, (count, dims))), whole(xp, data(xp, rng, (centres, dims)))
    xp.eval(points, others)
    gaps = points[:, None, :] - others[None, :, :]
    distances = xp.sum(gaps**2, axis=2)
    side = rng.choice([2, 3, 4])
    picture = whole(xp, data(xp, rng, (side * rng.choice(EDGES), side * rng.choice(EDGES))))
    blocks = xp.reshape(picture, (-1, side, picture.shape[1] // side, side))
    choices = [
        xp.argmin(distances, axis=1),
        xp.sum(gaps * (distances % 7)[..., None], axis=1) + 0.0,
        xp.max(blocks, axis=(1, 3)),
        xp.sum(points[:, :, None] * xp.transpose(others)[None], axis=1) + 0.0,
    ]
    return [rng.choice(choices)]


def _shifted(a, offsets, halo):
    return a[tuple(slice(h + o, n - h + o) for o, h, n in zip(offsets, halo, a.shape, strict=True))]


def stencils(xp, rng):
    line, plane = (rng.choice([100, 511, 3000, 9001]),), (rng.choice([17, 40, 75]), rng.choice(WIDE))
    volume = (rng.choice([9, 20]), rng.choice([13, 37]), rng.choice(WIDE[:7]))
    shape = rng.choice([line, plane, line, plane, volume, (20, rng.choice(WIDE[:7]), 3)])
    dtype = rng.choice(["f4", "f4", "f4", "f8", "i4", "u1"])
    fields = [data(xp, rng, shape, dtype) for _ in range(rng.choice([1, 1, 2]))]
    halo = [0 if n < 8 or rng.random() < 0.1 else rng.choice([1, 1, 1, 2]) for n in shape]
    taps = [[rng.randint(-h, h) for h in halo] for _ in range(rng.randrange(2, 6))]
    interior = tuple(slice(h, -h or None) for h in halo)
    styles = rng.sample(["shrink", "interior", "boundary", "roll", "concat", *BORDERS], rng.choice([1, 1, 1, 2]))
    weight = 0.3 if np.dtype(dtype).kind == "f" else 3

    def mix(terms):
        total = terms[0] * weight
        for term in terms[1:]:
            total = total * weight - term
        return total

    for step in range(rng.choice([2, 3, 5, 11])):
        style = styles[step % len(styles)]
        if style == "shrink" and any(n <= 4 * h for n, h in zip(fields[0].shape, halo, strict=True)):
            break
        updated = []
        for u, v in zip(fields, fields[::-1], strict=True):
            if style == "roll":
                u = u + mix([xp.roll(v, tap, tuple(range(v.ndim))) for tap in taps])
            elif style == "concat":
                u = u + mix([xp.concat([v[..., 1:], v[..., -1:]], -1), xp.concat([v[:1], v[:-1]], 0), v])
            elif style in BORDERS:
                padded = xp.pad(v, [(h, h) for h in halo], style)
                u = u + mix([_shifted(padded, tap, halo) for tap in taps])
            else:
                inner = u[interior] + mix([_shifted(v, tap, halo) for tap in taps])
                u = inner if style == "shrink" else xp.assigned(u, interior, inner)
            if style == "boundary":
                u = xp.assigned(xp.assigned(u, (..., -1), u[..., -2]), 0, 1)
            updated.append(u)
        fields = updated
    return fields


def staggered(xp, rng):
    """Fields of slightly different shapes, as on Yee's grid."""
    n, m = rng.choice([17, 40]), rng.choice(WIDE[1:])
    e, hx, hy = data(xp, rng, (n, m)), data(xp, rng, (n, m - 1)), data(xp, rng, (n - 1, m))
    for step in range(rng.choice([1, 2, 3, 9])):
        hx = hx - 0.5 * (e[:, 1:] - e[:, :-1])
        hy = hy + 0.5 * (e[1:] - e[:-1])
        curl = hy[1:, 1:-1] - hy[:-1, 1:-1] - hx[1:-1, 1:] + hx[1:-1, :-1]
        e = xp.assigned(e, (slice(1, -1), slice(1, -1)), e[1:-1, 1:-1] + 0.5 * curl)
        e = xp.assigned(e, (n // 2, m // 2), e[n // 2, m // 2] + 0.1 * step)
    return [e, hx, hy]


def loops(xp, rng):
    shape = rng.choice([(rng.choice(EDGES + WIDE),), (rng.choice(EDGES), rng.choice(WIDE))])
    steps = rng.choice([5, 12, 33, 100])
    x, before, forcing = data(xp, rng, shape), data(xp, rng, shape[-1:]), data(xp, rng, (steps, *shape))
    count = xp.full(shape, 0, "i4")
    forced, leapfrog = rng.random() < 0.5, rng.random() < 0.5
    kept = x
    for step in range(steps):
        new = xp.where(x * x < 4, x * rng.uniform(-2, 2), x / (step + 2)) + (forcing[step] if forced else 0.25)
        x, before = (new - 0.5 * before, x) if leapfrog else (new, before)
        count = count + (x > 0)
        kept = x if step == steps // 2 else kept
    return rng.choice([[x], [x, count], [count, before], [x, kept], [xp.sum(count, axis=-1)]])


def masked_iterations(xp, rng):
    """Elements stop changing at different steps. They may wake again, if a later step has other scalars."""
    shape, dtype = (rng.choice(EDGES + WIDE),), rng.choice(["f4", "f8", "i2"])
    x, count = data(xp, rng, shape, dtype, special=True), xp.full(shape, 0, rng.choice(["i4", "u1"]))
    steps, wakes = rng.choice([20, 41]), rng.random() < 0.5
    for step in range(steps):
        active = x * x < (5000 if wakes and step == steps - 5 else 50)
        x, count = xp.where(active, x * 2 + 1, x), count + active
    return [x, count]


def transposes(xp, rng):
    shape = (*rng.choice([(), (), (3,)]), rng.choice(WIDE[:10] + [16, 17]), rng.choice(WIDE[:10] + [16, 17]))
    axes = (1, 0) if len(shape) == 2 else rng.choice([(0, 2, 1), (2, 0, 1), (2, 1, 0)])
    a, b = (data(xp, rng, shape, rng.choice(DTYPES)) for _ in range(2))
    turned = xp.transpose(a * b if rng.random() < 0.5 else a, axes)
    return [rng.choice([turned, turned[1:, ..., 2:], turned + data(xp, rng, turned.shape)])]


def writes(xp, rng):
    """Chains of small writes, which work in place unless something else can see the old values."""
    a = data(xp, rng, (rng.choice([5, 12, 33]), rng.choice(EDGES[3:])), rng.choice(["f4", "i4", "u1"]))
    seen = []
    for _ in range(rng.choice([1, 3, 10])):
        row, other = rng.randrange(a.shape[0]), rng.randrange(a.shape[0])
        if rng.random() < 0.15:
            seen.append(rng.choice([a, a[row] * 2]))
        a = rng.choice([
            lambda a=a, row=row, other=other: xp.assigned(a, row, a[other] + 1),
            lambda a=a, row=row: xp.assigned(a, (row, slice(1, None)), a[row, :-1]),
            lambda a=a, row=row: xp.assigned(a, (slice(None), 1), xp.max(a, axis=1) + a[row, 1]),
        ])()  # fmt: skip
        if rng.random() < 0.2:
            xp.eval(a)
    return [a, *seen]


def places(xp, rng, shape, low, end, dtype="i8"):
    source = np.random.default_rng(rng.getrandbits(32))
    return operand(xp, rng, shape, lambda part: xp.array(np.asarray(source.integers(low, end, part), dtype)))


def random_picks(xp, rng, shape):
    """Subscripts with arrays of indices or a mask among them."""
    source = np.random.default_rng(rng.getrandbits(32))
    index = list(random_index(rng, shape))
    first = rng.randrange(len(shape))
    if rng.random() < 0.35:
        end = rng.randrange(first, len(shape)) + 1
        index[first:end] = [operand(xp, rng, shape[first:end], lambda part: xp.array(source.random(part) < 0.6))]
    else:
        common = rng.choice([(), (rng.choice(EDGES),), (rng.choice(EDGES),), (3, rng.choice(EDGES)), (130,)])
        for axis in {first, rng.randrange(len(shape))}:
            dtype = rng.choice(["i8", "i4", "i2", "u4", "u8"])
            low = -shape[axis] if dtype[0] == "i" else 0
            index[axis] = places(xp, rng, common[rng.randrange(2) :], low, shape[axis], dtype)
    if rng.random() < 0.2:
        index.insert(rng.randrange(len(index) + 1), None)
    return tuple(index)


def picking(xp, rng, pool, a):
    return a[random_picks(xp, rng, a.shape)] if a.ndim else a


def scattering(xp, rng, pool, a):
    if a.ndim == 0:
        return a
    a = whole(xp, a)
    index = random_picks(xp, rng, a.shape)
    part = a[index]
    value = rng.choice([lambda: xp.flip(part), lambda: True, lambda: whole(xp, data(xp, rng, part.shape[1:], a.dtype))])
    return rng.choice([xp.assigned, xp.assigned, xp.incremented, xp.accumulated])(a, index, value())


def ordering(xp, rng, pool, a):
    if a.ndim == 0:
        return a
    axis = rng.randrange(a.ndim)
    return rng.choice([
        lambda: xp.cumsum(whole(xp, a), axis),
        lambda: xp.sort(whole(xp, a), axis),
        lambda: xp.take_along_axis(a, xp.argsort(a, axis), axis),
        lambda: xp.sliding_window_view(a, min(a.shape[axis], 3), axis),
    ])()  # fmt: skip


def indexing(xp, rng):
    """Gathers, scatters and primitives, among whatever they may fuse with."""
    shape = tuple(rng.choice(EDGES[1 : 16 - 3 * axis]) for axis in range(rng.randrange(1, 4)))[::-1]
    pool = [data(xp, rng, shape, rng.choice(DTYPES), special=True)]
    steps = [picking, scattering, ordering] * 2 + [
        picking,
        arithmetic,
        arithmetic,
        rearrangement,
        rearrangement,
        reduction,
        write,
    ]
    for _ in range(rng.randrange(3, 7)):
        result = rng.choice(steps)(xp, rng, pool, rng.choice(pool[-2:]))
        if 0 < result.size < 30000 and result.ndim < 5:
            pool.append(result)
    return [pool[-1], rng.choice(pool)]


def lookups(xp, rng):
    """Tables that are read inside loops, reductions and stencils."""
    size, shape = rng.choice([7, 64, 200]), (rng.choice([17, 40]), rng.choice(WIDE[:8]))
    table = xp.abs(data(xp, rng, (size,), "i4")) * 7 % size
    x = xp.abs(data(xp, rng, shape, "i4")) % size
    kind = rng.choice(["loop", "stencil", "rows"])
    for _ in range(rng.choice([2, 9]) if kind != "rows" else 0):
        x = table[x] if kind == "loop" else table[(xp.roll(x, 1, 0) + 3 * xp.roll(x, -1, 1) + x * x) % size]
    rows = data(xp, rng, (size, rng.choice([3, 40])), "i2")[x]
    return [x] if kind != "rows" else [rows - xp.max(rows, axis=-1, keepdims=True), xp.sum(rows, axis=1)]


def small_numbers(xp, rng, shape, dtype):
    values = np.random.default_rng(rng.getrandbits(32)).integers(0 if dtype in ("u1", "?") else -3, 6, shape)
    return xp.array(np.asarray(values % 2 if dtype == "?" else values, dtype))


def primitives(xp, rng):
    """Each primitive, on operands that are constant, padded or broadcast, and long enough for vectors and blocks."""
    length, bins = rng.choice([16, 33, 203, 1030, 9001]), rng.choice([1, 3, 40, 700])
    shape = rng.choice([(length,), (length,), (rng.choice([3, 17]), length), (length, rng.choice([3, 17]))])
    axis, dtype = rng.randrange(len(shape)), rng.choice(["f4", "f4", "f8", "i4", "i8", "u1"])

    def values(shape=shape, dtype=dtype):
        return operand(xp, rng, shape, lambda part: small_numbers(xp, rng, part, dtype))

    def at(shape=shape):
        return places(xp, rng, shape, 0, bins)

    counting = [
        lambda: xp.bincount(xp.ravel(at())),
        lambda: xp.bincount(at((length,)), values((length,))),
        lambda: xp.histogram(values(), bins, (-3, 5))[0],
        lambda: xp.accumulated(values((bins,)), at(), rng.choice([values, lambda: 1])()),
        lambda: xp.accumulated(values((bins, 20)), at((length,)), values((length, 20))),
    ]
    others = [
        lambda: xp.assigned(values((bins,)), at(), values()),
        lambda: values((bins,))[at()],
        lambda: values()[values(dtype="?")],
        lambda: xp.cumsum(values(), axis),
        lambda: xp.cumprod(xp.sign(values()), axis),
        lambda: xp.sort(values(), axis),
        lambda: xp.argsort(values(), axis),
        lambda: xp.unique_counts(values())[1],
        lambda: xp.searchsorted(xp.sort(values((bins,))), values()),
        lambda: xp.matmul(values((5, length)), values((length, 17))),
        lambda: getattr(xp, rng.choice(["sum", "max", "argmin"]))(values(), axis),
        lambda: xp.prod(xp.sign(values()), axis),
    ]
    return [rng.choice(counting)() + 0, rng.choice(others)() + 0]


def tiled_reductions(xp, rng):
    """Operands that run along different axes, under reductions."""
    shape = (*rng.choice([(), (), (3,)]), rng.choice([16, 33, 130, 300]), rng.choice([17, 64, 129, 260]))
    dtype, order = rng.choice(["f4", "f4", "f8", "i2"]), (*range(len(shape) - 2), len(shape) - 1, len(shape) - 2)
    turned = small_numbers(xp, rng, tuple(shape[axis] for axis in order), dtype)
    mixed = small_numbers(xp, rng, shape, dtype) * xp.transpose(turned, order) + 1
    axis = rng.choice([None, -1, -2])
    return [getattr(xp, name)(mixed, axis=axis) for name in rng.sample(["sum", "max", "argmin", "argmax"], 2)]


def moving_slices(xp, rng):
    """The same step at several places, some of which overlap, so that not all may share a plan."""
    length, width = rng.choice([60, 130]), rng.choice([1, 1, 3, 20])
    shape, axis = rng.choice([((length,), 0), ((length, 5), 0), ((7, length), 1), ((length, length), 1)])
    a, b = data(xp, rng, shape), data(xp, rng, shape)
    stride, settles = rng.choice([1, 1, 2]), rng.random() < 0.7

    def part(start):
        return (slice(None),) * axis + (slice(start, start + width * stride, stride),)

    for _ in range(6):
        i, j = (rng.randrange(1, length - width * stride) for _ in range(2))
        read = a[part(j)] - a[part(i - 1)]
        a = xp.assigned(a, part(i), read * b[part(j)])
        b = xp.assigned(b, part(i), read + b[part(i - 1)])
        if settles:
            xp.eval(a, b)
    return [a, b]


def ensembles(xp, rng):
    """Lines of a few elements, which a step mixes. Now and then it mixes the lines too, and is then no one kernel."""
    width, lines = rng.choice([2, 3, 4, 8]), rng.choice([(), (1,), (3,), (17,), (64,), (257,), (1030,), (5, 33)])
    axis, steps = rng.choice([0, len(lines)]), rng.choice([4, 7, 20, 45])
    shape, dtype = (*lines[:axis], width, *lines[axis:]), rng.choice(["f4", "f4", "f8"])
    x, total, clock = data(xp, rng, shape, dtype), data(xp, rng, lines, dtype), data(xp, rng, (), dtype)
    table, forcing = data(xp, rng, (9,), dtype), data(xp, rng, (2 * steps, *shape), dtype)
    weights = data(xp, rng, tuple(width if each == axis else 1 for each in range(len(shape))), dtype)

    def part(a, index):
        return a[(slice(None),) * axis + (index,)]

    def joined(x, step):
        pieces = [part(x, slice(k, k + 1)) * part(x, slice(k - 1, k or None)) + 1 for k in range(width)]
        return xp.concat(pieces, axis)

    def accepted(x, step):
        proposal = x + forcing[step]
        return xp.where(xp.sum(whole(xp, proposal), axis=axis, keepdims=True) < 0, proposal, x)

    moves = [
        joined,
        accepted,
        lambda x, step: x - xp.roll(x, 1, axis) * weights,
        lambda x, step: xp.flip(x, axis) / (step + 2) + forcing[2 * (steps - step) - 1],
        lambda x, step: x - xp.max(x, axis=axis, keepdims=True) + clock,
        lambda x, step: x + xp.argmin(x, axis=axis, keepdims=True).astype(dtype),
        lambda x, step: xp.assigned(x, (slice(None),) * axis + (0,), part(x, -1) - total),
        lambda x, step: x + part(xp.pad(x, [(int(each == axis), 0) for each in range(x.ndim)], "constant"), slice(-1)),
        lambda x, step: x + table[xp.abs(whole(xp, x)).astype("i4")],
        lambda x, step: x + xp.roll(x, 1, -1 - axis % 2),
    ]
    body, kept = rng.sample(moves, rng.choice([1, 2, 3])), []
    keeps_at = rng.choice([None, None, steps // 2, steps - 2])
    for step in range(steps):
        for move in body:
            x = move(x, step)
        x, total, clock = xp.clip(x, -6, 6) * 0.75 + 0.0, total * 0.5 + part(x, 1), clock + 0.125
        kept += [x] * (step == keeps_at)
    return rng.choice([[x], [total], [x, total, clock], [xp.max(x) + 0.0, clock]]) + kept


def recurrences(xp, rng):
    """Writes at a moving index, which read what earlier steps wrote, or will write, or nothing of the kind."""
    length, lines = rng.choice([14, 33, 70, 72]), rng.choice([(), (5,), (16,), (67,), (300,), (3, 20), (33, 2)])
    axis, dtype = rng.randrange(len(lines) + 1), rng.choice(["f4", "f4", "f8", "i4"])
    shape, weight = (*lines[:axis], length, *lines[axis:]), 3 if dtype == "i4" else 0.4
    a, b, c = (data(xp, rng, shape, dtype) for _ in range(3))
    b = rng.choice([b, b, a, c, xp.full(shape, 1, dtype), b * c])
    seen, carry = rng.choice([[], [], [a], [b * 2]]), data(xp, rng, lines, dtype)
    across = [rng.choice([slice(None), slice(None), slice(1, None), slice(None, None, 2)]) for _ in lines]
    carry, block = carry[tuple(across)], rng.choice([None, None, None, 2])

    def at(i):
        return (*across[:axis], slice(i, i + block) if block else i, *across[axis:])

    def rotated(row):
        return xp.roll(row, 1, -1) if row.ndim else row

    carry = carry[(slice(None),) * axis + (None,)] * c[at(0)] if block else carry
    for _ in range(rng.choice([1, 1, 2])):
        first, last = rng.choice([2, 2, length // 5]), length - 4
        order = list(range(first, last, rng.choice([1, 1, 1, 2])))[:: rng.choice([1, -1])]
        back, other, fixed = rng.choice([-2, -1, -1, 0, 1, 2]), rng.choice([-1, 0, 1]), rng.randrange(last)
        kind = rng.choice(["one", "one", "two", "carry", "twice", "fixed", "mirror", "apart", "across"])
        for i in order:
            read = {"fixed": fixed, "mirror": last - i}.get(kind, i + back)
            row = c[at(i)] + (b if kind == "apart" else a)[at(read)] * weight
            a = xp.assigned(a, at(i), rotated(row) if kind == "across" else row)
            if kind == "two":
                b = xp.assigned(b, at(i), b[at(i + other)] * weight - a[at(i)])
            if kind == "carry":
                carry = carry * weight + a[at(i + other)]
                b = xp.assigned(b, at(i), carry)
            if kind == "twice":
                a = xp.assigned(a, at(i + other), a[at(i - 1)] * weight - b[at(i)])
    return rng.choice([[a], [a, b, carry], [b, carry]]) + seen


def independent_steps(xp, rng):
    """Rows that are made one by one, most with a reduction, and are written in place or joined afterwards."""
    count, length, width = rng.choice([9, 20, 45]), rng.choice([7, 40, 130, 5000]), rng.choice([1, 3, 37])
    dtype = rng.choice(["f4", "f4", "f8", "i4"])
    a, b = small_numbers(xp, rng, (count, length), dtype), small_numbers(xp, rng, (length, width), dtype)
    row_of = rng.choice([
        lambda i: xp.sum(a[i][:, None] * b, axis=0).astype(dtype) + 0,
        lambda i: xp.max(xp.transpose(b) * i - a[i], axis=1) + xp.min(b * a[-i, 0], axis=0) + 1,
        lambda i: xp.argmax(b + a[i][:, None], axis=0).astype(dtype),
        lambda i: b[0] * xp.max(a[i]) + 1,
    ])  # fmt: skip
    if rng.random() < 0.4:
        return [xp.concat([row[None] for row in [row_of(i) for i in range(count)]], 0)]
    by_rows, adds = rng.random() < 0.5, rng.random() < 0.5
    out = small_numbers(xp, rng, (count, width) if by_rows else (width, count), dtype)
    for i in range(count):
        at = i if by_rows else (slice(None), i)
        out = xp.assigned(out, at, out[at] + row_of(i) if adds else row_of(i))
    return [out]


def small_steps(xp, rng):
    """Steps that need all of the last, on slices that move, grow or shrink. Some of their values outlive them."""
    n, dtype = rng.choice([24, 45, 70]), rng.choice(["f4", "f4", "f8", "i4", "i2"])
    a, x = small_numbers(xp, rng, (n, n), dtype), small_numbers(xp, rng, (n,), dtype)
    seen = rng.choice([[], [a], [x * 2]])

    def bounded(value):
        return (value % 7 - 3).astype(dtype)

    moves = [
        lambda i: (a, xp.assigned(x, i, bounded(x[i] - xp.sum(a[i, :i] * x[:i])))),
        lambda i: (xp.assigned(a, (i, slice(1, -1)), bounded(a[i - 1, 2:] + a[i, :-2] + x[1:-1])), x),
        lambda i: (xp.assigned(a, (slice(i, None), slice(i, None)), bounded(a[i:, i:] - a[i:, i - 1 : i] * x[i:])), x),
        lambda i: (a, bounded(xp.max(a + x[:, None], axis=0) + xp.sum(x) * i)),
        lambda i: (a, bounded(x[xp.abs(a[i]).astype("i4") % n] + x)),
    ]
    body, keeps_every = rng.sample(moves, rng.choice([1, 1, 2])), rng.choice([1, 9, n])
    for i in range(1, n):
        for move in body:
            a, x = move(i)
        seen += [xp.max(x) + a[i, i]] * (i % keeps_every == 0)
    return [a, x, *seen]


def planes(xp, rng):
    """Writes to several parts of one shape, which may overlap, or read what the others change."""
    count, rest, axis = rng.choice([3, 9, 12]), rng.choice([(5,), (67,), (1030,), (9, 33)]), rng.choice([0, 1])
    shape = (*rest[:axis], count, *rest[axis:])
    f, other = data(xp, rng, shape), data(xp, rng, shape)
    for _ in range(2):
        source = rng.choice([f, f * other, other, None])
        for k in rng.sample(range(count), count) + rng.choice([[], [1]]):
            at, read = ((slice(None),) * axis + (index,) for index in (k, rng.choice([k, k, k - 1])))
            f = xp.assigned(f, at, xp.roll((f if source is None else source)[read], rng.choice([0, k]), -1) + 1)
    return [f]


def logged_totals(xp, rng):
    """Each step's array is kept, and is reduced to a number that the next step reads."""
    shape, dtype = rng.choice([(40,), (1030,), (5000,), (33, 257), (130, 3)]), rng.choice(["f4", "f4", "f8", "i4"])
    u, turned = small_numbers(xp, rng, shape, dtype), small_numbers(xp, rng, shape[::-1], dtype)
    move = rng.choice([
        lambda u: u * 3,
        lambda u: u + xp.transpose(turned),
        lambda u: (lambda v: xp.roll(v, 1, 0) + xp.roll(v, -1, -1) + v)(u * u % 5),
        lambda u: u - xp.max(u, axis=-1, keepdims=True),
    ])  # fmt: skip
    kept = []
    for _ in range(2):
        u = move(u) % 7 - 3
        kept += [getattr(xp, name)(rng.choice([u, u * u])) + 0 for name in rng.sample(["sum", "sum", "max", "min"], 2)]
        kept += [u]
        u = u + (kept[-2] % 3).astype(dtype)
    return kept


def fixed_scatters(xp, rng):
    """Many sums through the same places."""
    count, edges, dtype = rng.choice([9, 300, 70000]), rng.choice([33, 1000, 5001]), rng.choice(["f4", "i4"])
    source = np.random.default_rng(rng.getrandbits(32))
    start, end = (xp.array((source.random(edges) ** power * count).astype("i4")) for power in (1, 3))
    x, weights = small_numbers(xp, rng, (count,), dtype), small_numbers(xp, rng, (edges,), dtype)
    flow = rng.choice([lambda: x[start] * weights, lambda: xp.roll(weights, 1) + x[0], lambda: x[start] - x[end]])
    for _ in range(12 if dtype == "i4" else 6):
        x = (xp.accumulated(x, end, flow()) % 7 - 3).astype(dtype)
    return [x]


def lattices(xp, rng):
    """A few planes that are all written anew at each step, and then mixed at each point."""
    count, rest = rng.choice([2, 3, 9]), rng.choice([(67,), (1030,), (9, 33), (16, 64)])
    f = small_numbers(xp, rng, (count, *rest), "f4")
    weights, opposite = small_numbers(xp, rng, (count, *(1 for _ in rest)), "f4"), places(xp, rng, (count,), 0, count)
    kept = []
    for _ in range(3):
        total = xp.sum(f * weights, axis=0) % 5
        mixed = (f + xp.floor(xp.sqrt(total)) * weights) % 7
        mixed = rng.choice([mixed, xp.where(total > 2, f[opposite], mixed)])
        for k in rng.sample(range(count), count):
            f = xp.assigned(f, (k,), xp.roll(mixed[k], k % 3 - 1, rng.choice([0, -1])))
            kept += [f] * (rng.random() < 0.03)
    return [f, total, *kept]


def rows_then_columns(xp, rng):
    """Reductions down the columns of a matrix, of terms that are made from reductions along its rows."""
    shape, dtype = (
        rng.choice([(2200, 9), (2301, 64), (77, 130), (35, 1028), (33, 2051)]),
        rng.choice(["f4", "f8", "i4"]),
    )
    x, w = small_numbers(xp, rng, shape, dtype), small_numbers(xp, rng, shape[1:], dtype)
    for _ in range(2):
        along = getattr(xp, rng.choice(["sum", "max"]))(x * w, axis=1, keepdims=True) % 5 - 2
        terms = rng.choice([x * along, xp.roll(x, 1, 1) - along])
        down = [getattr(xp, name)(terms, axis=0) for name in rng.sample(["sum", "min", "max"], rng.choice([1, 2]))]
        w = ((down[0] + down[-1] + rng.choice([1, xp.sum(along)])) % 7 - 3).astype(dtype)
    return [w, *rng.choice([[], [terms], [along]])]


FAMILIES = [anything, rows, columns, nested, stencils, staggered, loops, masked_iterations, transposes, writes]
FAMILIES += [indexing, lookups, tiled_reductions, moving_slices, primitives, ensembles, recurrences, independent_steps]
FAMILIES += [small_steps, planes, logged_totals, fixed_scatters, lattices, rows_then_columns]


def limits_for(seed):
    """Mostly as if the arrays were large, so that small ones meet every specialised kernel."""
    return [{"large": 1}, {"large": 1, "units": 1, "narrow": 0}, {"large": 1, "group": 64, "cache": 0}, {}][seed % 4]


def plan(family, seed):
    """For `./dev replay`. A dry run's reads are made up, so a program may find that its shapes do not fit."""
    use_device(**({"large": 1} if seed % 4 else {}))
    with contextlib.suppress(Error, IndexError, ValueError):
        sn.eval(*family(sn, random.Random(seed)))


if __name__ == "__main__":
    families = {family.__name__: family for family in FAMILIES}
    print(*families)
    for number in sys.argv[2:]:
        plan(families[sys.argv[1]], int(number))
