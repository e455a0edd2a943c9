package host

import (
	"context"
	"os"

	"orch/backends"
	"orch/backends/wayland"
	"orch/backends/x11"
)

// Open joins the display that the environment names, and never another in its place. In a Wayland
// session DISPLAY is XWayland, which sees only its own windows.
func Open(context.Context) (backends.Backend, error) {
	if display := os.Getenv("WAYLAND_DISPLAY"); display != "" {
		return wayland.Open(display)
	}
	if display := os.Getenv("DISPLAY"); display != "" {
		return x11.Open(display)
	}
	return nil, backends.Errorf(backends.NoSession, "no display: neither DISPLAY nor WAYLAND_DISPLAY is set")
}
