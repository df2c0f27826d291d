"""Fourier transforms of any length, with numpy.fft's arguments and results, and convolution.

Arrays of NumPy, PyTorch, CuPy and JAX are taken as `cuseal.sort` takes them, with the same
`stream`, `device` and `threads`. The first call at a length makes a plan, and blocks.

This module is also a back end for SciPy: `with scipy.fft.set_backend(cuseal.fft): ...`
"""

from cuseal.fft._convolve import Filter, convolve
from cuseal.fft._plans import Plan, clear_plans, next_fast_len
from cuseal.fft._scipy import call as __ua_function__  # noqa: F401
from cuseal.fft._transforms import (
    fft,
    fft2,
    fftn,
    ifft,
    ifft2,
    ifftn,
    irfft,
    irfft2,
    irfftn,
    rfft,
    rfft2,
    rfftn,
)

__ua_domain__ = "numpy.scipy.fft"
__all__ = [
    "Filter",
    "Plan",
    "clear_plans",
    "convolve",
    "fft",
    "fft2",
    "fftn",
    "ifft",
    "ifft2",
    "ifftn",
    "irfft",
    "irfft2",
    "irfftn",
    "next_fast_len",
    "rfft",
    "rfft2",
    "rfftn",
]
