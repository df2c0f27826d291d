#!/bin/bash
# Installs Java, Julia and .NET into build/languages, for the examples. setup.sh installs Go.
set -euo pipefail
cd "$(dirname "$0")/.."

# Each has a folder of its own, since their libraries need not agree.
for package in openjdk=25 julia=1.12 dotnet-sdk=10; do
  scripts/conda.sh "build/languages/${package%=*}" "$package"
done
