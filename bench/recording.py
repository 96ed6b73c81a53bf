"""Times the recording of one operation from Python, with the flush policy's share of planning and launching."""

import statistics
import timeit

import sinter as sn

STATEMENTS = [
    *("a + b", "a * 2.0", "a * single", "sn.exp(a)", "sn.where(mask, a, 0)", "a.sum(axis=0)", "a[1:-1]", "a[3]"),
    *("a.reshape(10, 100)", "sn.roll(a, 1)", "rng.normal(size=10)", "a = a + b", "a += b", "a[1:-1] = part"),
]
COUNT = 20_000


def main() -> None:
    b = sn.asarray([1.0] * 1000, sn.float32)
    names = {"sn": sn, "b": b, "mask": b > 0, "part": b[2:], "single": sn.float32(2), "rng": sn.random.default_rng(0)}
    for statement in STATEMENTS:
        seconds = timeit.repeat(statement, "a = b + 1; sn.sync()", number=COUNT, repeat=7, globals=names)
        print(f"{statement:24} {statistics.median(seconds) / COUNT * 1e6:5.2f} µs")


if __name__ == "__main__":
    main()
