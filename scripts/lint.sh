#!/usr/bin/env bash
# Checks all code, or with --fix formats it. Warnings from the compiler fail the build itself.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PWD/build/tools:$PATH

mapfile -t cpp_files < <(find messages actors adapters config test -name '*.[ch]pp' | sort)

if [[ ${1:-} == --fix ]]; then
  clang-format-19 -i "${cpp_files[@]}"
  gofmt -w test
  exit 0
fi

echo "==> clang-format"
clang-format-19 --dry-run --Werror "${cpp_files[@]}"

echo "==> shellcheck"
shellcheck scripts/*.sh cmake/*.sh .ci/run test/e2e/quickstart/testdata/bin/*

echo "==> actionlint"
actionlint .github/workflows/*.yaml

echo "==> luacheck"
luacheck --quiet adapters/haproxy/lua

echo "==> gofmt and go vet"
unformatted=$(gofmt -l test)
if [[ -n $unformatted ]]; then
  echo "Not formatted; run make format: $unformatted" >&2
  exit 1
fi
(cd test && go vet ./...)

echo "==> tsc and ESLint"
scripts/lint-web.sh

echo "==> helm lint"
helm lint --quiet --strict helm --set image.repository=registry.test/troupe

echo "==> clang-tidy"
scripts/tidy.sh
