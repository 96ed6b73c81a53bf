"""Gives each function of the table absurd arguments, in a dry run: arguments.py [name ...]

It finds calls that work, and then spoils one argument at a time. Each must return or raise one of our errors, and soon.
"""

import inspect
import os
import random
import resource
import signal
import sys
import tempfile

os.environ["SINTER_DRY_RUN"] = "gpu"

import numpy as np
import sinter as sn
from sinter import _core
from sinter._table import row

PATIENCE = 5  # seconds
# These record work for each row, and may be given a million rows or thousands of sorts.
LONGER = dict.fromkeys(["lexsort", "polyval", "unstack"], 120)
ENDLESS = {"image.watershed"}  # it goes on until a read says that it has settled, and the reads are made up
NUMBERS = [2**62, -(2**63), 2**31, 10**8, 10**5, -1, 0, 1e300, -1e-300, np.nan, np.inf]


def plain_values():
    square = np.eye(4) * 3 + 1
    arrays = [
        square,
        square.astype("f4"),
        square.astype("i4"),
        square > 1,
        np.ones((4, 4, 3), "f4"),
        square[0],
        np.arange(4),
    ]
    return [*map(sn.asarray, arrays), [sn.asarray(square)] * 2, 0, 1, 2, 3, 0.5, (4, 4), (1, 1), "ij->i", "f4"]


def absurd_values():
    shapes = [(0,), (0, 0), (), (1,) * 16, (2**40,), (2**20, 2**20), (2**26, 0), (2**12,) * 3]
    arrays = [sn.zeros(shape, dtype) for shape in shapes for dtype in ("f4", "i4")]
    return [*NUMBERS, *((each, each) for each in NUMBERS), *arrays, (), (1,) * 100, "", "x" * 10**6]


def call(function, arguments):
    """Whether it was accepted."""
    signal.alarm(LONGER.get(function.__name__, PATIENCE))
    try:
        function(*arguments[0], **arguments[1])
    except (sn.Error, TypeError):  # NumPy reads the types
        return False
    return True


def working_calls(function, rng):
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "device"]
    needed = [each.name for each in parameters if each.default is each.empty]
    values, found = plain_values(), []
    for _ in range(600):
        given = [sn.random.default_rng(1) if name == "self" else rng.choice(values) for name in needed]
        if len(found) < 2 and call(function, (given, {})):
            found.append(given)
    return found, [each.name for each in parameters if each.default is not each.empty]


def describe(value):
    return f"{value.dtype}{value.shape}" if isinstance(value, sn.Array) else repr(value)[:40]


def spoiled_calls(function):
    found, optional = working_calls(function, random.Random(1))
    for given in found:
        for value in absurd_values():
            yield from (([*given[:place], value, *given[place + 1 :]], {}) for place in range(len(given)))
            yield from ((given, {name: value}) for name in optional)


def faults_of(name):
    """A process of its own tries each function, and another goes on from where that one died."""
    faults, first = [], 0
    while len(faults) < 3:
        with tempfile.TemporaryFile("w+") as log:
            if (child := os.fork()) == 0:
                try_calls(name, first, log)
            if (status := os.waitpid(child, 0)[1]) == 0:
                break
            log.seek(0)
            number, _, last = (log.read().splitlines() or [f"{10**9} a plain call"])[-1].partition(" ")
        cause = signal.Signals(os.WTERMSIG(status)).name if os.WIFSIGNALED(status) else ""
        faults.append(f"{name}: {last} {cause}")
        first = int(number) + 1
    return faults


def try_calls(name, first, log):
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
    number, text = 10**9, "a plain call"
    try:
        for number, arguments in list(enumerate(spoiled_calls(row(name))))[first:]:
            text = ", ".join([*map(describe, arguments[0]), *(f"{k}={describe(v)}" for k, v in arguments[1].items())])
            print(number, text, file=log, flush=True)
            call(row(name), arguments)
    except BaseException as error:
        print(number, text, repr(error)[:200], file=log, flush=True)
        os._exit(1)
    os._exit(0)


if __name__ == "__main__":
    count = 0
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for each in sys.argv[1:] or sorted({*_core.function_names()} - ENDLESS):
            for fault in faults_of(each):
                print(fault, flush=True)
                count += 1
    sys.exit(count > 0)
