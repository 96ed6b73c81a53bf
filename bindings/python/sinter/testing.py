"""NumPy's assertions, on the elements of sinter's arrays. They are slow to import, so that waits until one is used."""

from typing import Any

import numpy

from sinter._array import Array


def __getattr__(name: str) -> Any:
    if not name.startswith("assert_"):
        raise AttributeError(f"module 'sinter.testing' has no attribute {name!r}")
    assertion = getattr(numpy.testing, name)
    return lambda *given, **named: assertion(*(numpy.asarray(x) if isinstance(x, Array) else x for x in given), **named)
