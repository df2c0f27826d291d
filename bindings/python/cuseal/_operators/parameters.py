"""The parameters of a sealed function or of a Python one, in the words of the JSON description."""

import dataclasses
import functools
import inspect
import json
import types
import typing
from collections.abc import Iterator, Sequence
from typing import Any

from cuseal._caller.errors import UnsupportedError, WrongTypeError

Type = dict[str, Any]

REQUIRED = inspect.Parameter.empty
_OF_ANNOTATION = {
    bool: {"kind": "number", "dtype": "bool"},
    int: {"kind": "number", "dtype": "int64"},
    float: {"kind": "number", "dtype": "float64"},
    str: {"kind": "string"},
}


@dataclasses.dataclass(frozen=True)
class Parameter:
    name: str
    type: Type  # A struct has its "fields", as Parameters.
    default: Any = REQUIRED

    @functools.cached_property
    def array(self) -> Type | None:
        """Its type, if it is one array or perhaps none."""
        inner = self.type["item"] if self.type["kind"] == "optional" else self.type
        is_string = inner.get("text") and not inner["written"]
        return inner if inner["kind"] in ("tensor", "pointer") and not is_string else None

    @property
    def is_written(self) -> bool:
        return self.array is not None and bool(self.array["written"])


@dataclasses.dataclass(frozen=True)
class Signature:
    name: str
    function: Any  # A kernel's takes its grid, its block and its shared bytes first.
    parameters: Sequence[Parameter]  # Without those.
    result: Type | None  # None for a Python function.
    is_kernel: bool = False
    is_plain: bool = False
    launch: tuple[Any, ...] = ()  # Of a kernel that was given as kernel[grid, block].
    python_results: int = 0  # How many a Python function's annotation says that it has.


def is_sealed(f: Any) -> bool:
    return hasattr(getattr(_builtin_of(f), "__self__", None), "xla_attributes")


def _builtin_of(f: Any) -> Any:
    if isinstance(f, functools.partial) and len(f.args) == 3 and is_sealed(f.func):
        return f.func
    return getattr(f, "launcher", getattr(f, "_builtin", f))


def signature_of(f: Any) -> Signature:
    if not is_sealed(f):
        return _of_python(f)
    builtin = _builtin_of(f)
    description = json.loads(builtin.__self__.description())
    for skipped in description["skipped"]:
        raise UnsupportedError(f"{skipped['name']} cannot be called: {skipped['reason']}")
    [function] = description["functions"]
    is_kernel = bool(function["plain"] and function["plain"]["kernel"])
    if isinstance(f, functools.partial) and not is_kernel:
        return _of_python(f)
    definitions = {each["name"]: each for each in description["types"]}
    parameters = list(_members(function["parameters"][3 * is_kernel :], definitions))
    launch = f.args if isinstance(f, functools.partial) else ()
    return Signature(
        function["name"],
        builtin,
        parameters,
        function["result"],
        is_kernel,
        bool(function["plain"]),
        launch,
    )


def _members(members: list[Any], definitions: dict[str, Any]) -> Iterator[Parameter]:
    for member in members:
        kind = member["type"]
        if kind["kind"] == "struct":
            kind = kind | {
                "fields": list(_members(definitions[kind["name"]]["fields"], definitions))
            }
        default = (
            _value_of(kind, member["default"], definitions) if "default" in member else REQUIRED
        )
        yield Parameter(member["name"], kind, default)


def _value_of(kind: Type, value: Any, definitions: dict[str, Any]) -> Any:
    """As a caller would write it."""
    if value is None or kind["kind"] == "optional":
        return value if value is None else _value_of(kind["item"], value, definitions)
    if kind["kind"] == "enum":
        members = definitions[kind["name"]]["members"]
        return next((each["name"] for each in members if each["value"] == value), value)
    if kind["kind"] == "struct":
        fields = definitions[kind["name"]]["fields"]
        return {
            each["name"]: _value_of(each["type"], value[each["name"]], definitions)
            for each in fields
        }
    if kind["kind"] == "fixed_array":
        return [_value_of(kind["item"], each, definitions) for each in value]
    return float(value) if kind["kind"] == "number" and isinstance(value, str) else value


def _of_python(f: Any) -> Signature:
    """A parameter is an array, unless its annotation or its default says otherwise."""
    if not callable(f):
        raise WrongTypeError(f"`f` must be a function or a kernel, not {type(f).__name__}")
    parameters = []
    signature = inspect.signature(f, eval_str=True)
    for each in signature.parameters.values():
        if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD):
            annotation = type(each.default) if each.annotation is REQUIRED else each.annotation
            parameters.append(Parameter(each.name, _of_annotation(annotation), each.default))
        elif each.default is REQUIRED:
            raise WrongTypeError(f"`f` must take each argument by its place, unlike `{each}`")
    count = len(typing.get_args(signature.return_annotation)) or 1
    return Signature(getattr(f, "__name__", "function"), f, parameters, None, python_results=count)


def _of_annotation(annotation: Any) -> Type:
    origin, items = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (typing.Union, types.UnionType) or annotation is type(None):
        item = next((each for each in items if each is not type(None)), Any)
        return {"kind": "optional", "item": _of_annotation(item)}
    if origin in (list, tuple, Sequence):
        return {"kind": "list", "item": _of_annotation(items[0])}
    return _OF_ANNOTATION.get(annotation, {"kind": "tensor", "dtype": None, "written": False})
