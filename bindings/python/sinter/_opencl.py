"""OpenCL C as array functions that fuse. The text must be pure, and must end for any input."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy

from sinter._array import Array
from sinter._table import row


def elementwise(
    names: str, body: str, types: Sequence[Any], dtype: Any, helpers: str = "", derivatives: Sequence[str] = ()
) -> Callable[..., Array]:
    """`elementwise("x, n", "return pown(x, n);", [float32, int32], float32)`. `helpers` goes before the function.

    `derivatives` has the body of its derivative by each parameter in turn, or "" for none.
    """
    parameters = [numpy.dtype(each) for each in types]
    return lambda *operands: row("elementwise")(
        names, body, parameters, dtype, *operands, helpers=helpers, derivatives=list(derivatives)
    )


def reduction(names: str, body: str, dtype: Any, identity: Any, helpers: str = "") -> Callable[..., Array]:
    """`reduction("a, b", "return a ^ b;", int32, 0)` gives a function like `sum`. The text must be associative."""
    return lambda x, axis=None, *, keepdims=False: row("reduction")(
        names, body, dtype, identity, x, axis, keepdims=keepdims, helpers=helpers
    )
