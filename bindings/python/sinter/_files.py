"""NumPy's files, with its ways: it adds their endings, and knows an archive by its contents."""

import os
import zipfile
from collections.abc import Iterator, Mapping
from typing import Any

import numpy

from sinter._array import Array
from sinter._table import row

Path = str | os.PathLike[str]


class NpzFile(Mapping[str, Array]):
    """An archive's arrays by name. Each is read when it is asked for."""

    def __init__(self, path: Path, **options: Any) -> None:
        self._path, self._options = os.path.abspath(path), options
        self.files: list[str] = row("npz_names")(path)

    def __getitem__(self, name: str) -> Array:
        if name not in self.files:
            raise KeyError(f"{self._path} has no array named {name!r}, but has {self.files}")
        array: Array = row("load")(self._path, name, **self._options)
        return array

    def __contains__(self, name: object) -> bool:
        return name in self.files

    def __iter__(self) -> Iterator[str]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)

    def __enter__(self) -> "NpzFile":
        return self

    def __exit__(self, *error: object) -> None:
        """No file is held open."""

    def close(self) -> None:
        """No file is held open."""


def load(file: Path, *, dtype: Any = None, device: Any = None) -> Any:
    """The array of a .npy file, or the arrays of a .npz archive. It converts only if no value could change."""
    name = os.fsdecode(file)
    is_archive = name.endswith(".npz") or (not name.endswith(".npy") and zipfile.is_zipfile(name))
    return (NpzFile if is_archive else row("load"))(name, dtype=dtype, device=device)


def _ending(file: Path, suffix: str) -> str:
    return os.fsdecode(file).removesuffix(suffix) + suffix


def save(file: Path, arr: Any) -> None:
    """Writes a .npy file, whole or not at all."""
    row("save")(_ending(file, ".npy"), arr)


def savetxt(fname: Path, X: Any, fmt: Any = None, delimiter: str = " ", *, digits: int = 0, **more: Any) -> None:
    """Writes a matrix, or a vector as a column. Each number has `digits`, or with 0 the fewest that read back as it.

    With `fmt`, it is NumPy's function that writes, and takes its other options.
    """
    if fmt is None:
        row("savetxt")(fname, X, delimiter=delimiter, digits=digits, **more)
    else:
        numpy.savetxt(fname, numpy.asarray(X), fmt, delimiter, **more)


def _save_archive(how: str, file: Path, unnamed: tuple[Any, ...], named: dict[str, Any]) -> None:
    names = [f"arr_{place}" for place in range(len(unnamed))]
    row(how)(_ending(file, ".npz"), [*names, *named], [*unnamed, *named.values()])


def savez(file: Path, /, *arrays: Any, **named: Any) -> None:
    """Writes a .npz archive, whole or not at all."""
    _save_archive("savez", file, arrays, named)


def savez_compressed(file: Path, /, *arrays: Any, **named: Any) -> None:
    """As `savez`, and compressed."""
    _save_archive("savez_compressed", file, arrays, named)
