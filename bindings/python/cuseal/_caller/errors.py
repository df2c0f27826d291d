"""An exception for each status of the C API, and for what Python and the frameworks raise."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    Function = TypeVar("Function", bound=Callable[..., Any])

PACKAGE = __name__.rsplit(".", 2)[0]  # Where users find these names.


class Error(Exception):
    """Any failure in cuseal. `cause` is the id of a known cause, such as "no-driver", or None."""

    __module__ = PACKAGE
    cause: str | None

    def __init__(self, message: str, cause: str | None = None) -> None:
        super().__init__(message)
        self.cause = cause

    def __init_subclass__(cls) -> None:
        if cls.__module__ == __name__:
            cls.__module__ = PACKAGE


class InvalidArgumentError(Error, ValueError):
    """The message names the argument. Nothing was written."""


class WrongTypeError(Error, TypeError):
    """An argument is of a type that cannot be taken. Nothing was written."""


class UnsupportedError(Error, NotImplementedError):
    """Valid, but beyond this build or this device."""


class NoDeviceError(Error, RuntimeError):
    """No usable GPU. The message gives the cause and the fix."""


class OutOfMemoryError(Error, MemoryError):
    """Host or device memory. A smaller call can still succeed."""

    def __new__(cls, *arguments: Any, **_: Any) -> Any:
        """Python refuses MemoryError's for this class, and Dask calls it to unpickle one."""
        return Exception.__new__(cls, *arguments)


class CancelledError(Error):
    """The stream was cancelled. Outputs are incomplete."""


class CudaError(Error, RuntimeError):
    """Any other error from CUDA."""


class DeviceLostError(CudaError):
    """A kernel fault ruined the context: restart the process."""


class AlreadyExistsError(Error, FileExistsError):
    """The name is in use."""


class NotFoundError(Error, FileNotFoundError):
    """Nothing has that name."""


class WrongSizeError(Error, ValueError):
    """What has that name is not of the size that was expected."""


class IoError(Error, OSError):
    """The operating system refused in some other way."""


class LibraryError(Error, OSError):
    """A file is not a sealed library that this cuseal can use."""


class CompileError(Error, RuntimeError):
    """A build failed. The message is the compiler's."""


class BadLibrary(Exception):  # noqa: N818
    """Completes a sentence that starts with a file's name, to make a LibraryError."""


_BY_STATUS: dict[int, type[Error]] = {
    1: InvalidArgumentError,
    2: UnsupportedError,
    3: NoDeviceError,
    4: OutOfMemoryError,
    5: IoError,
    6: CancelledError,
    7: CudaError,
    8: DeviceLostError,
    10: AlreadyExistsError,
    11: NotFoundError,
    12: WrongSizeError,
}


def from_status(status: int, message: str, cause: str) -> Error:
    return _BY_STATUS.get(status, Error)(message, cause or None)


class _ForeignError(Error):
    """Another's exception that is ours too. It keeps that one's message and attributes."""

    def __init__(self, original: Exception, message: str) -> None:
        Exception.__init__(self, *original.args)
        self.cause, self._original, self._message = None, original, message
        if isinstance(self, OSError) and isinstance(original, OSError):
            self.errno, self.strerror = original.errno, original.strerror
            self.filename = original.filename

    def __str__(self) -> str:
        return self._message

    def __getattr__(self, name: str) -> object:
        return getattr(self._original, name)

    def __reduce__(self) -> tuple[object, ...]:
        return _mixed_error, (self._original, self._message)


_COUNTERPARTS: dict[type[Exception], type[Error]] = {
    TypeError: WrongTypeError,
    AttributeError: WrongTypeError,
    ValueError: InvalidArgumentError,
    IndexError: InvalidArgumentError,
    OverflowError: InvalidArgumentError,
    BufferError: InvalidArgumentError,
    MemoryError: OutOfMemoryError,
    FileNotFoundError: NotFoundError,
    OSError: IoError,
    RuntimeError: Error,
}
_mixed: dict[type[Exception], type[_ForeignError]] = {}


def is_foreign(error: Exception) -> bool:
    """Whether it is not yet a cuseal.Error, but of a kind that a bad argument can cause."""
    return not isinstance(error, Error) and _counterpart(type(error)) is not None


def as_error(error: Exception) -> Error:
    """An exception that is both what it was and a cuseal.Error."""
    ours = _counterpart(type(error)) or Error
    if issubclass(ours, type(error)) and not isinstance(error, OSError):
        return ours(str(error))
    return _mixed_error(error, str(error))


def _counterpart(kind: type[Exception]) -> type[Error] | None:
    if kind.__name__ == "OutOfMemoryError":  # PyTorch's is no MemoryError.
        return OutOfMemoryError
    return next((_COUNTERPARTS[base] for base in kind.__mro__ if base in _COUNTERPARTS), None)


def _mixed_error(original: Exception, message: str) -> Error:
    kind = type(original)
    if kind not in _mixed:
        ours = _counterpart(kind) or Error
        bases = (_ForeignError, ours) if issubclass(ours, kind) else (_ForeignError, ours, kind)
        _mixed.setdefault(kind, type(kind.__name__, bases, {"__module__": PACKAGE}))
    return _mixed[kind](original, message)


def public(function: Function) -> Function:
    """Makes what Python or a framework raises at a bad argument a cuseal.Error too."""

    def wrapper(*arguments: Any, **keywords: Any) -> Any:
        try:
            return function(*arguments, **keywords)
        except Exception as error:
            # No variable may hold what is raised: that cycle would keep the arguments' memory.
            if not is_foreign(error):
                raise
            raise as_error(error) from error

    return named_as(function, wrapper)


def named_as(function: Function, wrapper: Any) -> Function:
    """Importing functools for this would add a third to the time of `import cuseal`."""
    for name in ("__module__", "__name__", "__qualname__", "__doc__", "__annotations__"):
        setattr(wrapper, name, getattr(function, name))
    wrapper.__wrapped__ = function
    return wrapper  # type: ignore[no-any-return]
