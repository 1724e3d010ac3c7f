#!/usr/bin/env bash
# Fails, and names them, if some modules under these folders include each other.
# Usage: check-cycles.sh FOLDER...
set -euo pipefail

grep --recursive --include='*.[ch]pp' '^#include "' "$@" |
  sed -E 's/\.[ch]pp:#include "(.*)\.hpp"/ \1/' |
  tsort >/dev/null
