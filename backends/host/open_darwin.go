package host

import (
	"context"

	"orch/backends"
	"orch/backends/macos"
)

// Open joins the session that this process was started in.
func Open(ctx context.Context) (backends.Backend, error) {
	backend, err := macos.Open(ctx)
	if err != nil {
		return nil, err
	}
	return backend, nil
}
