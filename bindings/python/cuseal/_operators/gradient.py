"""How the arguments of a `backward` are chosen, and whose gradients it gives."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from cuseal._caller.errors import InvalidArgumentError, WrongTypeError
from cuseal._operators.operation import Operation
from cuseal._operators.parameters import REQUIRED, Parameter, is_sealed, signature_of


class Gradient:
    """A `backward`, from (*gradients, *arguments, *results) to each argument's gradient or None."""

    def __init__(self, forward: Operation, backward: Any, make: Callable[[Operation], Any]) -> None:
        self._forward, self._function = forward, backward
        self._arrays = [i for i, each in enumerate(forward.inputs) if each.array]
        self._sealed: Sequence[Parameter] | None = None
        if not is_sealed(backward):
            return
        if signature_of(backward).is_kernel:
            raise WrongTypeError(
                "a kernel's parameters have no names to match: make an operator of it, and give"
                " `backward` a function that calls that"
            )
        operation = Operation(backward, zeroed=forward.zeroed)
        self._sealed = operation.inputs
        sources = self._sources(len(forward.result_types) or 1)
        first = len(forward.result_types) or 1
        # Each gradient is like its argument, which the backward function need not be given.
        self._likes = [
            sources.index(first + i) if first + i in sources else None for i in self._arrays
        ]
        operation.results = self._results_of_sealed
        self._count = len(operation.result_types)
        self._function = make(operation)

    def _results_of_sealed(self, *arguments: Any) -> list[Any]:
        gradient = next(each for each in arguments if hasattr(each, "shape"))
        likes = [gradient if place is None else arguments[place] for place in self._likes]
        likes = [each for each in likes if each is not None]
        return (likes if len(likes) == self._count else list(filter(is_real, likes)))[: self._count]

    def _sources(self, count: int) -> list[int]:
        """For each parameter of a sealed backward, its place among the gradients and the rest."""
        forward, wanted = self._forward, self._sealed or []
        written = [forward.signature.parameters[i].name for i in forward.outputs]
        names = [""] * count + [each.name for each in forward.inputs] + written
        are_arrays = (
            [True] * count + [each.array is not None for each in forward.inputs] + [True] * count
        )
        named = {name: i for i, name in enumerate(names) if name and not name.startswith("arg")}
        free = [
            i for i in range(len(are_arrays)) if i not in [named.get(each.name) for each in wanted]
        ]
        sources = []
        for each in wanted:
            source = named.get(
                each.name, next((i for i in free if are_arrays[i] == bool(each.array)), None)
            )
            if source is None and each.default is REQUIRED:
                raise InvalidArgumentError(
                    f"`backward` takes `{each.name}`, which is nothing that {forward.name} has"
                )
            if source is None:
                break
            free = [i for i in free if i != source]
            sources.append(source)
        return sources

    def taken(self, count: int) -> list[int]:
        """The places of what it takes, where there are `count` results."""
        if self._sealed is not None:
            return self._sources(count)
        usual = count + len(self._forward.inputs)
        parameters = inspect.signature(self._function).parameters.values()
        if any(each.kind is each.VAR_POSITIONAL for each in parameters):
            return list(range(usual))
        positional = [each for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
        required = sum(each.default is REQUIRED for each in positional)
        return list(range(min(max(min(len(positional), usual), required), usual + count)))

    def takes_results(self, count: int) -> bool:
        return max(self.taken(count), default=0) >= count + len(self._forward.inputs)

    def __call__(
        self, gradients: Sequence[Any], arguments: Sequence[Any], results: Sequence[Any]
    ) -> list[Any]:
        offered = [*gradients, *arguments, *results]
        given = self._function(*(offered[i] for i in self.taken(len(gradients))))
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
