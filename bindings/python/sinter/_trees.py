"""Arrays within tuples, lists and dictionaries, as JAX takes them. None holds nothing."""

from collections.abc import Iterable, Iterator
from typing import Any


def _children(tree: Any) -> list[Any] | None:
    if isinstance(tree, dict):
        return [tree[key] for key in sorted(tree)]
    return [] if tree is None else list(tree) if isinstance(tree, (tuple, list)) else None


def leaves(tree: Any) -> list[Any]:
    children = _children(tree)
    return [tree] if children is None else [leaf for child in children for leaf in leaves(child)]


def outline(tree: Any) -> Any:
    """Its structure alone, which compares and prints."""
    children = _children(tree)
    if children is None or tree is None:
        return None if tree is None else "*"
    outlines = tuple(map(outline, children))
    return dict(zip(sorted(tree), outlines, strict=True)) if isinstance(tree, dict) else outlines


def rebuilt(like: Any, values: Iterable[Any]) -> Any:
    """A tree of the same structure, with the next of `values` for each leaf."""
    rest: Iterator[Any] = iter(values)
    children = _children(like)
    if children is None or like is None:
        return None if like is None else next(rest)
    made = [rebuilt(child, rest) for child in children]
    if isinstance(like, dict):
        return dict(zip(sorted(like), made, strict=True))
    return like._make(made) if hasattr(like, "_make") else type(like)(made)
