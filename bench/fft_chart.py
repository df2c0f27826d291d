"""Draws the times that `fft.py --csv` wrote. Usage: fft_chart.py CSV SVG. It needs Matplotlib."""

import importlib
import sys

import numpy as np

pyplot = importlib.import_module("matplotlib.pyplot")
pyplot.rcParams["svg.fonttype"] = "none"
times = np.genfromtxt(sys.argv[1], delimiter=",", names=True)
figure, axes = pyplot.subplots(figsize=(9, 4), layout="constrained")
for name, marker in (("cuseal", "o"), ("cuFFT", "x")):
    axes.plot(times["length"], 2**27 / times[name] / 1e6, marker, label=name)
axes.set_xscale("log", base=2)
axes.set(xlabel="length", ylabel="billions of complex64 points a second", ylim=(0, None))
axes.legend()
figure.savefig(sys.argv[2], metadata={"Date": None, "Creator": None})
