"""Derivatives, as in JAX. An argument or a result is any nest of tuples, lists and dictionaries."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from sinter._table import row
from sinter._trees import leaves, outline, rebuilt


def _arrays(tree: Any) -> list[Any]:
    return [row("asarray")(leaf) for leaf in leaves(tree)]


def _alike(tree: Any, like: Any, message: str) -> list[Any]:
    if outline(tree) != outline(like):
        raise TypeError(f"{message} must be like {outline(like)}, and not {outline(tree)}")
    return _arrays(tree)


class _Flat:
    """A function of a nest of arrays, as one of lists. It keeps the structure of the result, and none of its arrays."""

    def __init__(self, function: Callable[..., Any], primals: Sequence[Any], has_aux: bool = False) -> None:
        self._function, self._primals, self._has_aux = function, tuple(primals), has_aux
        self.result: Any = None

    def __call__(self, arrays: Sequence[Any]) -> list[Any]:
        result = self._function(*rebuilt(self._primals, arrays))
        if self._has_aux:
            value, aux = result
            result = value, rebuilt(aux, map(row("stop_gradient"), _arrays(aux)))
        self.result = rebuilt(result, [0] * len(leaves(result)))
        return _arrays(result)


def jvp(fun: Callable[..., Any], primals: Sequence[Any], tangents: Sequence[Any]) -> tuple[Any, Any]:
    """`fun(*primals)`, and how fast that changes as they move along the tangents."""
    flat = _Flat(fun, primals)
    values, slopes = row("jvp")(flat, _arrays(primals), _alike(tangents, primals, "jvp: the tangents"))
    return rebuilt(flat.result, values), rebuilt(flat.result, slopes)


def vjp(fun: Callable[..., Any], *primals: Any) -> tuple[Any, Callable[[Any], tuple[Any, ...]]]:
    """`fun(*primals)`, and a function that takes weights like that and gives the weighted sum's gradients."""
    flat = _Flat(fun, primals)
    values, pullback = row("vjp")(flat, _arrays(primals))
    return rebuilt(flat.result, values), lambda weights: rebuilt(
        primals, pullback(_alike(weights, flat.result, "vjp: the cotangents"))
    )


def _gradients(fun: Callable[..., Any], argnums: int | Sequence[int], has_aux: bool, needs_value: bool) -> Any:
    places = [argnums] if isinstance(argnums, int) else list(argnums)

    @functools.wraps(fun)
    def both(*arguments: Any, **named: Any) -> tuple[Any, Any]:
        if not all(-len(arguments) <= place < len(arguments) for place in places):
            raise TypeError(f"grad: argnums is {argnums}, and there are {len(arguments)} arguments")

        def of_chosen(*chosen: Any) -> Any:
            given = list(arguments)
            for place, argument in zip(places, chosen, strict=True):
                given[place] = argument
            result = fun(*given, **named)
            if outline(value := result[0] if has_aux else result) != "*":
                raise TypeError(f"grad: the function gives {outline(value)}, and must give one float; see has_aux")
            return result

        primals = tuple(arguments[place] for place in places)
        flat = _Flat(of_chosen, primals, has_aux)
        values, gradients = row("value_and_grad")(flat, _arrays(primals), needs_value)
        gradients = rebuilt(primals, gradients)
        return rebuilt(flat.result, values), gradients[0] if isinstance(argnums, int) else gradients

    return both


def value_and_grad(
    fun: Callable[..., Any], argnums: int | Sequence[int] = 0, has_aux: bool = False
) -> Callable[..., Any]:
    """Gives a function that returns the value of `fun`, which is one float, and its gradient by those arguments."""
    both: Callable[..., Any] = _gradients(fun, argnums, has_aux, True)
    return both


def grad(fun: Callable[..., Any], argnums: int | Sequence[int] = 0, has_aux: bool = False) -> Callable[..., Any]:
    """The same, without the value. With `has_aux`, `fun` gives a pair, whose second part comes after the gradient."""
    both = _gradients(fun, argnums, has_aux, False)

    @functools.wraps(fun)
    def gradient(*arguments: Any, **named: Any) -> Any:
        value, gradients = both(*arguments, **named)
        return (gradients, value[1]) if has_aux else gradients

    return gradient
