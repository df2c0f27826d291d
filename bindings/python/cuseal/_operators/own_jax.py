"""libcuseal's functions inside jax.jit."""

import functools
from typing import Any

import jax

from cuseal._arguments import kernel
from cuseal._caller.frameworks import Jax
from cuseal._operators.jax_operator import custom_call
from cuseal._operators.operation import Operation
from cuseal._operators.own_shapes import results_of, transformed_axes


@functools.cache
def _operation(name: str) -> Operation:
    return Operation(kernel(name))


def call(name: str, given: tuple[Any, ...], others: tuple[Any, ...]) -> Any:
    arrays: list[Any] = [each if each is None else jax.numpy.asarray(each) for each in given]
    if "fft" in name and not jax.numpy.issubdtype(arrays[0].dtype, jax.numpy.inexact):
        arrays[0] = arrays[0].astype(float)  # Which may have 32 bits, as the result then must.
    results = results_of(name, *arrays, *others)
    arrays, others = _with_axes_from_the_end(name, arrays, others)
    # Without x64 a 64-bit integer is two of 32, and as in JAX's own sums the lower is kept.
    are_pairs = [Jax().held(dtype) != dtype for _, dtype in results]
    likes = [
        jax.ShapeDtypeStruct((*shape, *[2] * is_pair), Jax().held(dtype))
        for (shape, dtype), is_pair in zip(results, are_pairs, strict=True)
    ]
    operation = _operation(name)
    values = [*arrays, *others, None][: len(operation.inputs)]
    has_offsets_or_initial = len(arrays) > 1 and arrays[-1] is not None
    made = custom_call(
        operation,
        values,
        likes,
        vmap_method="sequential" if has_offsets_or_initial else "broadcast_all",
    )
    made = [
        each[..., 0] if is_pair else each for each, is_pair in zip(made, are_pairs, strict=True)
    ]
    return made[0] if len(made) == 1 else tuple(made)


def _with_axes_from_the_end(
    name: str, arrays: list[Any], others: tuple[Any, ...]
) -> tuple[list[Any], tuple[Any, ...]]:
    """Then the axes that vmap puts in front are more rows."""
    rank = arrays[0].ndim
    if name == "array_fft":
        return arrays, (others[0], others[1] % rank - rank, *others[2:])
    if name == "array_fftn":
        axes = transformed_axes(rank, *others[:2])
        return arrays, (others[0], [axis % rank - rank for axis in axes], *others[2:])
    if name == "array_reduce":
        axes = list(range(rank) if others[0] is None or rank == 0 else others[0])
        return arrays, ([axis % rank - rank for axis in axes], *others[1:])
    if others[0] is None or rank == 0:
        return [each if each is None else each.ravel() for each in arrays], (-1, *others[1:])
    return arrays, (others[0] % rank - rank, *others[1:])
