"""Usage: python call.py libswiglu.so"""

import sys

import numpy as np

import cuseal

swiglu = cuseal.load(sys.argv[1])
gate = np.array([-1, 0, 2], np.float32)
out = np.empty_like(gate)
swiglu.forward(gate, np.full_like(gate, 3), out)
print(f"SwiGLU from Python on cpu: [{', '.join(f'{x:.4f}' for x in out)}]")
