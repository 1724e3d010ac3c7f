#!/usr/bin/env bash
# Runs the simulation for COUNT seeds from FIRST on, a hundred at a time on each core.
# Usage: simulate.sh FIRST COUNT
set -euo pipefail
cd "$(dirname "$0")/.."

# run_seeds FIRST COUNT. CAF reports success when no test has that name, so this counts the tests.
run_seeds() {
  local output
  output=$(FIRST_SEED=$1 SEEDS=$2 build/test/actors_tests -n -r 3600 -s simulation \
    -t 'the invariants hold at every step and the end state is right' 2>&1) &&
    grep -qE 'tests: +1$' <<<"$output" && return
  echo "$output" >&2
  return 1
}
export -f run_seeds

first=$1
end=$(($1 + $2))
for ((seed = first; seed < end; seed += 100)); do
  echo "$seed $((end - seed < 100 ? end - seed : 100))"
done | xargs -L 1 -P "$(nproc)" bash -c 'run_seeds "$@"' run_seeds
echo "All $2 seeds held."
