#!/bin/bash
# Runs clang-tidy on the files that are named, or on all. One set of flags serves every file, since
# clang cannot read nvcc's command lines. ANALYZER_NODES=225000 follows paths as far as clang does by
# default, mostly into the standard library, and takes five times as long.
set -euo pipefail
cd "$(dirname "$0")/.."

toolkit=$(dirname "$(realpath "$(scripts/setup.sh nvcc)")")/..
mkdir -p build/lint
cuseal bindings build/libswiglu.so --lang c -o build/lint/swiglu.h
# Clang's CUDA wrapper includes a cuRAND header that we do not use, and NVIDIA's nvcc wheels lack.
touch build/lint/curand_mtgp32_kernel.h

packages=$(python -c 'import sysconfig; print(sysconfig.get_path("platlib"))')
read -ra python_includes <<<"$(python -m pybind11 --includes | sed 's/-I/-isystem /g')"
common=(-I. -Icapi/include -Ikit/include -Ikit/bindings -Ibuild/generated -Ibuild/cuseal_driver.dir
  -idirafter build/lint -isystem "$toolkit/include" -isystem "$packages/tvm_ffi/include"
  -DCUSEAL_PREFIX=cuseal_ -DCUSEAL_WITH_CUDA=1 -Wall -Wextra
  -Xclang -analyzer-config -Xclang "max-nodes=${ANALYZER_NODES:-10000}")
cxx=(-std=c++20 -mavx512f "${python_includes[@]}")
cuda=(-x cuda -std=c++20 --cuda-path="$toolkit" --cuda-host-only -nocudalib
  -isystem "$toolkit/include/cccl" -Wno-unknown-cuda-version)

files=("$@")
# NVIDIA's nvcc wheels lack cuFFT.
[ -f "$toolkit/include/cufftXt.h" ] || files+=(':!examples/cufft')
tidy() {
  local suffix=$1
  shift
  git ls-files -z --cached --others --exclude-standard -- "${files[@]}" | { grep -z "\.$suffix$" || true; } |
    xargs -0 -P "$(nproc)" -I{} clang-tidy --quiet {} -- "${common[@]}" "$@"
}
status=0
tidy c -std=gnu99 || status=1
tidy cu "${cuda[@]}" || status=1
tidy cpp "${cxx[@]}" || status=1
exit $status
