"""What plain CUDA has beside functions: kernels and handles."""

from __future__ import annotations

from . import extension
from .errors import WrongTypeError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from types import ModuleType
    from typing import Any


class Kernel(extension.Kernel):
    """`kernel[grid, block](...)` launches it, and so does `kernel[grid, block, shared_bytes](...)`.

    A grid or a block is a number, or up to three.
    """

    def __init__(self, launcher: Any) -> None:
        self.launcher = launcher
        self.__name__, self.__doc__ = launcher.__name__, launcher.__doc__

    def __call__(self, *_: object, **__: object) -> Any:
        name = self.__name__
        raise WrongTypeError(
            f"{name} is a kernel: launch it as {name}[grid, block](...),"
            f" or {name}[grid, block, shared_bytes](...)"
        )

    def __reduce__(self) -> Any:
        return self.launcher.__reduce__()

    def __repr__(self) -> str:
        return f"<kernel {self.__name__}>"


class Handle:
    """A pointer that only its library looks behind. Only that library's function frees it."""

    __slots__ = ("address",)

    def __init__(self, address: int = 0) -> None:
        self.address = address

    def __bool__(self) -> bool:
        return self.address != 0

    def __int__(self) -> int:
        return self.address

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.address == self.address

    def __hash__(self) -> int:
        return hash(self.address)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.address:#x})"


def handle_of(module: ModuleType, name: str) -> type:
    members: dict[str, Any] = {"__slots__": (), "__module__": module.__name__}
    if name == "CUstream_st":  # So that it may be `stream=`.
        members["__cuda_stream__"] = lambda self: (0, self.address)
    return type(name, (Handle,), members)


class Receiver:
    """A function that takes a `T**`. It sets the handle that is passed, or else returns one."""

    def __init__(self, function: Any, kinds: Sequence[Callable[[], Handle] | None]) -> None:
        self._function, self._kinds = function, kinds
        self.__name__, self.__doc__, self.__wrapped__ = (
            function.__name__,
            function.__doc__,
            function,
        )

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        given = len(arguments) + len(keywords.keys() - {"stream"})
        if given != self._kinds.count(None):
            return self._function(*arguments, **keywords)
        from inspect import signature

        values, handles = list(arguments), []
        for place, name in enumerate(list(signature(self._function).parameters)[:-1]):
            if kind := self._kinds[place]:
                handles.append(kind())
                if place <= len(values):
                    values.insert(place, handles[-1])
                else:
                    keywords[name] = handles[-1]
        result = self._function(*values, **keywords)
        results = [result] * (result is not None) + [handle or None for handle in handles]
        return results[0] if len(results) == 1 else tuple(results)

    def __reduce__(self) -> Any:
        return self._function.__reduce__()
