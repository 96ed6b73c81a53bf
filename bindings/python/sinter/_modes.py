"""Scopes that change how this thread records or evaluates, and the process's counters."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from sinter import _core


@contextlib.contextmanager
def _exchanged(exchange: Callable[[Any], Any], value: Any) -> Iterator[None]:
    before = exchange(value)
    try:
        yield
    finally:
        exchange(before)


def default_device(device: _core.Device) -> contextlib.AbstractContextManager[None]:
    """Within it, new arrays live on the device."""
    return _exchanged(_core.exchange_device, device)


def fast_math() -> contextlib.AbstractContextManager[None]:
    """What is recorded within it may use fused multiply-adds and the device's native functions."""
    return _exchanged(_core.exchange_fast_math, True)


def unfused() -> contextlib.AbstractContextManager[None]:
    """What is evaluated within it gets one kernel for each operation."""
    return _exchanged(_core.exchange_unfused, True)


class Stats(NamedTuple):
    launches: int
    compiles: int
    disk_hits: int
    bytes_in_use: int
    peak_bytes: int
    bytes_pooled: int


def stats() -> Stats:
    """Kernels launched, built and loaded from disk; and device memory in use, at its peak and kept for reuse."""
    return Stats(*_core.counters())
