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
        self._owners: list[int] = []  # Of the gradients, where their names say.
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

        written = [operation.signature.parameters[i].name for i in operation.outputs]
        names = {forward.inputs[i].name: i for i in self._arrays}
        owners = [names.get(_differentiated(name) or "") for name in written]
        if None not in owners and not operation.returned:
            self._owners = [each for each in owners if each is not None]

        def results(*arguments: Any) -> list[Any]:
            likes = dict(zip(self._arrays, arguments[operation.passed :], strict=True))
            return [likes[i] for i in self._owners_of(operation.count, likes)]

        operation.results = results
        return operation

    def _matched(self, wanted: Sequence[Parameter]) -> list[int | Parameter]:
        """By name. What is left takes the next array, or the next of what is no array."""
        forward, count = self._forward, self._forward.count
        written = [forward.signature.parameters[i].name for i in forward.outputs]
        names = [""] * count + [each.name for each in forward.inputs] + written
        named = {name: i for i, name in enumerate(names) if not re.fullmatch(r"|arg\d+", name)}
        others = [each.name for each in wanted if each.array and each.name not in named]
        gradients = others if len(others) <= count else list(filter(_differentiated, others))
        if len(gradients) != min(count, len(others)):
            raise InvalidArgumentError(
                f"the names do not say which of {', '.join(others)} is a gradient: make an operator"
                " of `backward`, and give a function that calls that"
            )
        stems = [_differentiated(name) for name in gradients]
        are_named = set(stems) <= set(written)
        named |= {
            name: written.index(stems[i] or "") if are_named else i
            for i, name in enumerate(gradients)
        }

        are_arrays = [
            *[True] * count,
            *(bool(each.array) for each in forward.inputs),
            *[True] * count,
        ]
        free = sorted(
            set(range(count, len(are_arrays))) - {named.get(each.name) for each in wanted}
        )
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

    def _owners_of(self, count: int, arguments: Any) -> Sequence[int]:
        """The places of the arguments that so many gradients belong to."""
        floats = [i for i in self._arrays if is_real(arguments[i])]
        for places in (self._owners, self._arrays, floats, range(len(self._forward.inputs))):
            if len(places) == count:
                return places
        raise InvalidArgumentError(
            f"`backward` gives {count} gradients, but {self._forward.name} has {len(floats)} arrays"
            " of floats. Give one or None for each"
        )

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
        by_place = dict(zip(self._owners_of(len(found), arguments), found, strict=True))
        return [by_place.get(i) for i in range(len(arguments))]


def _differentiated(name: str) -> str | None:
    """The x of a gradient's name such as dx, grad_x or x_grad. For `grad` it is that itself."""
    found = re.fullmatch(
        r"(?i)(?:grad_?|d_|g_|d(?!ata|st))(.+)|(.+?)_?grad(?:ient)?s?|(g|grad|gradient)", name
    )
    return found and (found[1] or found[2] or found[3])


def is_real(array: Any) -> bool:
    """Whether it can have a gradient."""
    return any(word in str(getattr(array, "dtype", "")) for word in ("float", "complex"))
