#!/usr/bin/env bash
# Runs every Go suite. Two at a time keep two cores busy, and more would starve their API servers.
# The suite of the replicas mostly waits for leases to expire, so it runs beside those two.
set -euo pipefail
cd "$(dirname "$0")/../test"
PATH=$PWD/../build/tools:$PATH

go_test=(go test -count=1 -vet=off -timeout 30m)
mapfile -t others < <(go list ./... | grep -v /e2e/replicas)

"${go_test[@]}" ./e2e/replicas &
status=0
"${go_test[@]}" -p 2 "${others[@]}" || status=$?
wait $!
exit "$status"
