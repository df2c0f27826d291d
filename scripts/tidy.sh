#!/bin/bash
# Runs clang-tidy on each file that is named, where "." names all. With no names it takes all, but
# most folders as one unit, which is twice as quick and misses only an unused `using` or constant.
# One set of flags serves every file, since clang cannot read nvcc's command lines.
# ANALYZER_NODES=225000 follows paths as far as clang does by default, mostly into the standard
# library, and takes five times as long.
set -euo pipefail
cd "$(dirname "$0")/.."

toolkit=$(dirname "$(realpath "$(scripts/setup.sh nvcc)")")/..
mkdir -p build/lint
cuseal bindings build/libswiglu.so --lang c -o build/lint/swiglu.h
cuseal build tests/support/sources/kinds.cu --nvcc-flag --extended-lambda -o build/lint/libkinds.so --build-dir build/lint/kinds
cuseal bindings build/lint/libkinds.so --lang c -o build/lint/kinds.h
cuseal build tests/support/sources/plain.cu --export 'my_*' --export-cxx 'maths::*' --kernel '*' -o build/lint/libplain.so 2>/dev/null
cuseal bindings build/lint/libplain.so --lang c -o build/lint/plain.h
cuseal build --torch tests/kit/torch/sources/{module.cpp,methods.cpp,kernels.cu} --cxx-flag -O0 -o build/lint/libext.so --build-dir build/lint/ext 2>/dev/null
cuseal bindings build/lint/libext.so --lang c -o build/lint/ext.h
# Clang's CUDA wrapper includes a cuRAND header that we do not use, and NVIDIA's nvcc wheels lack.
touch build/lint/curand_mtgp32_kernel.h

packages=$(python -c 'import sysconfig; print(sysconfig.get_path("platlib"))')
read -ra python_includes <<<"$(python -m pybind11 --includes | sed 's/-I/-isystem /g')"
common=(-I. -Icapi/include -Ikit/include -Ikit/bindings -Itests/support/native -Ibuild/generated -Ibuild/cuseal_driver.dir
  -idirafter build/lint -idirafter build/neighbours -isystem "$toolkit/include" -isystem "$packages/tvm_ffi/include"
  -DCUSEAL_PREFIX=cuseal_ -DCUSEAL_OWN_RUNTIME -DCUSEAL_KEEPER_PATH='""' -DCUSEAL_TESTS_HAVE_DRIVER=1 -DCUSEAL_WITH_CUDA=1 -Wall -Wextra
  -Xclang -analyzer-config -Xclang "max-nodes=${ANALYZER_NODES:-10000}")
cxx=(-std=c++20 "${python_includes[@]}")
[ "$(uname -m)" != x86_64 ] || cxx+=(-mavx512f)
cuda=(-x cuda -std=c++20 --cuda-path="$toolkit" --cuda-host-only -nocudalib
  -isystem "$toolkit/include/cccl" -Wno-unknown-cuda-version)

files=("$@")
[ "$(uname -m)" = x86_64 ] || files+=(':!*avx*')
# NVIDIA's nvcc wheels lack cuFFT.
[ -f "$toolkit/include/cufftXt.h" ] || files+=(':!examples/cufft')
folders=(tests/capi tests/support/native bindings/python/caller bindings/python/extension cuda/array capi/src engine/plot engine/fft engine/interleave
  engine cuda/runtime cuda/fft cuda/plot core/os cpu/array kit/bindings kit/describe kit/runtime kit/torch/runtime tests/support/mock_driver tests/support/stand_ins)
[ $# = 0 ] || folders=()

list() { git ls-files --cached --others --exclude-standard -- "$@" | grep -E '\.(c|cpp|cu)$' || true; }

# The analyzer enters an included source only from a file whose name has UnifiedSource.
# A main.cpp stays apart, since it configures its headers in another way, and so do no_gpu.cpp
# and no_cuda.cpp, which define what their neighbours do.
units() {
  local folder suffix unit sources
  for folder; do
    for suffix in cpp cu; do
      files+=(":(exclude,glob)$folder/*.$suffix")
      unit=build/lint/UnifiedSource-${folder//\//-}.$suffix
      sources=$(list ":(glob)$folder/*.$suffix" ":!$folder/main.*" ":!$folder/no_*")
      [ -n "$sources" ] || continue
      sed 's|.*|#include "&"  // NOLINT(bugprone-suspicious-include)|' <<<"$sources" >"$unit"
      echo "$unit"
    done
  done
  list "${files[@]}"
  [ $# = 0 ] || list "${@/%//main.*}" "${@/%//no_*}"
}

printf '%s\n' "${common[@]}" -std=gnu99 >build/lint/c.flags
printf '%s\n' "${common[@]}" "${cxx[@]}" >build/lint/cpp.flags
printf '%s\n' "${common[@]}" "${cuda[@]}" >build/lint/cu.flags
# Only these files get the kit's Python.h and pybind11.
printf '%s\n' -Ikit/torch/include -Ibuild/lint/ext/ext.seal/torch -Ikit/runtime -DTORCH_EXTENSION_NAME=lint \
  -DMODULE='"lint"' -DPACKAGE='"lint"' -DINITIALIZER=PyInit_lint >build/lint/torch.flags
# With its heap in huge pages, clang-tidy takes a quarter less.
export GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=0x4000000:glibc.malloc.mmap_threshold=0x2000000
units "${folders[@]}" | xargs -d '\n' -n 1 -P "${JOBS:-$(nproc)}" bash -c \
  '[[ $0 =~ torch[-/]|/extension\.cu ]] && first=build/lint/torch.flags config=--config-file=kit/torch/.clang-tidy
  mapfile -t flags < <(cat ${first:-} "build/lint/${0##*.}.flags"); clang-tidy --quiet ${config:-} "$0" -- "${flags[@]}"'
