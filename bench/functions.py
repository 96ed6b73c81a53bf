"""Times each element-wise function on stored floats and doubles. Prints its speed over NumPy's or SciPy's."""

import functools
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import sinter
from scipy import special

# The range of each one's first operand. A second lies between 0.5 and 3.
ANY, POSITIVE, UNIT = (-5, 5), (0.01, 100), (-0.99, 0.99)
RANGES = {
    ANY: "add multiply divide floor_divide remainder fmod maximum abs sign floor ceil trunc round copysign "
    "nextafter hypot exp exp2 expm1 logaddexp sin cos tan atan atan2 sinh cosh tanh asinh cbrt "
    "erf erfc expit sinc normal_cdf degrees radians fmax exp10 tgamma",
    POSITIVE: "sqrt reciprocal pow log log2 log10 log1p lgamma",
    UNIT: "asin acos atanh erfinv",
    (1, 100): "acosh",
    (1e-6, 1): "normal_quantile",
}
PEERS = {
    "normal_cdf": special.ndtr,
    "normal_quantile": special.ndtri,
    "lgamma": special.gammaln,
    "tgamma": special.gamma,
}
BINARY = (
    "add multiply divide floor_divide remainder fmod maximum fmax copysign nextafter hypot logaddexp atan2 pow".split()
)


def best_seconds(run: Callable[[], Any]) -> float:
    seconds = []
    for _ in range(6):
        start = time.perf_counter()
        run()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def lead(name: str, ends: tuple[float, float], dtype: str) -> float:
    random = np.random.default_rng(1)
    operands = [random.uniform(*each, 2**21).astype(dtype) for each in [ends, (0.5, 3)][: 1 + (name in BINARY)]]
    own = [sinter.asarray(each) for each in operands]
    peer = PEERS.get(name) or getattr(np, name, None) or getattr(special, name)

    def ours() -> None:
        sinter.eval(getattr(sinter, name)(*own))
        sinter.sync()

    return best_seconds(functools.partial(peer, *operands)) / best_seconds(ours)


def main() -> None:
    print(f"On {sinter.current_device().name}, for 2^21 elements.\n\n| Function | Floats | Doubles |\n|---|--:|--:|")
    for ends, names in RANGES.items():
        for name in names.split():
            if name in sys.argv[1:] or len(sys.argv) == 1:
                print(f"| `{name}` | {lead(name, ends, 'f4'):.2f} | {lead(name, ends, 'f8'):.2f} |", flush=True)


if __name__ == "__main__":
    main()
