"""Random arrays, with NumPy's names and sinter's own draws: those of `sn::Generator` with the same seed."""

import operator
import secrets
from typing import Any

from sinter import _core
from sinter._array import Array
from sinter._table import row


class Generator(_core.Generator):
    """Philox4x32-10. A draw is lazy, and is the same on every device and in every release."""

    def __init__(self, seed: int | None = None, draws: int = 0) -> None:
        seed = secrets.randbits(64) if seed is None else operator.index(seed)
        if not (0 <= seed < 2**64 and 0 <= draws < 2**64):
            raise ValueError(f"Generator: the seed {seed} and the count of draws {draws} must lie in [0, 2**64)")
        super().__init__(seed, draws)

    @property
    def state(self) -> tuple[int, int]:
        """The seed and the count of draws. `Generator(*state)` goes on from there."""
        return self._state()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.state

    def stream(self, number: int) -> "Generator":
        """A generator that is independent of this one, and of its other streams."""
        return type(self)(self._stream_seed(number))

    def spawn(self, n_children: int) -> list["Generator"]:
        """New generators, independent of this one and of each other. It takes one draw, so that each call differs."""
        self.bits(0)
        parent = self.stream(2**64 - self.state[1])
        return [parent.stream(number) for number in range(n_children)]

    def shuffle(self, x: Array | list[Any]) -> None:
        """Shuffles along the first axis, in place."""
        x[:] = self.permutation(x) if isinstance(x, Array) else [x[i] for i in self.permutation(len(x)).tolist()]

    bernoulli = row("Generator.bernoulli")
    beta = row("Generator.beta")
    binomial = row("Generator.binomial")
    bits = row("Generator.bits")
    categorical = row("Generator.categorical")
    chisquare = row("Generator.chisquare")
    choice = row("Generator.choice")
    dirichlet = row("Generator.dirichlet")
    exponential = row("Generator.exponential")
    gamma = row("Generator.gamma")
    integers = row("Generator.integers")
    lognormal = row("Generator.lognormal")
    multivariate_normal = row("Generator.multivariate_normal")
    noncentral_chisquare = row("Generator.noncentral_chisquare")
    normal = row("Generator.normal")
    permutation = row("Generator.permutation")
    poisson = row("Generator.poisson")
    random = row("Generator.random")
    standard_exponential = row("Generator.standard_exponential")
    standard_normal = row("Generator.standard_normal")
    standard_t = row("Generator.standard_t")
    uniform = row("Generator.uniform")


class RandomState(Generator):
    """A generator with NumPy's older names too."""

    randint = Generator.integers
    random_sample = Generator.random

    def rand(self, *shape: int) -> Any:
        """Uniform in [0, 1)."""
        return self.random(shape)

    def randn(self, *shape: int) -> Any:
        """Normal, with mean 0 and variance 1."""
        return self.standard_normal(shape)


def default_rng(seed: int | Generator | None = None) -> Generator:
    """A generator from a seed of 64 bits, or from the system's entropy."""
    return seed if isinstance(seed, Generator) else Generator(seed)


_shared = RandomState()


def seed(seed: int | None = None) -> None:
    """Starts again the generator behind this module's functions, which are the methods of `RandomState`."""
    global _shared
    _shared = RandomState(seed)


def __getattr__(name: str) -> Any:
    if name.startswith("_") or not callable(getattr(RandomState, name, None)):
        raise AttributeError(f"module 'sinter.random' has no attribute {name!r}")
    return lambda *given, **named: getattr(_shared, name)(*given, **named)
