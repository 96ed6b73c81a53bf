"""Each error is both a `sinter.Error` and what NumPy would raise."""

import errno

import numpy


class Error(Exception):
    """The base of sinter's errors. After any of them, every existing array is still usable."""


class _ValueError(Error, ValueError): ...


class _TypeError(Error, TypeError): ...


class _IndexError(Error, IndexError): ...


class _OverflowError(Error, OverflowError): ...


class ShapeError(Error, ValueError):
    """Shapes that do not suit an operation."""


class AxisError(ShapeError, numpy.exceptions.AxisError):
    """An axis that the array does not have."""


class LinAlgError(Error, numpy.linalg.LinAlgError):
    """A singular or indefinite matrix. It is raised when the result is read."""


class DeviceError(Error, RuntimeError):
    """No usable device, work that the device cannot do, or a failure of its driver."""


class OutOfMemory(Error, MemoryError):
    """The device or the host has no room for an array."""


class BuildError(Error, RuntimeError):
    """The driver refused a kernel."""


class FileError(Error, OSError, ValueError):
    """A file that cannot be read or written."""


class _FileNotFoundError(FileError, FileNotFoundError): ...


class _PermissionError(FileError, PermissionError): ...


class _IsADirectoryError(FileError, IsADirectoryError): ...


# By the C ABI's codes, from 1.
_CLASSES = (
    *(_ValueError, _TypeError, ShapeError, AxisError, _IndexError, _OverflowError),
    *(LinAlgError, DeviceError, OutOfMemory, BuildError, FileError, RuntimeError),
)
_BY_ERRNO = {errno.ENOENT: _FileNotFoundError, errno.EACCES: _PermissionError, errno.EISDIR: _IsADirectoryError}

for _class in {*_CLASSES[:-1], *_BY_ERRNO.values(), Error}:
    if not _class.__name__.startswith("_"):
        _class.__module__ = "sinter"


def exception_for(kind: int, message: bytes, code: int) -> BaseException:
    error = _BY_ERRNO.get(code, _CLASSES[kind - 1])(message.decode(errors="backslashreplace"))
    if code and isinstance(error, OSError):
        error.errno = code
    return error
