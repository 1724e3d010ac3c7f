#!/usr/bin/env bash
# Rewrites the files that follow from tables in the source. With --check, it fails if one is stale.
# Usage: generate.sh BUILD_FOLDER [--check]
set -euo pipefail
build=$(realpath "$1")
mode=${2:-}
cd "$(dirname "$0")/.."

# store FILE, from stdin
store() {
  local content
  content=$(cat)
  if [[ $mode == --check ]]; then
    diff --unified "$1" - <<<"$content" || { echo "$1 is stale; run make generate" >&2; exit 1; }
  else
    printf '%s\n' "$content" >"$1"
  fi
}

# The chart's schema, with the definition of a config replaced. It is the last of the definitions.
chart_schema() {
  sed '/^    "gatewayConfig": {$/,$d' helm/values.schema.json
  "$build/config-schema" chart | sed -e '1s/^/"gatewayConfig": /' -e 's/^/    /'
  printf '  }\n}\n'
}

"$build/troupe" settings | store docs/reference/settings.md
"$build/config-schema" crd | store helm/schemas/gatewayconfig.json
chart_schema | store helm/values.schema.json
