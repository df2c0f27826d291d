"""libcuseal's functions inside torch.compile. Importing this registers their operators."""

from functools import partial
from typing import Any

import torch

from cuseal._arguments import kernels
from cuseal._caller.errors import InvalidArgumentError
from cuseal._operators.operation import Operation
from cuseal._operators.own_shapes import RULES, results_of
from cuseal._operators.torch_operator import make_operator

_OPERATORS = {
    name: make_operator(
        Operation(kernels[name], partial(results_of, name)), None, f"cuseal::{name}"
    )
    for name in RULES
    if name in kernels
}


def call(name: str, arrays: tuple[Any, ...], others: tuple[Any, ...], out: Any) -> Any:
    if arrays[0].requires_grad and torch.is_grad_enabled():
        raise InvalidArgumentError(
            "the array requires gradients, which this call would lose: pass its .detach()"
        )
    tensors = [
        each if each is None else torch.as_tensor(each, device=arrays[0].device) for each in arrays
    ]
    result = _OPERATORS[name](*tensors, *others)
    return result if out is None else out.copy_(result)
