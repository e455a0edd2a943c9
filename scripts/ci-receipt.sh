#!/usr/bin/env bash
# Makes a receipt as a CI job would, and checks it and its label.
set -euo pipefail

orch=$(dirname "$0")/../bin/orch
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT
export ORCH_HOME=$out/home
"$orch" parity xvfb --repeats 1 --out "$out/receipts"
"$orch" check "$out/receipts" >/dev/null
grep -q '"label": *"linux-xvfb-docker-ci"' "$out"/receipts/*/receipt.json
