"""The sealed kernels as a PyTorch operator, with gradients, inside one compiled graph.

Usage: python torch_op.py libswiglu.so
"""

import sys
from typing import Any

import torch
from torch import Tensor

import cuseal

kernels = cuseal.load(sys.argv[1])


@torch.library.custom_op("example::swiglu", mutates_args=())
def swiglu(gate: Tensor, value: Tensor) -> Tensor:
    out = gate.new_empty(gate.shape)
    kernels.forward(gate, value, out)
    return out


@torch.library.custom_op("example::swiglu_backward", mutates_args=())
def swiglu_backward(gate: Tensor, value: Tensor, out_grad: Tensor) -> tuple[Tensor, Tensor]:
    gradients = gate.new_empty(gate.shape), gate.new_empty(gate.shape)
    kernels.backward(gate, value, out_grad, *gradients)
    return gradients


def save_inputs(ctx: Any, inputs: tuple[Tensor, Tensor], output: Tensor) -> None:
    ctx.save_for_backward(*inputs)


# The compiler traces with these, and never looks inside the kernels.
swiglu.register_fake(lambda gate, _: gate.new_empty(gate.shape))
swiglu_backward.register_fake(lambda g, *_: (g.new_empty(g.shape), g.new_empty(g.shape)))
swiglu.register_autograd(
    lambda ctx, out_grad: swiglu_backward(*ctx.saved_tensors, out_grad), setup_context=save_inputs
)


def main() -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    x = torch.randn(64, 512, device=device, requires_grad=True)
    ours = torch.compile(lambda x: swiglu(*x.chunk(2, dim=1)), fullgraph=True)(x)
    theirs = torch.nn.functional.silu(x[:, :256]) * x[:, 256:]

    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(*(torch.autograd.grad(y.square().sum(), x) for y in (ours, theirs)))
    print(f"SwiGLU under torch.compile on {device}: values and gradients equal PyTorch's")


if __name__ == "__main__":
    main()
