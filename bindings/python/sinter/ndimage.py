"""SciPy's ndimage, for arrays of any rank and any real type. The build writes the stubs."""

from typing import Any

from sinter._table import fill, row

fill(__name__, "ndimage")


def find_objects(input: Any, max_label: int = 0) -> list[tuple[slice, ...] | None]:
    """The box of each label from 1 to `max_label`, or to the largest; None for one that is absent. It waits."""
    boxes = row("ndimage.find_objects")(input, max_label).tolist()
    return [tuple(map(slice, box[: len(box) // 2], box[len(box) // 2 :])) if box[-1] else None for box in boxes]
