package windows

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"orch/backends"
)

// Capture copies the virtual screen, layered windows included.
func (b *Backend) Capture(context.Context) (backends.Frame, error) {
	if err := reachable(); err != nil {
		return backends.Frame{}, err
	}
	runtime.LockOSThread() // ReleaseDC belongs on the thread of GetDC
	defer runtime.UnlockOSThread()
	display := call(procGetDC, 0)
	defer call(procReleaseDC, 0, display)
	bounds := screen()
	width, height := uintptr(bounds.Dx()), uintptr(bounds.Dy())
	bitmap := call(procCreateCompatibleBitmap, display, width, height)
	defer call(procDeleteObject, bitmap)
	memory := call(procCreateCompatibleDC, display)
	defer call(procDeleteDC, memory)
	if display == 0 || bitmap == 0 || memory == 0 || bounds.Empty() {
		return backends.Frame{}, fmt.Errorf("GDI has no bitmap for a screen of %v", bounds.Size())
	}

	const srcCopy, captureBlt = 0x00cc0020, 0x40000000
	previous := call(procSelectObject, memory, bitmap)
	copied, _, err := procBitBlt.Call(memory, 0, 0, width, height, display, uintptr(bounds.Min.X), uintptr(bounds.Min.Y), srcCopy|captureBlt)
	call(procSelectObject, memory, previous) // GetDIBits takes no bitmap that is selected
	if uint32(copied) == 0 {
		return backends.Frame{}, fmt.Errorf("copy the screen: %w", err)
	}

	// BITMAPINFO: its header's size, the width, a negative height for rows from the top, then one plane of 32 bits.
	info := [13]int32{40, int32(width), -int32(height), 1 | 32<<16}
	size := 4 * bounds.Dx() * bounds.Dy()
	b.pixels = slices.Grow(b.pixels[:0], size)[:size]
	rows := call(procGetDIBits, display, bitmap, 0, height, uintptr(unsafe.Pointer(&b.pixels[0])), uintptr(unsafe.Pointer(&info)), 0)
	if int(int32(rows)) != bounds.Dy() {
		return backends.Frame{}, errors.New("GDI did not return the screen's pixels")
	}
	return backends.Frame{Pix: b.pixels, Stride: 4 * bounds.Dx(), Width: bounds.Dx(), Height: bounds.Dy(), BGR: true, Scale: b.scale}, nil
}
