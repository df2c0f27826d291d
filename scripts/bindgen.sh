#!/bin/sh
# Writes the Rust declarations of the C headers into bindings/rust, or into the folder given.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
crates=${1:-$root/bindings/rust}

generate() {
  header=$1 output=$crates/$2/src/raw.rs
  shift 2
  mkdir -p "$(dirname "$output")"
  {
    echo "// Made by scripts/bindgen.sh from ${header##*/}, which has the documentation."
    bindgen "$root/$header" --disable-header-comment --no-doc-comments --no-layout-tests \
      --default-macro-constant-type signed --allowlist-type 'cuseal_.*' \
      --allowlist-var 'CUSEAL_.*' "$@" \
      -- -I"$root/capi/include" -I"$root/kit/include" |
      # cbindgen skips an `unsafe extern` block, and the __int aliases are libc's own business.
      sed -e 's/^unsafe extern/extern/' -e '/^pub type __/d'
  } | rustfmt --config-path "$root" >"$output"
}

generate kit/include/cuseal/host.h cuseal-abi
generate capi/include/cuseal/cuseal.h cuseal-sys \
  --allowlist-function 'cuseal_.*' --blocklist-file '.*/cuseal/(entry|host|types)\.h' \
  --raw-line 'use cuseal_abi::raw::*;'
