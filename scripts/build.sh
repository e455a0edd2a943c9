#!/usr/bin/env bash
# usage: build.sh FOLDER VERSION
# Builds orch and, beside it, the runner for Linux containers on this processor. orch builds any other runner on first use.
set -euo pipefail

flags=(-trimpath -buildvcs=false -ldflags "-s -w -X main.version=$2")
arch=$(go env GOARCH)
go build "${flags[@]}" -o "$1/" ./cmd/orch
GOOS=linux go build "${flags[@]}" -o "$1/orch-runner-linux-$arch" ./cmd/orch-runner
