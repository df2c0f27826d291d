"""An Operation as an operator of PyTorch."""

import os
import re
import threading
from collections.abc import Callable
from typing import Any

import torch
from torch.autograd import forward_ad

from cuseal._caller.errors import CudaError, InvalidArgumentError, UnsupportedError
from cuseal._frameworks import dtype_name
from cuseal._operators.gradient import Gradient
from cuseal._operators.operation import Operation
from cuseal._operators.torch_schema import fields_of, flattened, grouped, schema_of

# An operator lasts as long as its library does.
_libraries: dict[str, Any] = {}
_registering = threading.RLock()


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
    with _registering:
        if name in _libraries:  # A notebook's cell has run again.
            _libraries.pop(name)._destroy()
        library = torch.library.Library(namespace, "FRAGMENT")
        library.define(short_name + schema_of(operation), tags=[torch.Tag.pt2_compliant_tag])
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
    return lambda *arguments: operator(*fields_of(operation.inputs, arguments))


class _Calls:
    """What the operator does with real tensors, and with those that have only a shape."""

    def __init__(self, operation: Operation) -> None:
        self.operation = operation
        self.flat = list(flattened(operation.inputs))
        self._defaults = tuple(each.default for each in self.flat)
        self._has_structs = any("fields" in each.type for each in operation.inputs)
        self._dense = [
            i
            for i, each in enumerate(operation.inputs[: operation.passed])
            if each.array
            and not each.array.get("strided")
            and not (operation.mutates and each.is_written)
        ]
        # They are only read, but a call would tell autograd that it had written them.
        self._not_const = [
            i
            for i, each in enumerate(operation.inputs)
            if each.is_written and not operation.mutates
        ]
        first = next((i for i, each in enumerate(operation.inputs) if each.array), None)
        kinds = [operation.inputs[i].array or {} for i in self._dense if i == first]
        dtypes = {kind.get("dtype") for kind in kinds + operation.result_types}
        # Then empty_like of that argument makes each result, which is the quickest way.
        self._model = first if kinds and operation.results is None and len(dtypes) == 1 else None

    def arguments_in(self, given: tuple[Any, ...]) -> list[Any]:
        """PyTorch leaves out the last ones where they are the defaults."""
        values = [*given, *self._defaults[len(given) :]]
        return grouped(self.operation.inputs, iter(values)) if self._has_structs else values

    def run(self, *given: Any) -> Any:
        operation = self.operation
        if forward_ad._current_level >= 0 and torch._C._is_fwd_grad_enabled():
            # PyTorch would take the result's tangent for zero.
            raise UnsupportedError(f"{operation.name} has no derivative in forward mode")
        values = self.arguments_in(given)
        launch = operation.launch_for(values) if operation.signature.is_kernel else ()
        for place in self._dense:
            if values[place] is not None:
                values[place] = values[place].contiguous()
        for place in self._not_const:
            values[place] = None if values[place] is None else values[place].data
        model = None if self._model is None else values[self._model]
        likes = self._likes(values) if model is None and operation.outputs else None
        results = []
        del values[operation.passed :]
        for place in operation.updated:
            values[place] = values[place].clone(memory_format=torch.contiguous_format)
        copies = [values[place] for place in operation.updated] if operation.updated else ()
        for index, place in enumerate(operation.outputs):
            result = torch.empty_like(model) if likes is None else _empty(*likes[index])
            results.append(result.zero_() if operation.zeroed else result)
            values.insert(place, result)
        results += copies
        returned = operation.signature.function(*launch, *values)
        if returned is None:
            return (
                results[0] if len(results) == 1 == operation.count else self._as_returned(results)
            )
        if not isinstance(returned, int):
            results += returned if isinstance(returned, tuple | list) else [returned]
        elif returned != 0:
            raise CudaError(f"{operation.name} returned {returned!r}")
        return self._as_returned(results)

    def fake(self, *given: Any) -> Any:
        likes = self._likes(self.arguments_in(given)) if self.operation.count else []
        return self._as_returned([_empty(*each) for each in likes])

    def _likes(self, values: list[Any]) -> list[tuple[Any, Any, Any]]:
        first = _first_tensor(values)
        return [(like, dtype, first) for like, dtype in self.operation.results_for(values)]

    def _as_returned(self, results: list[Any]) -> Any:
        if len(results) != self.operation.count:
            raise InvalidArgumentError(
                f"{self.operation.name} has {len(results)} results, and its operator"
                f" {self.operation.count}. Annotate a Python function, as in"
                " -> tuple[Tensor, Tensor]"
            )
        return results[0] if len(results) == 1 else tuple(results) or None


def _first_tensor(values: Any) -> Any:
    for each in values.values() if type(values) is dict else values:
        found = _first_tensor(each) if type(each) in (dict, list) else each
        if isinstance(found, torch.Tensor):
            return found
    return None


def _empty(like: Any, dtype: Any, beside: Any) -> Any:
    """Contiguous, and on the device of `beside`, or with None on the best one."""
    if like is beside and dtype is like.dtype and like.is_contiguous():
        return torch.empty_like(like)
    beside = like if beside is None and isinstance(like, torch.Tensor) else beside
    device = beside.device if beside is not None else "cuda" if torch.cuda.is_available() else "cpu"
    parsed = (
        dtype
        if isinstance(dtype, torch.dtype)
        else getattr(torch, dtype if isinstance(dtype, str) else dtype_name(dtype))
    )
    return torch.empty(getattr(like, "shape", like), dtype=parsed, device=device)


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
    parameters = calls.operation.inputs
    places = [len(list(flattened(parameters[:i]))) for i in range(len(parameters))]
    tensors = [i for i, each in enumerate(calls.flat) if each.array]
    others = [i for i, each in enumerate(calls.flat) if not each.array]
    count = calls.operation.count

    def save(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        kept = inputs
        if others:
            kept, ctx.others = tuple(inputs[i] for i in tensors), [inputs[i] for i in others]
        # A result that is saved for nothing could not be changed in place.
        if gradient.takes_results:
            kept += (output,) if count == 1 else tuple(output)
        ctx.save_for_backward(*kept)

    def backward(ctx: Any, *gradients: Any) -> tuple[Any, ...]:
        saved = ctx.saved_tensors
        given = dict(zip(tensors, saved, strict=False)) | dict(
            zip(others, ctx.others if others else (), strict=True)
        )
        arguments = calls.arguments_in(tuple(given[i] for i in sorted(given)))
        found = dict(
            zip(places, gradient(gradients, arguments, saved[len(tensors) :]), strict=True)
        )

        def checked(place: int, is_needed: bool | list[bool]) -> Any:
            is_list = isinstance(is_needed, list)
            if found.get(place) is not None and is_needed:
                return found[place]
            if any(is_needed) if isinstance(is_needed, list) else is_needed:
                raise InvalidArgumentError(
                    f"`backward` gives no gradient for `{calls.flat[place].name}`:"
                    " pass its .detach()"
                )
            return [None] * len(given[place]) if is_list else None

        return tuple(checked(*each) for each in enumerate(ctx.needs_input_grad))

    torch.library.register_autograd(operator, backward, setup_context=save, lib=library)
