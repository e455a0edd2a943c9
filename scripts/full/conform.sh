#!/usr/bin/env bash
# Installs the real adapters that the tests of orch conform run.
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/../lib.sh"

have node || apt_install nodejs
have npm || apt_install npm
conda_env selenium python=3.12 selenium=4.51.0

packages=$tools/conform
if ! cmp -s "$root/examples/conform/package-lock.json" "$packages/.made"; then
  say "installing the packages of examples/conform with npm into $packages"
  mkdir -p "$packages"
  cp "$root/examples/conform/"package{,-lock}.json "$packages"
  (cd "$packages" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >/dev/null)
  cp "$packages/package-lock.json" "$packages/.made"
fi
