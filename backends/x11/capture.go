//go:build linux

package x11

import (
	"context"
	"slices"

	"github.com/jezek/xgb/xproto"

	"orch/backends"
)

const allPlanes = 0xffffffff

// Capture implements backends.Backend.
func (b *Backend) Capture(context.Context) (backends.Frame, error) {
	g, err := xproto.GetGeometry(b.conn, xproto.Drawable(b.root)).Reply()
	if err != nil {
		return backends.Frame{}, backends.Errorf(backends.NoSession, "%v: %v", errGone, err)
	}
	setup := xproto.Setup(b.conn)
	if g.Depth != 24 && g.Depth != 32 || setup.ImageByteOrder != xproto.ImageOrderLSBFirst ||
		!slices.ContainsFunc(setup.PixmapFormats, func(f xproto.Format) bool { return f.Depth == g.Depth && f.BitsPerPixel == 32 }) {
		return backends.Frame{}, backends.Errorf(backends.Unsupported, "the screen has depth %d; capture needs depth 24 in little-endian 32-bit pixels", g.Depth)
	}
	frame := backends.Frame{Width: int(g.Width), Height: int(g.Height), Stride: 4 * int(g.Width), BGR: true, Scale: b.scale}
	if frame.Rows = b.captureShared(g); frame.Rows != nil {
		return frame, nil
	}
	image, err := xproto.GetImage(b.conn, xproto.ImageFormatZPixmap, xproto.Drawable(b.root), 0, 0, g.Width, g.Height, allPlanes).Reply()
	if err != nil {
		return frame, err
	}
	frame.Pix = image.Data
	return frame, nil
}
