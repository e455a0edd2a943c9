#!/usr/bin/env bash
# usage: fuzz.sh TIME
# Runs every fuzz target for that long. An input that fails is saved under its package's testdata.
set -euo pipefail
cd "$(dirname "$0")/.."

git grep -Eo '^func Fuzz\w+' -- '*_test.go' | while IFS=': ' read -r file _ target; do
  echo "$target in $(dirname "$file")"
  go test -run '^$' -fuzz "^$target\$" -fuzztime "$1" "./$(dirname "$file")" </dev/null | tail -n 20
done
