#!/bin/bash
# Runs every linter, or with --fix the formatters. The tools are those that setup.sh installs.
set -euo pipefail
cd "$(dirname "$0")/.."

sources() { git ls-files -z --cached --others --exclude-standard -- "$@"; }
native=('*.c' '*.h' '*.cpp' '*.hpp' '*.cu' '*.cuh')

if [ "${1:-}" = --fix ]; then
  sources "${native[@]}" | xargs -0 clang-format -i
  cargo fmt --all
  ruff check -q --fix-only
  ruff format -q
  exit
fi

sources "${native[@]}" | xargs -0 clang-format --dry-run -Werror
cargo fmt --all --check
cargo clippy -q --workspace --all-targets -- -D warnings
ruff check -q
ruff format -q --check
mypy

# One set of flags for all, since clang cannot read nvcc's command lines.
toolkit=$(dirname "$(realpath "$(scripts/setup.sh nvcc)")")/..
common=(-I. -Icapi/include -Ikit/include -Ibuild/generated -Ibuild/cuseal_driver.dir -Wall -Wextra)
read -ra python_includes <<<"$(python -m pybind11 --includes | sed 's/-I/-isystem /g')"
cxx=(-std=c++20 -mavx512f -DCUSEAL_WITH_CUDA=1 -isystem "$toolkit/include" "${python_includes[@]}")
# Clang's CUDA wrapper includes a cuRAND header that we do not use, and NVIDIA's wheels lack.
mkdir -p build/lint && touch build/lint/curand_mtgp32_kernel.h
cuda=(-x cuda -std=c++20 --cuda-path="$toolkit" --cuda-host-only -nocudalib -idirafter build/lint
  -isystem "$toolkit/include/cccl" -Wno-unknown-cuda-version)

tidy() {
  local pattern=$1
  shift
  sources "$pattern" | xargs -0 -P "$(nproc)" -I{} clang-tidy --quiet {} -- "${common[@]}" "$@"
}
status=0
tidy '*.c' -std=gnu99 || status=1
tidy '*.cu' "${cuda[@]}" || status=1
tidy '*.cpp' "${cxx[@]}" || status=1
exit $status
