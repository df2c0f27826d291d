"""How the arguments of a `backward` are chosen, and whose gradients it gives."""

import inspect
import re
from collections.abc import Callable, Sequence
from typing import Any

from cuseal._caller.errors import InvalidArgumentError, WrongTypeError
from cuseal._operators.operation import Operation
from cuseal._operators.parameters import REQUIRED, Parameter, is_sealed, signature_of


class Gradient:
    """A `backward`. It is offered the gradients, the arguments and the results, in that order."""

    def __init__(self, forward: Operation, backward: Any, make: Callable[[Operation], Any]) -> None:
        """`make` turns a sealed function's Operation into one that the framework can trace."""
        self._forward, self._function = forward, backward
        self._arrays = [i for i, each in enumerate(forward.inputs) if each.array]
        # For each parameter, a place in what is offered, or else the parameter with its default.
        self._sources: Sequence[int | Parameter]
        if is_sealed(backward):
            operation = self._as_operation(backward)
            self._function = make(operation)
        else:
            self._sources = range(self._taken_by(backward))
        first_result = forward.count + len(forward.inputs)
        self.takes_results = any(
            type(each) is int and each >= first_result for each in self._sources
        )

    def _taken_by(self, function: Callable[..., Any]) -> int:
        usual = self._forward.count + len(self._forward.inputs)
        parameters = inspect.signature(function).parameters.values()
        if any(each.kind is each.VAR_POSITIONAL for each in parameters):
            return usual
        positional = [each for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
        required = sum(each.default is REQUIRED for each in positional)
        return min(max(min(len(positional), usual), required), usual + self._forward.count)

    def _as_operation(self, backward: Any) -> Operation:
        """It also takes the forward arrays, unread, since each gradient is like one of them."""
        if signature_of(backward).is_kernel:
            raise WrongTypeError(
                "a kernel's parameters have no names to match: make an operator of it, and give"
                " `backward` a function that calls that"
            )
        forward = self._forward
        operation = Operation(backward, zeroed=forward.zeroed)
        self._sources = [
            *self._matched(operation.inputs),
            *(forward.count + i for i in self._arrays),
        ]
        any_array = {"kind": "optional", "item": {"kind": "tensor", "written": False}}
        operation.inputs += [Parameter(f"like_argument{i}", any_array) for i in self._arrays]

        def results(*arguments: Any) -> list[Any]:
            likes = list(arguments[operation.passed :])
            return (likes if len(likes) == operation.count else list(filter(is_real, likes)))[
                : operation.count
            ]

        operation.results = results
        return operation

    def _matched(self, wanted: Sequence[Parameter]) -> list[int | Parameter]:
        """By name, and then each takes the next array, or the next of what is no array."""
        forward = self._forward
        written = [forward.signature.parameters[i].name for i in forward.outputs]
        names = [""] * forward.count + [each.name for each in forward.inputs] + written
        named = {name: i for i, name in enumerate(names) if not re.fullmatch(r"|arg\d+", name)}
        arrays = [True] * forward.count
        are_arrays = [*arrays, *(bool(each.array) for each in forward.inputs), *arrays]
        free = sorted(set(range(len(are_arrays))) - {named.get(each.name) for each in wanted})
        sources: list[int | Parameter] = []
        for each in wanted:
            next_free = next((i for i in free if are_arrays[i] == bool(each.array)), None)
            source = named.get(each.name, next_free if each.default is REQUIRED else each)
            if source is None:
                raise InvalidArgumentError(
                    f"`backward` takes `{each.name}`, which is nothing that {forward.name} has"
                )
            free = [i for i in free if i != source]
            sources.append(source)
        return sources

    def __call__(
        self, gradients: Sequence[Any], arguments: Sequence[Any], results: Sequence[Any]
    ) -> list[Any]:
        """A gradient or None for each argument."""
        offered = [*gradients, *arguments, *results]
        given = self._function(
            *(
                each.default if isinstance(each, Parameter) else offered[each]
                for each in self._sources
            )
        )
        found = list(given) if isinstance(given, tuple | list) else [given]
        places = self._arrays if len(found) == len(self._arrays) else range(len(arguments))
        if len(found) != len(places):
            places = [i for i in self._arrays if is_real(arguments[i])]
        if len(found) > len(places):
            raise InvalidArgumentError(
                f"`backward` gives {len(found)} gradients, but {self._forward.name} has"
                f" {len(places)} arrays of floats"
            )
        by_place = dict(zip(places, found, strict=False))
        return [by_place.get(i) for i in range(len(arguments))]


def is_real(array: Any) -> bool:
    """Whether it can have a gradient."""
    return any(word in str(getattr(array, "dtype", "")) for word in ("float", "complex"))
