package main

import (
	"context"

	"orch/drivers/macos"
	"orch/runner/protocol"
)

func init() {
	checks = append(checks, func(context.Context) []protocol.Check {
		var found []protocol.Check
		for _, r := range macos.Requirements() {
			found = append(found, protocol.Checked(r.Name, r.Met, r.Err))
		}
		return found
	})
}
