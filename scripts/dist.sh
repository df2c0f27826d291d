#!/bin/bash
# Builds every package into dist/, around one build of the library for each processor.
set -euo pipefail
cd "$(dirname "$0")/.."

pythons=(3.10 3.11 3.12 3.13 3.14 3.15 3.14t)
work=$PWD/build/dist
unset CUDAARCHS
rm -rf dist
mkdir -p dist

install_python() {
  local build=cp${1/./}
  [[ $1 = *t || $1 > 3.12 ]] || build=cpython
  scripts/conda.sh "$work/python$1" "python=${1%t}.*=*_$build" pip
}

build_for() (
  processor=$1 folder=$work/$1
  export CMAKE_TOOLCHAIN_FILE=$PWD/kit/portable/$processor.cmake CUSEAL_DIR=$folder/prefix
  rm -rf "$CUSEAL_DIR" "$folder/wheels"
  cmake -S . -B "$folder/library" -G Ninja --log-level=WARNING -DCMAKE_INSTALL_LIBDIR=lib
  cmake --build "$folder/library" --target cuseal cuseal_twin cuseal_bindings
  cmake --install "$folder/library" --prefix "$CUSEAL_DIR" >/dev/null
  rm "$CUSEAL_DIR/lib/libcuseal.a" # NVIDIA's licence does not let it be passed on.

  name=cuseal-$(pkg-config --modversion "$CUSEAL_DIR/lib/pkgconfig/cuseal.pc")-linux-$processor
  tar -C "$folder" --transform "s/^prefix/$name/" --owner=0 --group=0 --sort=name -czf "dist/$name.tar.gz" prefix

  printf '%s\n' "${pythons[@]}" | xargs -P "$(nproc)" -I{} \
    env "$work/python{}/bin/python" -m pip wheel -q --no-deps --wheel-dir "$folder/wheels" \
    "-Cbuild-dir=$folder/wheel{}" "-Ccmake.define.CUSEAL_DIR=$CUSEAL_DIR" .
  python -m wheel tags --remove --platform-tag "manylinux_2_28_$processor" "$folder"/wheels/*.whl >/dev/null
  mv "$folder"/wheels/*.whl dist
)

for version in "${pythons[@]}"; do install_python "$version"; done
if install_python 3.15t 2>/dev/null; then pythons+=(3.15t); else echo "No Python 3.15t installs, so it gets no wheel."; fi

build_for "$(uname -m)"
[ "$(uname -m)" = aarch64 ] || build_for aarch64

python -m build -q --sdist --no-isolation
CUSEAL_DIR=$work/$(uname -m)/prefix cargo package -q --offline --allow-dirty --target-dir "$work/cargo" \
  -p cuseal-abi -p cuseal-build -p cuseal-sys -p cuseal
mv "$work"/cargo/package/*.crate dist
ls -sh1 dist
