#!/usr/bin/env bash
# Runs the linters on all code and the type checkers on source.
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$root"

linters=(golangci-lint ruff mypy shellcheck actionlint)
for linter in "${linters[@]}"; do
  if ! have "$linter"; then
    conda_env lint "${linters[@]}"
    PATH=$PATH:$tools/lint/bin
    break
  fi
done

# Its cache holds paths, and gives false findings once the checkout that they name has gone.
export GOLANGCI_LINT_CACHE=$tools/golangci-cache

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

for os in linux darwin windows; do
  echo "golangci-lint and go vet: $os"
  GOOS=$os golangci-lint run --allow-parallel-runners --timeout 30m ./...
  GOOS=$os go vet ./...
done
echo "go vet: darwin/arm64"
GOOS=darwin GOARCH=arm64 go vet ./cmd/orch-runner/ ./backends/... ./drivers/...
echo "ruff, mypy, shellcheck, actionlint"
files '*.py' | xargs -0 ruff check --quiet
files '*.py' ':!*/testdata/*' | xargs -0 -n1 mypy --strict --ignore-missing-imports --no-error-summary
files '*.sh' .ci/run | xargs -0 shellcheck -x
actionlint
