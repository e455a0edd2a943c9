package host

import (
	"context"

	"orch/backends"
	"orch/backends/windows"
)

// Open joins the desktop that this process was started on.
func Open(ctx context.Context) (backends.Backend, error) {
	backend, err := windows.Open(ctx)
	if err != nil {
		return nil, err
	}
	return backend, nil
}
