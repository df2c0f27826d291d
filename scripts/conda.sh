#!/bin/bash
# Installs packages of conda-forge into a folder, unless it has them. Usage: conda.sh FOLDER ARGUMENT...
set -euo pipefail
folder=$(realpath -m "$1")
shift
[ "$(cat "$folder/installed" 2>/dev/null)" != "$*" ] || exit 0

conda=$(type -P "${MAMBA_EXE:-}" micromamba mamba "${CONDA_EXE:-}" conda | head -n 1 || true)
[ -n "$conda" ] || { echo "This needs micromamba, mamba or conda on PATH." >&2 && exit 1; }
rm -rf "$folder"
"$conda" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@" >&2
echo "$*" >"$folder/installed"
