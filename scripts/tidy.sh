#!/bin/bash
# Runs clang-tidy on each file that is named, where "." names all. With no names it takes all, but
# most of them joined into units, which is about twice as quick and misses only an unused `using` or constant.
# One set of flags serves every file, since clang cannot read nvcc's command lines.
# ANALYZER_NODES=225000 follows paths as far as clang does by default, mostly into the standard
# library, and takes five times as long.
set -euo pipefail
shopt -s extglob
cd "$(dirname "$0")/.."

toolkit=$(dirname "$(realpath "$(scripts/setup.sh nvcc)")")/..
mkdir -p build/lint
cuseal bindings build/libswiglu.so --lang c -o build/lint/swiglu.h
(cd tests && python -m support.libraries ../build/lint)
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
[ $# = 0 ] && joins=true || joins=false

# Prints the name of the unit that a file joins, if any. A main.cpp stays apart, since it configures
# its headers in another way, and so do no_gpu.cpp and no_cuda.cpp, which define what their
# neighbours do.
unit_of() {
  case $1 in
  *.c | */main.cpp | */no_*.cpp) ;;
  capi/* | core/* | cpu/* | cuda/* | engine/*)
    [[ $1 =~ array|fft|interleave|plot ]] && echo "${BASH_REMATCH[0]}" || echo library
    ;;
  tests/*_test.cpp | tests/support/native/*) echo tests ;;
  bindings/* | kit/@(bindings|describe|runtime|torch/runtime)/* | tests/support/@(mock_driver|stand_ins)/*)
    dirname "$1" | tr / -
    ;;
  esac
}

# The analyzer enters an included source only from a file whose name has UnifiedSource.
units() {
  local file unit
  rm -f build/lint/UnifiedSource-*
  git ls-files --cached --others --exclude-standard -- "${files[@]}" | grep -E '\.(c|cpp|cu)$' | while read -r file; do
    if $joins && unit=$(unit_of "$file") && [ -n "$unit" ]; then
      echo "#include \"$file\"  // NOLINT(bugprone-suspicious-include)" >>"build/lint/UnifiedSource-$unit.${file##*.}"
    else
      echo "$file"
    fi
  done >build/lint/apart.txt
  ! $joins || ls build/lint/UnifiedSource-*
  cat build/lint/apart.txt
}

printf '%s\n' "${common[@]}" -std=gnu99 >build/lint/c.flags
printf '%s\n' "${common[@]}" "${cxx[@]}" >build/lint/cpp.flags
printf '%s\n' "${common[@]}" "${cuda[@]}" >build/lint/cu.flags
# Only these files get the kit's Python.h and pybind11.
printf '%s\n' -Ikit/torch/include "-I${CUSEAL_DIR:-build}/test-libraries/ext/build/ext.seal/torch" -Ikit/runtime -DTORCH_EXTENSION_NAME=lint \
  -DMODULE='"lint"' -DPACKAGE='"lint"' -DINITIALIZER=PyInit_lint >build/lint/torch.flags
# With its heap in huge pages, clang-tidy takes a quarter less.
export GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=0x4000000:glibc.malloc.mmap_threshold=0x2000000
units | xargs -d '\n' -n 1 -P "${JOBS:-$(nproc)}" bash -c \
  '[[ $0 =~ torch[-/]|/extension\.cu ]] && first=build/lint/torch.flags config=--config-file=kit/torch/.clang-tidy
  mapfile -t flags < <(cat ${first:-} "build/lint/${0##*.}.flags"); clang-tidy --quiet ${config:-} "$0" -- "${flags[@]}"'
