//go:build linux

package x11

import (
	"context"

	"github.com/jezek/xgb/xproto"

	"orch/backends"
)

// The wheel is four buttons.
const wheelUp, wheelDown, wheelLeft, wheelRight = 4, 5, 6, 7

var buttons = map[backends.Button]byte{backends.Left: 1, backends.Middle: 2, backends.Right: 3}

// Move implements backends.Backend.
func (b *Backend) Move(_ context.Context, p backends.Point) error {
	pixel := p.Pixel(b.scale)
	return b.send(b.fakeMotion(pixel.X, pixel.Y))
}

// Click implements backends.Backend.
func (b *Backend) Click(ctx context.Context, button backends.Button, count int) error {
	return b.clicks(ctx, buttons[button], count)
}

func (b *Backend) clicks(ctx context.Context, button byte, count int) error {
	const perWrite = 8
	for ; count > 0; count -= perWrite {
		if err := ctx.Err(); err != nil {
			return err
		}
		var requests [][]byte
		for range min(count, perWrite) {
			requests = append(requests, b.fake(xproto.ButtonPress, button), b.fake(xproto.ButtonRelease, button))
		}
		if err := b.send(requests...); err != nil {
			return err
		}
		if err := b.awaitManager(ctx, min(count, perWrite)+1); err != nil {
			return err
		}
	}
	return nil
}

// Hold implements backends.Backend.
func (b *Backend) Hold(ctx context.Context, down bool) error {
	if !down {
		return b.send(b.fake(xproto.ButtonRelease, buttons[backends.Left]))
	}
	if err := b.send(b.fake(xproto.ButtonPress, buttons[backends.Left])); err != nil {
		return err
	}
	return b.awaitManager(ctx, 2)
}

// Scroll implements backends.Backend.
func (b *Backend) Scroll(ctx context.Context, dx, dy int) error {
	for button, count := range map[byte]int{wheelUp: -dy, wheelDown: dy, wheelLeft: -dx, wheelRight: dx} {
		if err := b.clicks(ctx, button, count); err != nil {
			return err
		}
	}
	return nil
}
