from typing import Any

from sinter._table import row


class Sobol:
    """Sobol's quasi-random points, lazy like any draw. With a seed they are scrambled; without, they are SciPy's."""

    def __init__(self, dimensions: int, seed: int | None = None) -> None:
        self.dimensions, self.seed, self.position = dimensions, seed, 0
        self._tables = row("sobol_tables")(dimensions, seed)

    def uniform(self, count: int, dtype: Any = None) -> Any:
        """The next points, as (count, dimensions)."""
        return self._next(count, dtype, False)

    def normal(self, count: int, dtype: Any = None) -> Any:
        """The same, as standard normals."""
        return self._next(count, dtype, True)

    def _next(self, count: int, dtype: Any, normal: bool) -> Any:
        points = row("sobol_points")(self._tables, self.seed is not None, self.position, count, dtype, normal)
        self.position += len(points)
        return points
