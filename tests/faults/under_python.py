"""Makes each OpenCL call fail in turn, in work that test_faults.py names. It prints how many have failed."""

import ctypes
import itertools
import os
import sys

import numpy as np
import sinter as sn

NEVER = 2**63 - 1
MATRIX = np.eye(9, dtype="f4") * 9 + np.float32(np.indices((9, 9)).sum(0) % 3)


class Layer(ctypes.Structure):
    """The start of FaultLayer."""

    _fields_ = (
        ("calls_until_fault", ctypes.c_int64),
        ("lasting", ctypes.c_bool),
        ("failed_call", ctypes.c_char_p),
        ("references", ctypes.c_int64),
    )


def objects(a):
    labels, count = sn.ndimage.label(a > 1.5)
    return [sn.ndimage.maximum_filter(labels, 13) + count]


def loops(a):
    grown = sn.while_loop(lambda now: now.max() < 30, lambda now: now * 2, a)
    return [sn.fori_loop(0, 9, lambda _, now: now * 0.5 + 1, grown), sn.Sobol(2, 1).uniform(4, "f4")]


def derivatives(a):
    value, pullback = sn.vjp(lambda x: x * float(x.sum()) @ x, a)
    return [value, *pullback(a)]


WORKS = {
    "library": lambda a: [sn.fft.fft(a[0, :8]).real, sn.linalg.eigvalsh(a), sn.linalg.cholesky(a)],
    "loops": loops,
    "objects": objects,
    "derivatives": derivatives,
}


def main(name):
    layer = Layer.in_dll(ctypes.CDLL(os.environ["FAULT_LAYER"]), "sinter_fault_layer")
    a = sn.asarray(MATRIX)

    def attempt():
        return [np.array(each).tolist() for each in WORKS[name](a)]

    def held():
        sn.release_cached_resources()
        return layer.references, sn.stats().bytes_in_use

    want, before, faults = attempt(), held(), 0
    for lasting in (False, True):
        for call in itertools.count():
            if name == "library":
                held()  # so that VkFFT plans again
            layer.failed_call, layer.lasting, layer.calls_until_fault = None, lasting, call
            try:
                got = attempt()
            except (sn.DeviceError, sn.OutOfMemory):
                got = None
            layer.calls_until_fault = NEVER
            assert got == want or (got is None and layer.failed_call), (call, layer.failed_call)
            if layer.failed_call is None:
                break
            assert attempt() == want, (call, layer.failed_call)
            faults += 1
    assert held() == before, (held(), before)
    print(faults)


if __name__ == "__main__":
    main(sys.argv[1])
