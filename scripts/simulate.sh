#!/usr/bin/env bash
# Runs the simulation for COUNT seeds from FIRST on, a hundred at a time on each core.
# Usage: simulate.sh FIRST COUNT
set -euo pipefail
cd "$(dirname "$0")/.."

first=$1
end=$(($1 + $2))
for ((seed = first; seed < end; seed += 100)); do
  echo "FIRST_SEED=$seed SEEDS=$((end - seed < 100 ? end - seed : 100))" \
    "build/test/actors_tests -n -v 0 -r 3600 -s ^simulation$ -t invariants"
done | xargs -L 1 -P "$(nproc)" env
echo "All $2 seeds held."
