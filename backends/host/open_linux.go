package host

import (
	"context"

	"orch/backends"
)

// Open joins the display that the environment names.
func Open(context.Context) (backends.Backend, error) {
	return nil, backends.Errorf(backends.NoSession, "no backend for this display")
}
