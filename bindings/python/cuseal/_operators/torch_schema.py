"""Parameters as the schema of a PyTorch operator, where a struct is its fields."""

import json
import math
from collections.abc import Iterator, Sequence
from typing import Any

from cuseal._caller.errors import UnsupportedError
from cuseal._operators.operation import Operation
from cuseal._operators.parameters import REQUIRED, Parameter, Type


def schema_of(operation: Operation) -> str:
    words, has_default = [], True
    for place, each in reversed(list(enumerate(flattened(operation.inputs)))):
        default = _schema_default(each.default) if has_default else None
        has_default = default is not None
        kind = _schema_type(each, each.type, f"(a{place}!)" * operation.mutates)
        name = each.name if each.name.isascii() else f"argument{place}"
        words.append(f"{kind} {name}" + f"={default}" * has_default)
    results = ", ".join(["Tensor"] * operation.count)
    return (
        f"({', '.join(reversed(words))}) -> {results if operation.count == 1 else f'({results})'}"
    )


def fields_of(parameters: Sequence[Parameter], values: Sequence[Any]) -> Iterator[Any]:
    for parameter, value in zip(parameters, values, strict=False):
        fields = parameter.type.get("fields")
        yield from fields_of(fields, [value[each.name] for each in fields]) if fields else [value]


def flattened(parameters: Sequence[Parameter]) -> Iterator[Parameter]:
    for each in parameters:
        fields = [
            Parameter(
                f"{each.name}_{field.name}",
                field.type,
                field.default if each.default is REQUIRED else each.default[field.name],
            )
            for field in each.type.get("fields", ())
        ]
        yield from flattened(fields) if fields else [each]


def grouped(parameters: Sequence[Parameter], values: Iterator[Any]) -> list[Any]:
    return [
        dict(zip([field.name for field in fields], grouped(fields, values), strict=True))
        if (fields := each.type.get("fields"))
        else next(values)
        for each in parameters
    ]


def _schema_type(parameter: Parameter, kind: Type, alias: str) -> str:
    match kind["kind"]:
        case "tensor" | "pointer" if Parameter("", kind).array:
            may_be_none = kind["kind"] == "pointer" and not (alias and kind["written"])
            return "Tensor" + (alias if kind["written"] else "") + "?" * may_be_none
        case "number":
            return {"b": "bool", "f": "float"}.get(kind["dtype"].replace("bf", "f")[0], "SymInt")
        case "string" | "enum" | "pointer":
            return "str"
        case "optional":
            return _schema_type(parameter, kind["item"], alias) + "?"
        case "list" | "fixed_array":
            return _schema_type(parameter, kind["item"], alias) + "[]"
    raise UnsupportedError(
        f"an operator cannot take `{parameter.name}`, which holds a {kind['kind']}: give torch_op a"
        " Python function that passes it"
    )


def _schema_default(value: Any) -> str | None:
    if isinstance(value, list | tuple):
        items = list(map(_schema_default, value))
        return None if None in items else f"[{', '.join(map(str, items))}]"
    if isinstance(value, str):
        return json.dumps(value) if value.isascii() and value.isprintable() else None
    is_spelled = value is None or (isinstance(value, int | float) and math.fabs(value) < 2**63)
    return repr(value) if is_spelled else None
