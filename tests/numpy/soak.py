"""Runs the programs of mixed.py on every core, and shrinks each that fails: soak.py first:end [seconds]"""

import collections
import concurrent.futures
import contextlib
import multiprocessing
import os
import sys
import time

import numpy as np
import sinter
from harness import use_device
from mixed import Program, Reference, Subject
from programs import limits_for

TOLERANCES = {"f4": 2e-3, "f8": 1e-5}  # finite differences set the second
UNSTABLE = "unstable"
OUTCOMES = ["right", UNSTABLE, "wrong"]


def distance(got, want):
    pairs = list(zip(map(np.asarray, got), want, strict=True))
    if any(each.shape != wanted.shape for each, wanted in pairs):
        return np.inf
    return np.max([abs(each - wanted).max() / max(1, abs(wanted).max()) for each, wanted in pairs])


def fault_in(program, seed):
    """None if it is right. The seed chooses the type, the schedule and the device's limits, and whether to fuse."""
    use_device()
    dtype = "f8" if seed % 3 == 0 and sinter.current_device().has_float64 else "f4"
    use_device(**limits_for(seed), **({"gpu": 1} if seed // 4 % 2 else {}))
    want = program.run(Reference())
    for mode in [contextlib.nullcontext, sinter.unfused][: 1 + (seed % 11 == 0)]:
        try:
            with mode():
                got = program.run(Subject(dtype))
                sinter.eval(*got)
                gap = distance(got, want)
        except Exception as error:
            return f"{type(error).__name__}: {error}"
        # A finite difference may span a kink, as where two sorted values nearly tie.
        if gap <= TOLERANCES[dtype] or distance(got, program.run(Reference(spacing=1e-8))) <= TOLERANCES[dtype]:
            continue
        # Or rounding may decide a comparison.
        others = (program.run(Reference(np.finfo(dtype).eps * 2, 1e-5, trial)) for trial in range(8))
        return UNSTABLE if any(distance(other, want) > gap / 10 for other in others) else f"it is off by {gap:.2g}"
    return None


def shrunk(program, seed, fault):
    for smaller in program.smaller():
        if (own := fault_in(smaller, seed) or "")[:12] == fault[:12]:
            return shrunk(smaller, seed, own)
    return program, fault


def report(seed):
    if (fault := fault_in(Program.of(seed), seed)) in (None, UNSTABLE):
        return fault or "right"
    print("seed {}: {}\n  {}".format(seed, *shrunk(Program.of(seed), seed, fault)[::-1]), flush=True)
    return "wrong"


def work(following, end, deadline, current, counts):
    while time.monotonic() < deadline:
        with following.get_lock():
            current.value, following.value = following.value, following.value + 1
        if current.value >= end:
            break
        counts[OUTCOMES.index(report(current.value))] += 1


def main(seeds, seconds="inf"):
    first, end = map(int, seeds.split(":"))
    spawner, start = multiprocessing.get_context("spawn"), time.monotonic()
    following = spawner.Value("q", first)

    def supervise(_):
        current, counts = spawner.Value("q"), spawner.Array("q", len(OUTCOMES))
        while True:
            worker = spawner.Process(target=work, args=(following, end, start + float(seconds), current, counts))
            worker.start()
            worker.join()
            if worker.exitcode == 0:
                return collections.Counter(dict(zip(OUTCOMES, counts, strict=True)))
            print(f"seed {current.value}: the process ended with {worker.exitcode}", flush=True)
            counts[OUTCOMES.index("wrong")] += 1

    workers = int(os.environ.get("WORKERS", len(os.sched_getaffinity(0))))
    with concurrent.futures.ThreadPoolExecutor(workers) as pool:
        total = sum(pool.map(supervise, range(workers)), collections.Counter())
    print(f"{first}:{min(following.value, end)} in {time.monotonic() - start:.0f} s:", dict(total))
    return int(total["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
