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
scripts/tidy.sh
