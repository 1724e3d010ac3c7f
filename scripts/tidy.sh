#!/usr/bin/env bash
# Runs clang-tidy on each unit of the build in build/ that has been compiled since it last passed.
# Usage: tidy.sh [UNIT]
set -euo pipefail
cd "$(dirname "$0")/.."

if (($# == 0)); then
  grep -o '"file": "[^"]*/Unity/[^"]*' build/compile_commands.json | cut -d '"' -f 4 | grep -v /precompiled |
    xargs -d '\n' -n 1 -P "$(nproc)" scripts/tidy.sh
  exit
fi

passed=$1.tidy
[[ ! $passed -nt $1.o || ! $passed -nt .clang-tidy ]] || exit 0

if ! findings=$(clang-tidy-22 --quiet --config-file=.clang-tidy -p build "$1" 2>&1); then
  echo "$findings" >&2
  exit 1
fi
touch "$passed"
