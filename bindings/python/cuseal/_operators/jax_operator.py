"""An Operation as a function of JAX, by a custom call that the caller's one handler runs."""

import dataclasses
import inspect
import threading
from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy as np

from cuseal._caller.errors import UnsupportedError, WrongTypeError
from cuseal._caller.frameworks import Jax
from cuseal._operators.gradient import Gradient, is_real
from cuseal._operators.operation import Operation
from cuseal._operators.parameters import REQUIRED, Parameter, Type

_targets: set[str] = set()
_registering = threading.Lock()


def _target_of(function: Any) -> str:
    """A wheel has a caller of its own, and so a handler of its own."""
    package, handlers = function.__self__.xla_handlers()
    with _registering:
        if (target := f"{package}.call") not in _targets:
            for platform, handler in zip(("cpu", "CUDA"), handlers, strict=True):
                jax.ffi.register_ffi_target(target, handler, platform=platform)
            _targets.add(target)
    return target


class _Operands:
    """Takes the arrays out of arguments, in the order in which the handler meets them."""

    def __init__(self, function_name: str) -> None:
        self._function_name = function_name
        self.arrays: list[Any] = []

    def without_arrays(self, name: str, kind: Type, value: Any) -> Any:
        if value is None or kind["kind"] == "optional":
            return value if value is None else self.without_arrays(name, kind["item"], value)
        if kind["kind"] in ("tensor", "pointer") and hasattr(value, "shape"):
            self.arrays.append(value)
            return ...
        if isinstance(value, jax.core.Tracer):
            raise WrongTypeError(
                f"{self._function_name}: `{name}` must be known while tracing: pass a Python"
                " number, or name it in jit's static_argnames"
            )
        if kind["kind"] in ("list", "fixed_array") and isinstance(value, list | tuple):
            return [self.without_arrays(name, kind["item"], each) for each in value]
        if "fields" in kind and dataclasses.is_dataclass(value):
            value = {each.name: getattr(value, each.name) for each in kind["fields"]}
        if "fields" in kind and isinstance(value, dict):
            fields = [each for each in kind["fields"] if each.name in value]
            return value | {
                each.name: self.without_arrays(name, each.type, value[each.name]) for each in fields
            }
        return value.item() if isinstance(value, jax.Array) and value.ndim == 0 else value


def custom_call(
    operation: Operation,
    values: Sequence[Any],
    results: Sequence[Any],
    vmap_method: str = "sequential",
) -> list[Any]:
    """`results` have a shape and a dtype."""
    signature = operation.signature
    operands = _Operands(operation.name)
    arguments = dict(
        zip(("grid", "block", "shared_bytes"), operation.launch_for(values), strict=False)
    )
    buffers: list[int] = []  # Result n is ~n, until the operands are counted.
    aliases = {}  # Of an operand, the result that starts as it.
    given = enumerate(values)
    for place, each in enumerate(signature.parameters):
        before = len(operands.arrays)
        if place in operation.outputs:
            result = operation.outputs.index(place)
            value = jax.numpy.zeros_like(results[result]) if operation.zeroed else ...
        else:
            index, value = next(given)
            is_updated = index in operation.updated
            result = len(operation.outputs) + operation.updated.index(index) if is_updated else -1
        arguments[each.name] = operands.without_arrays(each.name, each.type, value)
        buffers += range(before, len(operands.arrays)) if result < 0 else [~result]
        if result >= 0 and len(operands.arrays) > before:
            aliases[before] = result
    arrays = operands.arrays
    buffers.append(~(len(operation.outputs) + len(operation.updated)))
    numbers = [each if each >= 0 else len(arrays) + ~each for each in buffers]
    name, words = signature.function.__self__.xla_attributes(arguments, numbers)
    call = jax.ffi.ffi_call(
        _target_of(signature.function),
        list(results),
        vmap_method=vmap_method,
        input_output_aliases=aliases,
    )
    return list(call(*arrays, arguments=np.frombuffer(words, np.int32), function=name))


def _call(operation: Operation, values: Sequence[Any]) -> list[Any]:
    likes = [
        (getattr(like, "shape", like), jax.numpy.dtype(dtype))
        for like, dtype in operation.results_for(values)
    ]
    for _, dtype in likes:
        Jax().require_held(dtype.name)
    return custom_call(operation, values, [jax.ShapeDtypeStruct(*each) for each in likes])


def _binder(parameters: Sequence[Parameter]) -> Callable[..., list[Any]]:
    kind, has_default = inspect.Parameter.POSITIONAL_OR_KEYWORD, True
    listed = []
    for each in reversed(parameters):
        has_default = has_default and each.default is not REQUIRED
        listed.append(
            inspect.Parameter(each.name, kind, default=each.default if has_default else REQUIRED)
        )
    signature = inspect.Signature(listed[::-1])

    def bind(*arguments: Any, **keywords: Any) -> list[Any]:
        bound = signature.bind(*arguments, **keywords)
        bound.apply_defaults()
        return list(bound.args)

    return bind


def make_function(operation: Operation, backward: Any = None) -> Callable[..., Any]:
    if not hasattr(jax, "ffi"):
        raise UnsupportedError(f"jax_op needs JAX 0.5 or later, not {jax.__version__}")
    if operation.returned is None:
        raise WrongTypeError(
            "XLA calls no Python, so `f` must be a function or a kernel of a sealed library"
        )
    gradient = None if backward is None else Gradient(operation, backward, make_function)
    bind_inputs, bind_all = _binder(operation.inputs), _binder(operation.signature.parameters)

    def with_outputs(arguments: Sequence[Any], keywords: dict[str, Any]) -> list[Any] | None:
        """The values of a call that passes the written arrays too."""
        if not operation.outputs or operation.results is not None or gradient is not None:
            return None
        try:
            values = bind_all(*arguments, **keywords)
        except TypeError:
            return None
        return values if all(hasattr(values[i], "shape") for i in operation.outputs) else None

    def function(*arguments: Any, **keywords: Any) -> Any:
        if values := with_outputs(arguments, keywords):
            results = _call(operation.updating_its_outputs(), values)
        elif gradient is None:
            results = _call(operation, bind_inputs(*arguments, **keywords))
        else:
            results = _differentiable(operation, gradient, bind_inputs(*arguments, **keywords))
        return results[0] if len(results) == 1 else tuple(results)

    function.__name__ = function.__qualname__ = operation.name
    function.__doc__ = operation.signature.function.__doc__
    return function


def _differentiable(operation: Operation, gradient: Gradient, values: list[Any]) -> list[Any]:
    places = [i for i, each in enumerate(values) if operation.inputs[i].array and is_real(each)]
    traced = [
        i for i, each in enumerate(values) if operation.inputs[i].array and hasattr(each, "shape")
    ]

    def filled(arrays: Sequence[Any]) -> list[Any]:
        given = dict(zip(traced, arrays, strict=True))
        return [given.get(i, each) for i, each in enumerate(values)]

    def with_saved(*arrays: Any) -> tuple[list[Any], Any]:
        results = call(*arrays)
        return results, (arrays, results if gradient.takes_results else [])

    def backward(saved: Any, gradients: list[Any]) -> tuple[Any, ...]:
        found = gradient(gradients, filled(saved[0]), saved[1])
        return tuple(found[i] if i in places else None for i in traced)

    call = jax.custom_vjp(lambda *arrays: _call(operation, filled(arrays)))
    call.defvjp(with_saved, backward)
    results: list[Any] = call(*(values[i] for i in traced))
    return results
