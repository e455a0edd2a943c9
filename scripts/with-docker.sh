#!/usr/bin/env bash
# Runs a command in the group docker if the user has joined it since logging in.
set -euo pipefail

if ! id -nG | grep -qw docker && id -nG "$(id -un)" | grep -qw docker; then
  exec sg docker -c "exec $(printf '%q ' "$@")"
fi
exec "$@"
