#!/bin/bash
# Gives a virtual environment PyTorch, unless it has it. Usage: pytorch.sh VENV [VERSION]
# conda-forge's build for the CPU is a tenth of the size of pip's, which brings CUDA with it.
set -euo pipefail
venv=$(realpath "$1")
version=${2:-}
python=$venv/bin/python

"$python" -c 'import importlib.util, sys; sys.exit(not importlib.util.find_spec("torch"))' && exit
conda=$(command -v micromamba mamba conda | head -n 1) || true
if [ -z "$conda" ] || nvidia-smi -L >/dev/null 2>&1; then
  exec "$python" -m pip install -q "torch${version:+==$version.*}"
fi

release=$("$python" -c 'import sysconfig; print(sysconfig.get_python_version())')
# The generic build has no MKL, which is as large again.
"$(dirname "$0")/conda.sh" "$venv/pytorch" "python=$release" "pytorch-cpu=${version:+$version.}*=cpu_generic*"
# torch.compile would look for these in the prefix of the Python that runs. Older builds bring some.
headers=$venv/pytorch/lib/python$release/site-packages/torch/include
for name in ATen c10 caffe2 fmt pybind11 sleef.h torch; do
  [ -e "$headers/$name" ] || ln -sf "$venv/pytorch/include/$name" "$headers"
done
# It needs its own C++ runtime, which must be loaded before a wheel loads the system's older one.
cat >"$venv/lib/python$release/site-packages/pytorch.pth" <<EOF
../../../pytorch/lib/python$release/site-packages
import ctypes, sys; ctypes.CDLL(sys.prefix + "/pytorch/lib/libstdc++.so.6")
EOF
