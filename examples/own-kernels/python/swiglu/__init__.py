"""SwiGLU for PyTorch, CuPy and NumPy arrays."""

from pathlib import Path

import cuseal

_library = cuseal.load(Path(__file__).with_name("libswiglu.so"))
forward = _library.forward
backward = _library.backward
