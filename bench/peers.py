"""Times the workloads in one Python peer, and prints a line of JSON for each. compare.py runs this."""

import functools
import importlib
import json
import math
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import workloads
from workloads import Array


class NumPyLike:
    """NumPy and CuPy; and what the other peers share with them."""

    def __init__(self, module: str, on_gpu: bool) -> None:
        self.module: Any = importlib.import_module(module)
        self.version: str = importlib.import_module(module.split(".")[0]).__version__
        self.on_gpu = on_gpu
        self.key: Any = None
        names = (
            "amax argmin clip exp fft float32 float64 int32 linalg log mean roll sqrt sum tanh uint8 where zeros_like"
        )
        for name in names.split():
            setattr(self, name, getattr(self.module, name))

    def size(self, on_gpu: int, on_cpu: int) -> int:
        return on_gpu if self.on_gpu else on_cpu

    def noise(self, shape: list[int], salt: int, low: float = 0, high: float = 1) -> Array:
        word = self.wrap((self.count(math.prod(shape)) + salt * 7919) * 1540483477)
        word = self.wrap((word ^ (word >> 15)) * 668265263)
        return (low + (high - low) * (self.astype(word >> 8, self.module.float32) * 2**-24)).reshape(shape)

    def fingerprint(self, result: Array) -> float:
        values = abs(self.astype(result.real, self.module.float32))
        return float((values * self.noise(list(values.shape), 99, 0.5, 1.5)).mean())

    def count(self, n: int) -> Array:
        return self.module.arange(n, dtype=self.module.uint32)

    def wrap(self, words: Array) -> Array:
        return words

    def arange(self, n: int) -> Array:
        return self.module.arange(n)

    def linspace(self, start: float, stop: float, n: int) -> Array:
        return self.module.linspace(start, stop, n, dtype=self.module.float32)

    def astype(self, a: Array, dtype: Any) -> Array:
        return self.module.asarray(a).astype(dtype)

    def copy(self, a: Array) -> Array:
        return a.copy()

    def write(self, a: Array, index: Any, value: Array) -> Array:
        a[index] = value
        return a

    def std(self, a: Array, axis: int) -> Array:
        return a.std(axis)

    def sort(self, a: Array) -> Array:
        return self.module.sort(a)

    def argsort(self, a: Array) -> Array:
        return self.module.argsort(a, kind="stable")

    def count_bytes(self, a: Array) -> Array:
        """The faster of the two ways that give a histogram of bytes."""
        return self.module.bincount(a, minlength=256)

    def add_at(self, a: Array, places: Array, values: Array) -> Array:
        self.module.add.at(a, places, values)
        return a

    def top_k(self, a: Array, k: int) -> Array:
        # CuPy partitions one row after another.
        best = a if self.on_gpu and a.ndim > 1 else self.module.partition(a, a.shape[-1] - k)[..., -k:]
        return self.module.sort(best)[..., : -k - 1 : -1]

    def matmul(self, a: Array, b: Array) -> Array:
        return a @ b

    def erf(self, a: Array) -> Array:
        return importlib.import_module("cupyx.scipy.special" if self.on_gpu else "scipy.special").erf(a)

    @functools.cached_property
    def generator(self) -> Any:
        return self.module.random.default_rng(0)

    def uniform(self, key: Any, draw: int, n: int) -> Array:
        return self.generator.random(n, dtype=self.module.float32)

    def normal(self, key: Any, draw: int, n: int) -> Array:
        return self.generator.standard_normal(n, dtype=self.module.float32)

    def prepare(self, name: str) -> Callable[..., Array] | None:
        return functools.partial(workloads.WORKLOADS[name], self)

    def wait(self, results: Any) -> None:
        if self.on_gpu:
            self.module.cuda.Device().synchronize()


class NumExpr(NumPyLike):
    """The workloads that are mostly one expression. NumPy does the rest of each."""

    def prepare(self, name: str) -> Callable[..., Array] | None:
        import numexpr

        def run(text: str, **values: Array) -> Array:
            return numexpr.evaluate(text, local_dict=values)

        def softmax(x: Array) -> Array:
            e = run("exp(x - top)", x=x, top=x.max(axis=1, keepdims=True))
            return run("e / total", e=e, total=e.sum(axis=1, keepdims=True))

        def heat(u: Array) -> Array:
            for _ in range(8):
                around = {"n": u[:-2, 1:-1], "s": u[2:, 1:-1], "e": u[1:-1, 2:], "w": u[1:-1, :-2]}
                u = run("c + k * (n + s + e + w - 4 * c)", c=u[1:-1, 1:-1], k=self.module.float32(0.2), **around)
            return u

        versions: dict[str, Callable[..., Array]] = {
            "hypot2": lambda a, b: run("a * a + b * b", a=a, b=b),
            "sq_distance": lambda a, b: run("(a - b) ** 2", a=a, b=b).sum(),
            "softmax": softmax,
            "standardize": lambda x: run("(x - m) / s", x=x, m=x.mean(axis=0), s=x.std(axis=0)),
            "nearest": lambda p, c: run("(p - c) ** 2", p=p[:, None], c=c[None]).sum(axis=2).argmin(axis=1),
            "add_transposed": lambda a, b: run("a + b", a=a, b=b.T),
            "heat": heat,
            "small_chain": lambda a, b: run("tanh(a * b + 1) * (a - b) / (1 + a * a) + b", a=a, b=b),
        }
        self.version = numexpr.__version__
        return versions.get(name)


class Jax(NumPyLike):
    def __init__(self, on_gpu: bool) -> None:
        super().__init__("jax.numpy", on_gpu)
        self.jax: Any = importlib.import_module("jax")
        self.key = self.jax.random.key(0)

    def write(self, a: Array, index: Any, value: Array) -> Array:
        return a.at[index].set(value)

    def argsort(self, a: Array) -> Array:
        return self.module.argsort(a, stable=True)

    def count_bytes(self, a: Array) -> Array:
        return self.module.bincount(a.astype(self.module.int32), length=256)

    def add_at(self, a: Array, places: Array, values: Array) -> Array:
        return a.at[places].add(values)

    def top_k(self, a: Array, k: int) -> Array:
        return self.jax.lax.top_k(a, k)[0]

    def matmul(self, a: Array, b: Array) -> Array:
        return self.module.matmul(a, b, precision="highest")  # float32, as the others multiply

    def erf(self, a: Array) -> Array:
        return self.jax.lax.erf(a)

    def uniform(self, key: Any, draw: int, n: int) -> Array:
        return self.jax.random.uniform(self.jax.random.fold_in(key, draw), (n,))

    def normal(self, key: Any, draw: int, n: int) -> Array:
        return self.jax.random.normal(self.jax.random.fold_in(key, draw), (n,))

    def prepare(self, name: str) -> Any:
        self.jax.config.update("jax_enable_x64", name.endswith("_doubles"))
        # A size that depends on the data cannot be compiled.
        return super().prepare(name) if name == "compact" else self.jax.jit(super().prepare(name))

    def wait(self, results: Any) -> None:
        self.jax.block_until_ready(results)


class Torch(NumPyLike):
    def __init__(self, on_gpu: bool) -> None:
        super().__init__("torch", on_gpu)
        self.device = "cuda" if on_gpu else "cpu"

    def count(self, n: int) -> Array:
        return self.arange(n)

    def wrap(self, words: Array) -> Array:
        return words & 0xFFFFFFFF

    def arange(self, n: int) -> Array:
        return self.module.arange(n, device=self.device)

    def linspace(self, start: float, stop: float, n: int) -> Array:
        return self.module.linspace(start, stop, n, device=self.device)

    def astype(self, a: Array, dtype: Any) -> Array:
        return a.to(dtype)

    def copy(self, a: Array) -> Array:
        return a.clone()

    def std(self, a: Array, axis: int) -> Array:
        return a.std(axis, correction=0)

    def sort(self, a: Array) -> Array:
        return self.module.sort(a).values

    def argsort(self, a: Array) -> Array:
        return self.module.argsort(a, stable=True)

    def add_at(self, a: Array, places: Array, values: Array) -> Array:
        return a.index_add_(0, places, values)

    def top_k(self, a: Array, k: int) -> Array:
        return a.topk(k).values

    def erf(self, a: Array) -> Array:
        return a.erf()

    def uniform(self, key: Any, draw: int, n: int) -> Array:
        return self.module.rand(n, device=self.device)

    def normal(self, key: Any, draw: int, n: int) -> Array:
        return self.module.randn(n, device=self.device)

    def prepare(self, name: str) -> Any:
        if name in workloads.SINGLE_CALLS and name not in ("gather", "dense_layer"):
            return super().prepare(name)  # one call of its own tuned kernels
        compiled = self.module.compile(workloads.WORKLOADS[name], fullgraph=True, dynamic=False)
        return functools.partial(compiled, self)

    def wait(self, results: Any) -> None:
        if self.on_gpu:
            self.module.cuda.synchronize()


class Sinter(NumPyLike):
    """Our own package, to show what Python costs."""

    def erf(self, a: Array) -> Array:
        return self.module.erf(a)

    def top_k(self, a: Array, k: int) -> Array:
        return self.module.top_k(a, k).values

    def wait(self, results: Any) -> None:
        arrays = results if isinstance(results, (tuple, list)) else [results]
        self.module.eval(*(each for each in arrays if isinstance(each, self.module.Array)))
        self.module.sync()


PEERS: dict[str, Callable[[bool], NumPyLike]] = {
    "numpy": functools.partial(NumPyLike, "numpy"),
    "numexpr": functools.partial(NumExpr, "numpy"),
    "cupy": functools.partial(NumPyLike, "cupy"),
    "jax": Jax,
    "torch": Torch,
    "sinter": functools.partial(Sinter, "sinter"),
}


def measure(peer: NumPyLike, name: str) -> dict[str, Any] | None:
    function = peer.prepare(name)
    if function is None:
        return None
    arguments = workloads.inputs(peer, name)
    peer.wait(arguments)
    seconds: list[float] = []
    while len(seconds) < 5 or (sum(seconds[1:]) < 0.5 and len(seconds) < 2000):
        start = time.perf_counter()
        peer.wait(result := function(*arguments))
        seconds.append(time.perf_counter() - start)
    answer = peer.fingerprint(result[0] if isinstance(result, tuple) else result)
    milliseconds = 1000 * statistics.median(seconds[2:])
    return {"workload": name, "ms": milliseconds, "first_call_s": seconds[0], "answer": answer, "version": peer.version}


def main() -> None:
    peer_name, device_kind, *names = sys.argv[1:]
    peer = PEERS[peer_name](device_kind == "gpu")
    for name in names:
        if (row := measure(peer, name)) is not None:
            print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main()
