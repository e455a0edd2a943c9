#!/usr/bin/env bash
# usage: build.sh FOLDER VERSION
# Builds orch and, beside it, the runner for Linux containers on this processor. orch builds any other runner on first use.
set -euo pipefail

go build -buildvcs=false -ldflags "-s -w -X main.version=$2" -o "$1/" ./cmd/orch
rm -f "$1"/orch-runner-*
"$1/orch" runners "$1"
