"""Random programs over everything: each step takes whatever the last one made, and loops and derivatives hold steps.

The reference is NumPy and SciPy in doubles, with plain loops and finite differences. Any list of steps is a program, so
one that fails can be shrunk.
"""

import dataclasses
import math
import random

import numpy as np
import programs
from harness import NumPy, Sinter
from scipy import ndimage

SIZES = [1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 31, 33, 64, 65, 130]
MOST_ELEMENTS = 1200


@dataclasses.dataclass(frozen=True)
class Step:
    kind: str
    seed: int
    body: tuple = ()


class Subject(Sinter):
    def __init__(self, dtype):
        self.dtype = dtype

    def rounded(self, a):
        return a


class Reference(NumPy):
    """With `noise`, each step's result is off by that share. That shows how much rounding may change the answer."""

    dtype, ndimage = "f8", ndimage

    def __init__(self, noise=0.0, spacing=3e-5, seed=0):
        self.noise, self.spacing, self.source, self.depth = noise, spacing, np.random.default_rng(seed), 0

    def rounded(self, a):
        if self.depth or not self.noise:
            return np.asarray(a)
        return np.asarray(a + self.noise * abs(a).max() * self.source.normal(size=a.shape))

    def fori_loop(self, first, end, body, state):
        for step in range(first, end):
            state = body(np.int64(step), state)
        return state

    def while_loop(self, goes_on, body, state):
        while goes_on(state):
            state = body(state)
        return state

    def scan(self, body, state, rows):
        outputs = []
        for row in rows:
            state, output = body(state, row)
            outputs.append(output)
        return state, np.stack(outputs)

    def slope(self, function, x, tangent):
        self.depth += 1
        change = function(x + self.spacing * tangent) - function(x - self.spacing * tangent)
        self.depth -= 1
        return change / (2 * self.spacing)

    def jvp(self, function, primals, tangents):
        return function(*primals), self.slope(function, *primals, *tangents)

    def grad(self, function):
        return lambda x: np.reshape(
            [self.slope(function, x, np.reshape(unit, x.shape)) for unit in np.eye(x.size)], x.shape
        )

    def vjp(self, function, x):
        return function(x), lambda weights: [self.grad(lambda x: np.sum(function(x) * weights))(x)]


@dataclasses.dataclass
class Scene:
    """What a step sees."""

    xp: object
    rng: random.Random
    earlier: list
    body: tuple = ()
    may_wait: bool = True
    tables: dict = dataclasses.field(default_factory=dict)

    def data(self, shape):
        """The same array at each pass through a loop's body."""
        key = self.rng.getrandbits(32), tuple(shape)
        if key not in self.tables:
            values = np.random.default_rng(key[0]).uniform(-1, 1, shape).astype("f4")
            self.tables[key] = self.xp.array(values.astype(self.xp.dtype))
        return self.tables[key]

    def fitted(self, a, shape):
        """Some of the elements of `a`, in that shape."""
        count = math.prod(shape)
        if a.ndim <= len(shape) and all(n in (1, m) for n, m in zip(a.shape[::-1], shape[::-1], strict=False)):
            return self.xp.broadcast_to(a, shape)
        flat = self.xp.reshape(a, -1)
        return self.xp.reshape((flat if count <= a.size else self.xp.tile(flat, -(-count // a.size)))[:count], shape)

    def partner(self, shape):
        if self.rng.random() < 0.6:
            return self.fitted(self.rng.choice(self.earlier), shape)
        return self.data([n if self.rng.random() < 0.8 else 1 for n in shape])

    def above(self, a):
        return a > self.rng.uniform(-0.5, 0.5)

    def with_axis(self, a):
        return (a, self.rng.randrange(a.ndim)) if a.ndim else (a + self.data([self.rng.choice(SIZES)]), 0)

    def pick(self, *choices):
        return self.rng.choice(choices)()

    def run(self, steps, a, **changes):
        """Returns all that it has made."""
        earlier = [*self.earlier, a]
        for step in steps:
            scene = dataclasses.replace(self, rng=random.Random(step.seed), earlier=earlier, body=step.body, **changes)
            result = KINDS[step.kind](scene, self.xp, scene.rng, earlier[-1])
            if 0 < result.size <= MOST_ELEMENTS and result.ndim <= 4:
                earlier.append(self.xp.rounded(result))
        return earlier


def arithmetic(scene, xp, rng, a):
    b = scene.partner(a.shape) if rng.random() < 0.7 else rng.uniform(-1, 1)
    return scene.pick(
        lambda: a + b, lambda: b - a, lambda: a * b, lambda: a / (1 + b * b), lambda: xp.maximum(a, b),
        lambda: xp.where(scene.above(a), b, a * 0.5), lambda: xp.exp(-a * a) + b, lambda: xp.sqrt(1 + a * a) * b,
        lambda: xp.tanh(a), lambda: xp.log1p(a * a) - b,
    )  # fmt: skip


def rearrangement(scene, xp, rng, a):
    return programs.rearrangement(xp, rng, [], a)


def reduction(scene, xp, rng, a):
    a, axis = scene.with_axis(a)
    axes = rng.choice([axis, axis, None, tuple({0, axis})])
    total = getattr(xp, rng.choice(["sum", "mean", "max", "min", "var"]))(a, axis=axes, keepdims=True)
    return rng.choice([a - total, a / (1 + total * total), xp.squeeze(total, axes)])


def write(scene, xp, rng, a):
    index = programs.random_index(rng, a.shape)
    value = scene.pick(lambda: 0.25, lambda: xp.flip(a[index]) * 0.5, lambda: scene.partner(a[index].shape))
    return rng.choice([xp.assigned, xp.incremented])(a, index, value)


def masking(scene, xp, rng, a):
    a, _ = scene.with_axis(a)
    mask = scene.above(scene.fitted(scene.partner(a.shape), a.shape))
    return scene.pick(
        lambda: xp.assigned(a, mask, 0.25),
        lambda: xp.incremented(a, mask, 0.5),
        lambda: xp.assigned(a, mask, a[mask] * a[mask]),
        lambda: a - xp.sum(a[mask]) / a.size,
    )


def indexing(scene, xp, rng, a):
    """Through places that are given, or that the values choose."""
    a, axis = scene.with_axis(a)
    extent = a.shape[axis]
    chosen = xp.reshape(scene.partner(a.shape), -1)[: rng.choice([1, 5, 40])]
    places = scene.pick(
        lambda: xp.array(np.random.default_rng(rng.getrandbits(32)).integers(-extent, extent, rng.choice(SIZES))),
        lambda: xp.floor(xp.clip(chosen, -2.1, 2.1) * 3 + 0.37).astype("i4") % extent,
    )
    index = (slice(None),) * axis + (places,)
    if rng.random() < 0.4:
        return a[index]
    return rng.choice([xp.assigned, xp.accumulated, xp.accumulated])(a, index, scene.partner(a[index].shape))


def ordering(scene, xp, rng, a):
    a, axis = scene.with_axis(a)
    return scene.pick(
        lambda: xp.cumsum(a, axis) / math.sqrt(a.shape[axis]),
        lambda: xp.cumprod(xp.tanh(a), axis),
        lambda: xp.sort(a, axis),
        lambda: xp.take_along_axis(a, xp.argsort(a, axis), axis),
        lambda: xp.top_k(a, min(3, a.shape[axis]), axis)[0],
    )


def product(scene, xp, rng, a):
    a = xp.atleast_2d(a)
    depth, width = a.shape[-1], rng.choice(SIZES[:13])
    other = scene.fitted(scene.partner((depth, width)), (depth, width))
    return scene.pick(
        lambda: a @ other,
        lambda: a @ other[:, 0],
        lambda: xp.swapaxes(a, -1, -2) @ a,
        lambda: xp.einsum("...ij,jk->k...i", a, other),
        lambda: xp.einsum("...ij,...ij,jk->...k", a, a, other),
    ) / math.sqrt(depth)


def algebra(scene, xp, rng, a):
    side = rng.choice([1, 2, 2, 3, 3, 4, 6, 9, 17, 33])
    shape = (*rng.choice([(), (3,), (17,)] if side < 9 else [()]), side, side)
    small = xp.tanh(scene.fitted(a, shape) + scene.data(shape)) / side
    # Its eigenvalues lie apart, and its rows must be exchanged.
    square = small + xp.array(np.diag(np.linspace(3, 4 + side, side)).astype(xp.dtype))
    definite, turned = square + xp.swapaxes(square, -1, -2), xp.roll(square, 1, -2)
    return scene.pick(
        lambda: xp.linalg.solve(turned, scene.fitted(a, (*shape[:-1], rng.choice([1, 3])))),
        lambda: xp.linalg.inv(turned),
        lambda: xp.linalg.cholesky(definite),
        lambda: xp.linalg.slogdet(turned)[1] / side,
        lambda: xp.linalg.qr(turned)[1] ** 2 / side**2,
        lambda: xp.linalg.eigvalsh(definite) / side if side < 5 or scene.may_wait else definite,
    )


def fourier(scene, xp, rng, a):
    length = rng.choice([8, 12, 17])
    spectrum = xp.fft.rfft(scene.fitted(a, (rng.choice([1, 3]), length)))
    return xp.fft.irfft(spectrum * scene.data([length // 2 + 1]), length)


def filtering(scene, xp, rng, a):
    a, axis = scene.with_axis(a if a.ndim < 4 else a[0])
    a = a[None] if a.ndim == 1 and a.size < 3 else a  # SciPy's median of a shorter line reads past it
    mode = {"mode": rng.choice(["constant", "nearest", "mirror", "reflect", "grid-wrap"])}
    window = [rng.choice([2, 3]) if each in (axis, a.ndim - 1) else 1 for each in range(a.ndim)]
    return scene.pick(
        lambda: xp.ndimage.gaussian_filter1d(a, rng.choice([0.4, 1.1, 3.0]), axis, **mode),
        lambda: xp.ndimage.uniform_filter(a, rng.choice([window, 3]), **mode),
        lambda: xp.ndimage.correlate(a, scene.data(window), **mode),
        lambda: xp.ndimage.sobel(a, axis, **mode) / 4,
        lambda: xp.ndimage.maximum_filter(a, window, **mode),
        lambda: xp.ndimage.median_filter(a, window, **mode),
        lambda: xp.ndimage.shift(a, 0.4, order=1, **mode),
        lambda: xp.where(xp.ndimage.binary_dilation(scene.above(a)), a, 0.125),
    )


def loop(scene, xp, rng, a):
    steps, style = rng.choice([2, 3, 4, 7]), rng.choice(["plain", "plain", "fori", "while", "scan"])
    rows = scene.data((steps, *a.shape[1:]))

    def advance(state, row):
        made = scene.run(scene.body, state, may_wait=scene.may_wait and style == "plain")[-1]
        return 0.5 * state + 0.4 * xp.clip(scene.fitted(made, a.shape), -2, 2) + 0.1 * row

    if style == "fori":
        return xp.fori_loop(0, steps, lambda step, state: advance(state, rows[step]), a)
    if style == "while":
        return xp.while_loop(lambda now: now[0] < steps, lambda now: (now[0] + 1, advance(now[1], rows[0])), (0, a))[1]
    if style == "scan":
        return rng.choice(xp.scan(lambda state, row: (advance(state, row), state * row), a, rows))
    for row in rows:
        a = advance(a, row)
    return a


def derivative(scene, xp, rng, a):
    # With noise, no two elements tie. Finite differences can afford a gradient by only a few numbers.
    x, few = a + scene.data(a.shape), scene.data([rng.choice([1, 2, 10])])
    base = scene.data(a.shape)

    def function(x):
        return scene.run(scene.body, x)[-1]

    def of_few(numbers):
        return function(x + base * scene.fitted(numbers, a.shape))

    def backwards():
        value, pullback = xp.vjp(of_few, few)
        return pullback(scene.data(value.shape))[0] / math.sqrt(value.size)

    def total(numbers):
        value = of_few(numbers)
        return xp.sum(value * scene.fitted(base, value.shape)) / math.sqrt(value.size)

    return scene.pick(lambda: sum(xp.jvp(function, [x], [base])), backwards, lambda: xp.grad(total)(few))


def evaluation(scene, xp, rng, a):
    if scene.may_wait:
        xp.eval(a)
    return a


WEIGHTS = {
    arithmetic: 16, rearrangement: 12, reduction: 8, write: 8, masking: 4, indexing: 6, ordering: 3, product: 5,
    algebra: 3, fourier: 0.5, filtering: 5, evaluation: 1, loop: 6, derivative: 6,
}  # fmt: skip
KINDS = {kind.__name__: kind for kind in WEIGHTS}


def random_steps(rng, count, depth=0):
    kinds = [kind for kind in WEIGHTS if depth < 2 or kind not in (loop, derivative)]
    return tuple(
        Step(
            kind.__name__,
            rng.randrange(10**6),
            random_steps(rng, rng.randint(1, 3 - depth), depth + 1) if kind in (loop, derivative) else (),
        )
        for kind in rng.choices(kinds, [WEIGHTS[kind] for kind in kinds], k=count)
    )


@dataclasses.dataclass(frozen=True)
class Program:
    shape: tuple
    steps: tuple
    #: The place of a second result, which is then held while the later steps run.
    kept: int = -1

    @staticmethod
    def of(seed):
        rng = random.Random(seed)
        shape = tuple(rng.choice(SIZES[: 15 - 5 * axis]) for axis in range(rng.choice([1, 2, 2, 2, 3])))
        steps = random_steps(rng, rng.randint(2, 4))
        return Program(shape[:: rng.choice([1, -1])], steps, rng.choice([-1, -1, 1, 2]))

    def run(self, xp):
        scene = Scene(xp, random.Random(0), [])
        made = scene.run(self.steps, scene.data(self.shape))
        return [made[-1], made[min(self.kept, len(made) - 1)]]

    def smaller(self):
        yield from (dataclasses.replace(self, steps=steps) for steps in fewer(self.steps))
        if self.kept != -1:
            yield dataclasses.replace(self, kept=-1)
        for axis, extent in enumerate(self.shape):
            if extent > 1:
                yield dataclasses.replace(self, shape=(*self.shape[:axis], extent // 2, *self.shape[axis + 1 :]))


def fewer(steps):
    for place, step in enumerate(steps):
        shorter = [(dataclasses.replace(step, body=body),) for body in fewer(step.body)]
        for instead in [(), *([step.body] if step.body else []), *shorter]:
            yield steps[:place] + instead + steps[place + 1 :]
