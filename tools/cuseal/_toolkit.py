"""Finds nvcc."""

import os
import re
import shutil
import subprocess
import sysconfig


def find_toolkit() -> dict[str, str] | None:
    """Its `nvcc` and its `version`. It looks in the order in which the kit does."""
    homes = filter(None, map(os.environ.get, ("CUDA_PATH", "CUDA_HOME")))
    wheels = f"{sysconfig.get_path('platlib')}/nvidia/cu13"
    named = os.environ.get("CUDACXX", "")  # It may have a launcher before it, and flags after.
    names = [named, *named.split()[:2], *(f"{home}/bin/nvcc" for home in homes), "nvcc"]
    names += ["/usr/local/cuda/bin/nvcc", f"{wheels}/bin/nvcc"]
    for nvcc in filter(None, map(shutil.which, names)):
        output = subprocess.run([nvcc, "--version"], capture_output=True, check=False).stdout
        if release := re.search(rb"release ([\d.]+)", output):
            return {"nvcc": nvcc, "version": release[1].decode()}
    return None
