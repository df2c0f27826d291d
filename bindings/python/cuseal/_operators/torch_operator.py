"""An Operation as an operator of PyTorch."""

import inspect
import json
import math
import os
import re
import typing
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch

from cuseal._caller.errors import CudaError, InvalidArgumentError, UnsupportedError
from cuseal._operators.gradient import Gradient
from cuseal._operators.operation import Operation
from cuseal._operators.parameters import REQUIRED, Parameter, Type

# An operator lasts as long as its library does.
_libraries: dict[str, Any] = {}


def make_operator(operation: Operation, backward: Any = None, name: str | None = None) -> Any:
    if not hasattr(torch.library, "register_vmap"):
        raise UnsupportedError(f"torch_op needs PyTorch 2.5 or later, not {torch.__version__}")
    # PyTorch's caches know an operator by its name alone, so another's would give stale graphs.
    name = name or f"cuseal::{re.sub('[^A-Za-z0-9]+', '_', operation.name)}_{os.urandom(6).hex()}"
    if not re.fullmatch(r"[A-Za-z_]\w*::[A-Za-z_]\w*", name, re.ASCII):
        raise InvalidArgumentError(f"`name` must be such as 'mylib::relu', not {name!r}")
    gradient = None if backward is None else Gradient(operation, backward, _taking_structs)
    calls = _Calls(operation)
    namespace, _, short_name = name.partition("::")
    if name in _libraries:  # A notebook's cell has run again.
        _libraries.pop(name)._destroy()
    library = torch.library.Library(namespace, "FRAGMENT")
    library.define(short_name + calls.schema, tags=[torch.Tag.pt2_compliant_tag])
    _libraries[name] = library
    library.impl(short_name, calls.run, "CompositeExplicitAutograd")
    operator = getattr(getattr(torch.ops, namespace), short_name).default
    torch.library.register_fake(operator, calls.fake, lib=library)
    torch.library.register_vmap(operator, _one_by_one(operator, calls), lib=library)
    if gradient is not None:
        _register_gradient(operator, calls, gradient, library)
    return operator


def _taking_structs(operation: Operation) -> Callable[..., Any]:
    operator = make_operator(operation)
    return lambda *arguments: operator(*_fields_of(operation.inputs, arguments))


def _fields_of(parameters: Sequence[Parameter], values: Sequence[Any]) -> Iterator[Any]:
    for parameter, value in zip(parameters, values, strict=False):
        fields = parameter.type.get("fields")
        yield from _fields_of(fields, [value[each.name] for each in fields]) if fields else [value]


def _flattened(parameters: Sequence[Parameter]) -> Iterator[Parameter]:
    """A schema has no structs, so each field is an argument."""
    for each in parameters:
        fields = [
            Parameter(
                f"{each.name}_{field.name}",
                field.type,
                field.default if each.default is REQUIRED else each.default[field.name],
            )
            for field in each.type.get("fields", ())
        ]
        yield from _flattened(fields) if fields else [each]


def _grouped(parameters: Sequence[Parameter], values: Iterator[Any]) -> list[Any]:
    return [
        dict(zip([field.name for field in fields], _grouped(fields, values), strict=True))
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
        case "list" | "fixed":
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


class _Calls:
    """What the operator does with real tensors, and with those that have only a shape."""

    def __init__(self, operation: Operation) -> None:
        self.operation = operation
        self.flat = list(_flattened(operation.inputs))
        self._defaults = tuple(each.default for each in self.flat)
        self._has_structs = any("fields" in each.type for each in operation.inputs)
        self._dense = [
            i
            for i, each in enumerate(operation.inputs)
            if each.array
            and not each.array.get("strided")
            and not (operation.mutates and each.is_written)
        ]
        self._count = (
            len(operation.result_types)
            if operation.returned is not None
            else self._count_of_python()
        )

    def _count_of_python(self) -> int:
        """The schema needs it before any call, so it comes from the function's annotation."""
        function = self.operation.signature.function
        return (
            len(typing.get_args(inspect.signature(function, eval_str=True).return_annotation)) or 1
        )

    @property
    def schema(self) -> str:
        words, has_default = [], True
        for place, each in reversed(list(enumerate(self.flat))):
            default = _schema_default(each.default) if has_default else None
            has_default = default is not None
            kind = _schema_type(each, each.type, f"(a{place}!)" * self.operation.mutates)
            name = each.name if each.name.isascii() else f"argument{place}"
            words.append(f"{kind} {name}" + f"={default}" * has_default)
        results = ", ".join(["Tensor"] * self._count)
        return (
            f"({', '.join(reversed(words))}) -> {results if self._count == 1 else f'({results})'}"
        )

    def arguments_in(self, given: tuple[Any, ...]) -> list[Any]:
        """PyTorch leaves out the last ones where they are the defaults."""
        given += self._defaults[len(given) :]
        return _grouped(self.operation.inputs, iter(given)) if self._has_structs else list(given)

    def run(self, *given: Any) -> Any:
        operation = self.operation
        values = self.arguments_in(given)
        launch = operation.launch_for(values) if operation.signature.is_kernel else ()
        results = self._empty_results(values, len(operation.outputs)) if operation.outputs else []
        for place in self._dense:
            if values[place] is not None:
                values[place] = values[place].contiguous()
        for place, result in zip(operation.outputs, results, strict=True):
            values.insert(place, result.zero_() if operation.zeroed else result)
        returned = operation.signature.function(*launch, *values)
        if isinstance(returned, int):
            if returned != 0:
                raise CudaError(f"{operation.name} returned {returned!r}")
        elif returned is not None:
            results += returned if isinstance(returned, tuple | list) else [returned]
        return self._as_returned(results)

    def fake(self, *given: Any) -> Any:
        return self._as_returned(
            self._empty_results(self.arguments_in(given), self._count) if self._count else []
        )

    def _empty_results(self, values: list[Any], count: int) -> list[Any]:
        device = None
        for each in values:
            if isinstance(each, torch.Tensor):
                device = each.device
                break
        else:
            device = self._device_without_tensors(values)
        results = []
        for like, dtype in self.operation.results_for(values)[:count]:
            parsed = getattr(torch, dtype) if isinstance(dtype, str) else dtype
            results.append(torch.empty(getattr(like, "shape", like), dtype=parsed, device=device))
        return results

    @staticmethod
    def _device_without_tensors(values: list[Any]) -> Any:
        nested = [
            each.values() if isinstance(each, dict) else each
            for each in values
            if isinstance(each, dict | list)
        ]
        tensors = (item for each in nested for item in each if isinstance(item, torch.Tensor))
        return next(
            (each.device for each in tensors), "cuda" if torch.cuda.is_available() else "cpu"
        )

    def _as_returned(self, results: list[Any]) -> Any:
        if len(results) != self._count:
            raise InvalidArgumentError(
                f"{self.operation.name} has {len(results)} results, and its operator {self._count}."
                " For several, annotate a Python function as -> tuple[Tensor, Tensor]"
            )
        return results[0] if len(results) == 1 else tuple(results) or None


def _one_by_one(operator: Any, calls: _Calls) -> Callable[..., Any]:
    """The rule for vmap. Nothing says that a function would take a batch as it is."""

    def row(value: Any, axis: Any, index: int) -> Any:
        if isinstance(axis, tuple | list):
            return [row(*each, index) for each in zip(value, axis, strict=True)]
        if axis is None:
            return value
        return value.select(axis, index) if value.size(axis) else value.sum(axis).to(value.dtype)

    def rule(info: Any, axes: Any, *given: Any) -> Any:
        if info.batch_size == 0:
            like = calls.fake(*row(given, axes, 0))
            stacked = torch.utils._pytree.tree_map_only(
                torch.Tensor, lambda each: each.new_empty((0, *each.shape)), like
            )
        else:
            rows = [operator(*row(given, axes, index)) for index in range(info.batch_size)]
            if rows[0] is None:
                return None, None
            is_one = isinstance(rows[0], torch.Tensor)
            stacked = (
                torch.stack(rows) if is_one else tuple(map(torch.stack, zip(*rows, strict=True)))
            )
        return stacked, (0,) * len(stacked) if isinstance(stacked, tuple) else 0

    return rule


def _register_gradient(operator: Any, calls: _Calls, gradient: Gradient, library: Any) -> None:
    inputs = calls.operation.inputs
    places = [len(list(_flattened(inputs[:i]))) for i in range(len(inputs))]

    def save(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        results = output if isinstance(output, tuple) else (output,)
        # A result that is saved for nothing could not be changed in place.
        needs_results = gradient.takes_results(len(results))
        kept = [*inputs, *(results if needs_results else ())]
        ctx.save_for_backward(*(each if isinstance(each, torch.Tensor) else None for each in kept))
        ctx.others = [None if isinstance(each, torch.Tensor) else each for each in kept]

    def backward(ctx: Any, *gradients: Any) -> tuple[Any, ...]:
        kept = [
            other if tensor is None else tensor
            for tensor, other in zip(ctx.saved_tensors, ctx.others, strict=True)
        ]
        count = len(calls.flat)
        found = gradient(gradients, calls.arguments_in(tuple(kept[:count])), kept[count:])
        by_place = dict(zip(places, found, strict=True))
        for place, is_needed in enumerate(ctx.needs_input_grad):
            if is_needed is True and by_place.get(place) is None:
                raise InvalidArgumentError(
                    f"`backward` gives no gradient for `{calls.flat[place].name}`:"
                    " pass its .detach()"
                )
        return tuple(
            [None] * len(is_needed)
            if isinstance(is_needed, list)
            else by_place[place]
            if is_needed
            else None
            for place, is_needed in enumerate(ctx.needs_input_grad)
        )

    torch.library.register_autograd(operator, backward, setup_context=save, lib=library)
