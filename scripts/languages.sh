#!/bin/bash
# Installs Java, Julia and .NET into build/languages, for the examples. setup.sh installs Go.
set -euo pipefail
cd "$(dirname "$0")/.."

conda=$(type -P "${MAMBA_EXE:-}" micromamba mamba "${CONDA_EXE:-}" conda | head -n 1 || true)

# Each has a folder of its own, since their libraries need not agree.
for package in openjdk=25 julia=1.12 dotnet-sdk=10; do
  folder=$PWD/build/languages/${package%=*}
  stamp=$folder/installed-$package
  [ -f "$stamp" ] && continue
  [ -n "$conda" ] || { echo "This needs micromamba, mamba or conda on PATH." >&2 && exit 1; }
  rm -rf "$folder"
  "$conda" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$package"
  touch "$stamp"
done
