#!/usr/bin/env bash
# Builds the images of the named surfaces, by bringing each up once apart from the user's own.
set -euo pipefail

orch=$(dirname "$0")/../bin/orch
ORCH_HOME=$(mktemp -d)
export ORCH_HOME
trap '"$orch" down --all; rm -rf "$ORCH_HOME"' EXIT
"$orch" up "$@"
