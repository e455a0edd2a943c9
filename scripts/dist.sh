#!/usr/bin/env bash
# usage: dist.sh VERSION [OS/ARCH...]
# Writes a release archive for each target into dist/. Each holds orch and the runners of all the targets.
set -euo pipefail

version=$1
shift
[ $# -gt 0 ] || set -- {linux,darwin,windows}/{amd64,arm64}
out=${DIST:-dist}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CGO_ENABLED=0
flags=(-trimpath -buildvcs=false -ldflags "-s -w -X main.version=$version")

go build "${flags[@]}" -o "$work/" ./cmd/orch
"$work/orch" runners "$work/runners" "$@"
mkdir -p "$out"
archives=()
for target; do
	name=orch-$version-${target/\//-}
	mkdir "$work/$name"
	GOOS=${target%/*} GOARCH=${target#*/} go build "${flags[@]}" -o "$work/$name/" ./cmd/orch
	cp "$work"/runners/* LICENSE README.md "$work/$name/"
	tar -C "$work" -czf "$out/$name.tar.gz" "$name"
	rm -r "${work:?}/$name"
	archives+=("$name.tar.gz")
	echo "$out/$name.tar.gz"
done
(cd "$out" && shasum -a 256 "${archives[@]}" >SHA256SUMS)
