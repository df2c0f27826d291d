"""The sealed kernels as a PyTorch operator, with gradients, inside one compiled graph.

Usage: python torch_op.py libswiglu.so
"""

import sys

import torch

import cuseal

kernels = cuseal.load(sys.argv[1])
swiglu = cuseal.torch_op(kernels.forward, backward=kernels.backward)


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
