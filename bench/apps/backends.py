"""One text of each program serves NumPy, CuPy, sinter and JAX. JAX gets its best form: one jit, with its own loops."""

from collections.abc import Callable
from typing import Any

import numpy as np

# The timed work. It gives a few numbers that depend on all of it.
Work = Callable[[], list[float]]


class Backend:
    """NumPy, CuPy or sinter."""

    def __init__(self, xp: Any) -> None:
        self.xp = xp
        self.rng: Any = None

    def noise(self, shape: Any, seed: int, dtype: str = "float32") -> Any:
        """Stored values in [0, 1), the same as those of `noise` in apps.hpp."""
        h = np.arange(np.prod(shape), dtype=np.uint32) + np.uint32(seed * 0x9E3779B9 % 2**32)
        h = (h ^ (h >> 16)) * np.uint32(0x7FEB352D)
        h = (h ^ (h >> 15)) * np.uint32(0x846CA68B)
        return self.xp.asarray((((h ^ (h >> 16)) >> 8).astype(dtype) / 2**24).reshape(shape))

    def loop(self, start: int, stop: int, body: Callable[..., Any], state: Any) -> Any:
        for i in range(start, stop):
            state = body(i, state)
        return state

    def loop_while(self, condition: Callable[..., Any], body: Callable[..., Any], state: Any) -> Any:
        while bool(condition(state)):
            state = body(state)
        return state

    def set(self, array: Any, index: Any, value: Any) -> Any:
        """Writes in place: never hand it an input."""
        array[index] = value
        return array

    def add_at(self, array: Any, index: Any, value: Any) -> Any:
        self.xp.add.at(array, index, value)
        return array

    def normal(self, draw: Any, shape: Any, dtype: str = "float32") -> Any:
        return self.rng.standard_normal(shape, dtype=dtype)

    def uniform(self, draw: Any, shape: Any, dtype: str = "float32") -> Any:
        return self.rng.random(shape, dtype=dtype)

    def work(self, function: Callable[..., Any], *inputs: Any) -> Work:
        """The timed work: `function(*inputs)` gives a list of scalars, which are read."""
        self.rng = self.xp.random.default_rng(1)  # not timed: CuPy seeds a state for each thread
        return lambda: [float(figure) for figure in function(*inputs)]


class Jax(Backend):
    def __init__(self) -> None:
        import jax

        jax.config.update("jax_enable_x64", True)
        jax.config.update("jax_default_matmul_precision", "highest")
        super().__init__(jax.numpy)
        self.jax = jax

    def loop(self, start: int, stop: int, body: Callable[..., Any], state: Any) -> Any:
        return self.jax.lax.fori_loop(start, stop, body, state)

    def loop_while(self, condition: Callable[..., Any], body: Callable[..., Any], state: Any) -> Any:
        return self.jax.lax.while_loop(condition, body, state)

    def set(self, array: Any, index: Any, value: Any) -> Any:
        return array.at[index].set(value)

    def add_at(self, array: Any, index: Any, value: Any) -> Any:
        return array.at[index].add(value)

    def normal(self, draw: Any, shape: Any, dtype: str = "float32") -> Any:
        return self.jax.random.normal(self.jax.random.fold_in(self.rng, draw), shape, dtype)

    def uniform(self, draw: Any, shape: Any, dtype: str = "float32") -> Any:
        return self.jax.random.uniform(self.jax.random.fold_in(self.rng, draw), shape, dtype)

    def work(self, function: Callable[..., Any], *inputs: Any) -> Work:
        def keyed(key: Any, *arrays: Any) -> Any:
            self.rng = key
            return function(*arrays)

        compiled, key = self.jax.jit(keyed), self.jax.random.key(1)
        return lambda: [float(figure) for figure in self.jax.device_get(compiled(key, *inputs))]


def backend(name: str) -> Backend:
    return Jax() if name == "jax" else Backend(__import__(name))
