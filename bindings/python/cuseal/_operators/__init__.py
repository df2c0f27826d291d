"""Sealed functions as operators of PyTorch and JAX. Each framework is imported only when asked."""

from collections.abc import Callable, Sequence
from typing import Any

from cuseal._operators.operation import Operation


def torch_op(
    f: Any,
    *,
    backward: Any = None,
    results: Any = None,
    launch: Callable[..., Any] | None = None,
    outputs: Sequence[str | int] | None = None,
    updated: Sequence[str | int] = (),
    zeroed: bool = False,
    name: str | None = None,
) -> Any:
    """A PyTorch operator, which works with autograd, torch.compile and vmap.

    `f` is a function or a kernel of a sealed library, or a Python function that calls them. The
    arrays that `f` writes become results, and the operator takes its other arguments. With neither
    `results` nor `backward` it takes those arrays too, and writes them in place.

    results(*arguments) gives an array, a shape or a (shape, dtype) that each result is like. By
    default each is like the first array.
    backward(*gradients, *arguments) gives the gradient of each array. It is made of operators,
    or else is a sealed function, whose parameters are matched by their names.
    launch(*arguments) gives a kernel's (grid, block) or (grid, block, shared_bytes).
    `outputs` has the names or places of the results, where `f` could write other arrays too.
    `updated` has those of arrays that are read and written: each is an argument, and a changed
    copy of it is a result.
    `zeroed` clears the results first, for code that adds to them.
    A `name` such as "mylib::relu" lets PyTorch's caches and exported graphs outlast the process.
    """
    from cuseal._operators.torch_operator import make_operator

    in_place = results is None and backward is None and outputs is None and not (updated or zeroed)
    return make_operator(
        Operation(f, results, launch, outputs, updated, zeroed, in_place), backward, name
    )


def jax_op(
    f: Any,
    *,
    backward: Any = None,
    results: Any = None,
    launch: Callable[..., Any] | None = None,
    outputs: Sequence[str | int] | None = None,
    updated: Sequence[str | int] = (),
    zeroed: bool = False,
) -> Callable[..., Any]:
    """A function of JAX's arrays, which works under jit, grad and vmap, on XLA's stream.

    `f` is a function or a kernel of a sealed library, and the rest is as for `torch_op`. A call
    may also pass the arrays that `f` writes: then it returns written copies of them. Whatever is
    no array must be known while tracing.
    """
    from cuseal._operators.jax_operator import make_function

    return make_function(Operation(f, results, launch, outputs, updated, zeroed), backward)
