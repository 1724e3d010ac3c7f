#!/usr/bin/env bash
# Checks the console's ES modules with tsc and ESLint, which it installs. Only this needs Node.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=scripts/web-lint
if ! command -v node >/dev/null || ! command -v npm >/dev/null; then
  scripts/packages.sh node
fi
if [[ ! $tools/node_modules/.package-lock.json -nt $tools/package-lock.json ]]; then
  echo "==> Installing tsc and ESLint into $tools/node_modules"
  (cd "$tools" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >/dev/null)
fi

"$tools/node_modules/.bin/tsc" --project "$tools"
"$tools/node_modules/.bin/eslint" --config "$tools/eslint.config.js" --max-warnings 0 adapters/console/web
