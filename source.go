// Package orch carries the runner's source, so that an installed orch can build a runner for any
// machine without the checkout that it came from.
package orch

import "embed"

// Source holds every package that cmd/orch-runner imports.
//
//go:embed go.mod go.sum cmd/orch-runner
//go:embed atomicfile backends conformance drivers fault fixtures lockfile parity poll process recording runner scrub seat selftest userfile
var Source embed.FS
