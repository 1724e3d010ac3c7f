#!/usr/bin/env bash
# Runs clang-tidy on each source file that has changed, with all that it includes, since it last
# passed. What has passed is remembered in the user's cache, by a hash of the preprocessed text.
# Usage: tidy.sh [FILE]
set -euo pipefail
cd "$(dirname "$0")/.."

if (($# == 0)); then
  find messages actors adapters config test -name '*.cpp' -print0 |
    xargs -0 -n 1 -P "$(nproc)" scripts/tidy.sh
  exit
fi

# The flags are given here because the build's own name precompiled headers that only g++ can read.
# Parsing templates late is what lets clang read RapidJSON 1.1.
flags=(-std=c++20 -I. -DTROUPE_VERSION='"lint"' -Wall -Wextra -Wno-missing-field-initializers)
case $1 in
adapters/json/* | adapters/yaml/json_parser.cpp) flags+=(-fdelayed-template-parsing -Wno-delayed-template-parsing-in-cxx20) ;;
esac

passed=${XDG_CACHE_HOME:-$HOME/.cache}/troupe/tidy
hash=$({
  clang++-22 -E -C -P "${flags[@]}" "$1"
  cat .clang-tidy scripts/tidy.sh
} | sha256sum | cut -c1-64)
[[ ! -e $passed/$hash ]] || exit 0

if ! findings=$(clang-tidy-22 --quiet "$1" -- "${flags[@]}" 2>&1); then
  echo "$findings" >&2
  exit 1
fi
mkdir -p "$passed"
touch "$passed/$hash"
