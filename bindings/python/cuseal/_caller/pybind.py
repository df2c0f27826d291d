"""The module of a PyTorch extension, as pybind11 would have laid it out."""

import ast
import functools
import math
from collections.abc import Callable, Sequence
from types import ModuleType, SimpleNamespace
from typing import Any

from . import extension
from .classes import enum_of
from .errors import InvalidArgumentError, WrongTypeError

Function = Callable[..., Any]
Placement = tuple[str, str, str]  # A role, a path and a value.
_OF_FUNCTIONS = ("function", "method", "constructor", "getter", "setter")


def assemble(
    module: ModuleType,
    flat: dict[str, Any],
    classes: dict[str, Any],
    placements: Sequence[Placement],
) -> dict[str, Any]:
    """What belongs in the module. `flat` has each function by its own name, and `classes` what the
    caller makes results of.
    """
    top = SimpleNamespace()
    scopes: dict[str, Any] = {"": top}
    bases = {path: value for role, path, value in placements if role == "base"}
    enums: dict[str, dict[str, int]] = {}
    for role, path, value in placements:
        if role == "enumerator":
            enums.setdefault(path.partition(".")[0], {})[path.partition(".")[2]] = int(value)
    overloads: dict[tuple[str, str], list[Function]] = {}

    def place(path: str, value: Any) -> None:
        scope, _, name = path.rpartition(".")
        scopes[path] = value
        setattr(scopes[scope], name, value)

    for role, path, value in sorted(placements, key=lambda each: each[0] not in ("module", "type")):
        if role == "module":
            place(path, ModuleType(f"{module.__name__}.{path}"))
        elif role == "type":
            if value not in enums:
                classes[value] = _class_of(
                    module, path, classes[bases[path]] if path in bases else extension.Object
                )
            elif value not in classes:  # No function takes it.
                classes[value] = enum_of(module, value, list(enums[value].items()))
            place(path, classes[value])
        elif role == "member":
            place(path, classes[value](enums[value][path.rpartition(".")[2]]))
        elif role == "constant":
            constant = ast.literal_eval(value)
            place(path, math.nan if constant is ... else constant)
        elif role in _OF_FUNCTIONS:
            overloads.setdefault((role, path), []).append(flat[value])

    for (role, path), functions in overloads.items():
        function = functions[0] if len(functions) == 1 else _overloaded(path, functions)
        scope = path.rpartition(".")[0]
        if role == "constructor":
            place(f"{scope}.__init__", _constructor(function))
        elif role == "getter":
            place(path, property(function, overloads.get(("setter", path), [None])[0]))
        elif role == "method":
            place(path, _method(function))
        elif role == "function":
            place(path, staticmethod(function) if isinstance(scopes[scope], type) else function)

    kernels = [value for role, _, value in placements if role == "kernel"]
    if any(role in ("operator", "kernel") for role, _, _ in placements):
        from .torch_library import register

        register(flat, placements)
    names = [name for name in dict.fromkeys([*vars(top), *kernels]) if not name.startswith("_")]
    return {**flat, **vars(top), "__all__": names}


def _class_of(module: ModuleType, path: str, base: type) -> type:
    def refuse(*_: object, **__: object) -> None:
        raise TypeError(f"{path}: No constructor defined!")

    members = {
        "__new__": lambda kind, *_, **__: extension.empty_object(kind),
        "__init__": refuse,
        "__module__": module.__name__,
        "__qualname__": path,
    }
    return type(path.rpartition(".")[2], (base,), members)


def _method(function: Function) -> Function:
    return functools.wraps(function)(
        lambda *arguments, **keywords: function(*arguments, **keywords)
    )


def _constructor(make: Function) -> Function:
    def construct(self: extension.Object, /, *arguments: Any, **keywords: Any) -> None:
        extension.move_object(self, make(*arguments, **keywords))

    construct.__doc__ = make.__doc__
    return construct


def _overloaded(path: str, functions: Sequence[Function]) -> Function:
    """Only a refusal of the arguments is cuseal's own error. A function raises Python's."""

    def first_that_fits(*arguments: Any, **keywords: Any) -> Any:
        refusals = []
        for function in functions:
            try:
                return function(*arguments, **keywords)
            except (WrongTypeError, InvalidArgumentError) as refusal:
                refusals.append(f"\n  {refusal}")
        raise WrongTypeError(f"no overload of {path} takes these arguments:{''.join(refusals)}")

    first_that_fits.__name__ = first_that_fits.__qualname__ = path.rpartition(".")[2]
    first_that_fits.__doc__ = "\n\n".join(each.__doc__ or "" for each in functions)
    return first_that_fits
