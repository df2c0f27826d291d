"""Runs the sealed cuFFT, and compares it with NumPy.

cuseal build windowed.cu --library cufft --export windowed_spectrum -o libwindowed.so
python spectrum.py ./libwindowed.so
"""

import ctypes
import sys

import numpy as np

LENGTH = 4096

library = ctypes.CDLL(sys.argv[1])
signal = np.random.default_rng(0).standard_normal(2 * LENGTH, np.float32).view(np.complex64)
expected = np.fft.fft(signal * np.sin(np.pi * np.arange(LENGTH) / LENGTH) ** 2)
if library.windowed_spectrum(ctypes.c_void_p(signal.ctypes.data), LENGTH) != 0:
    sys.exit("The library loaded, but CUDA failed. `cuseal devices` says whether there is a GPU.")
error = np.linalg.norm(signal - expected) / np.linalg.norm(expected)
print(f"cuFFT with a load callback differs from NumPy by {error:.1e}")
sys.exit(int(error > 1e-6))
