#!/bin/bash
# Installs what is missing. Usage: setup.sh build|rust|test|bench|dist|nvcc (which prints its path)
set -euo pipefail
cd "$(dirname "$0")/.."

missing=()

# need <Debian package> <command that succeeds if it is there>...
need() {
  local package=$1
  shift
  "$@" >/dev/null 2>&1 || missing+=("$package")
}

install_missing() {
  [ ${#missing[@]} -gt 0 ] || return 0
  local as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo -n)
  if ! { "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"; } >/dev/null 2>&1; then
    echo "Missing system packages (Debian's names): ${missing[*]}" >&2
    exit 1
  fi
}

# Installs a dependency group of pyproject.toml, unless that file is as it was last time.
install_group() {
  local stamp=.venv/installed-$1
  cmp -s pyproject.toml "$stamp" && return
  .venv/bin/pip install -q --no-compile --group "$1" >&2
  cp pyproject.toml "$stamp"
}

has_header() { echo "#include <$1>" | "${CXX:-c++}" -x c++ -E -; }
has_python_headers() { test -f "$("$1" -c 'import sysconfig as s; print(s.get_path("include"))')/Python.h"; }

# Debian's plain Rust packages may be too old for us; where they are, it has newer ones in -web.
need_rust() {
  local package=$1 newer=$2
  shift 2
  if apt-cache show "$newer" >/dev/null 2>&1; then package=$newer; fi
  need "$package" "$@"
}

case ${1:-} in
build)
  python=${PYTHON:-python3}
  need g++ "${CXX:-c++}" --version
  need python3-venv "$python" -c 'import ensurepip'
  need python3-dev has_python_headers "$python"
  install_missing
  if [ ! -f .venv/installed-package ]; then
    "$python" -m venv .venv
    .venv/bin/pip install -q 'pip>=25.1'
  fi
  install_group package
  cmake --version 2>/dev/null | grep -qE 'version (3\.(2[5-9]|[3-9][0-9])|[4-9])' ||
    .venv/bin/pip install -q 'cmake>=3.25'
  ;;
rust)
  need_rust cargo cargo-web cargo --version
  install_missing
  ;;
test)
  need doctest-dev has_header doctest/doctest.h
  need lld ld.lld --version
  need abigail-tools abidiff --version
  need ffmpeg ffmpeg -version
  for tool in bindgen cbindgen git mold pkg-config; do need $tool $tool --version; done
  if [ "$(uname -m)" = x86_64 ]; then
    need g++-aarch64-linux-gnu aarch64-linux-gnu-g++ --version
    need qemu-user qemu-aarch64 --version
  fi
  need_rust cargo cargo-web cargo --version
  need_rust rustfmt rustfmt-web cargo fmt --version
  need_rust rust-clippy rust-web-clippy cargo clippy --version
  install_missing
  install_group test
  scripts/pytorch.sh .venv >&2
  if [ "${CUSEAL_REQUIRE_GPU:-}" = 1 ]; then install_group gpu-test; fi
  ;;
bench)
  if nvidia-smi -L >/dev/null 2>&1; then install_group peers; fi
  ;;
dist)
  need golang-go go version # For examples/go.
  need proot proot --version # With it, emulated programs can start others.
  install_missing
  install_group dist
  ;;
nvcc)
  named=${CUDACXX:-} # It may start with a launcher, as in "ccache nvcc".
  for nvcc in "$named" "${named#* }" nvcc "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc"; do
    if "$nvcc" --version 2>/dev/null | grep -qE 'release (1[2-9]|[2-9][0-9])\.'; then
      command -v "$nvcc"
      exit
    fi
  done
  # In a folder of its own, where a framework cannot swap one of its parts for another release's.
  if ! cmp -s pyproject.toml .venv/toolkit/installed; then
    rm -rf .venv/toolkit
    .venv/bin/pip install -q --group toolkit --target .venv/toolkit >&2
    cp pyproject.toml .venv/toolkit/installed
  fi
  echo "$PWD/.venv/toolkit/nvidia/cu13/bin/nvcc"
  ;;
*)
  echo "Usage: $0 build|rust|test|bench|dist|nvcc" >&2
  exit 2
  ;;
esac
