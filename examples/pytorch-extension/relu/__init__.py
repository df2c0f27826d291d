"""It does not import PyTorch, so its sealed wheel also runs on NumPy or CuPy alone."""

from ._C import relu

__all__ = ["relu"]
