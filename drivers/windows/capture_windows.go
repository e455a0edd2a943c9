package windows

import (
	"context"
	"errors"
	"fmt"
	"image"
	"runtime"
	"unsafe"
)

// bitmapInfo is BITMAPINFO for uncompressed pixels.
type bitmapInfo struct {
	size          uint32
	width, height int32
	planes, depth uint16
	_             [7]uint32
}

// Capture copies from the screen's device context.
func (d *Driver) Capture(_ context.Context, area image.Rectangle) (*image.RGBA, error) {
	if area.Empty() || !area.Add(d.screen.Min).In(d.screen) {
		return nil, fmt.Errorf("capture %v: it is not within the screen of %v", area, d.screen.Size())
	}
	// A device context has to be released by the thread that got it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	screen, _, _ := getDC.Call(0)
	if screen == 0 {
		return nil, errors.New("capture: the screen has no device context")
	}
	defer is(releaseDC, 0, screen)

	width, height := area.Dx(), area.Dy()
	info := bitmapInfo{size: 40, width: int32(width), height: -int32(height), planes: 1, depth: 32} // the top row first
	var bits *byte
	bitmap, _, err := createDIBSection.Call(screen, uintptr(unsafe.Pointer(&info)), 0, uintptr(unsafe.Pointer(&bits)), 0, 0)
	if bitmap == 0 {
		return nil, fmt.Errorf("capture: make a bitmap: %w", err)
	}
	defer is(deleteObject, bitmap)
	memory, _, _ := createCompatibleDC.Call(screen)
	defer is(deleteDC, memory)
	is(selectObject, memory, bitmap)

	const srcCopy, captureBlt = 0x00CC0020, 0x40000000
	from := area.Min.Add(d.screen.Min)
	copied, _, err := bitBlt.Call(memory, 0, 0, uintptr(width), uintptr(height), screen, uintptr(from.X), uintptr(from.Y), srcCopy|captureBlt)
	if !truth(copied) {
		return nil, fmt.Errorf("capture: %w", err)
	}
	is(gdiFlush)

	picture := image.NewRGBA(area)
	bgrx := unsafe.Slice(bits, len(picture.Pix))
	for i := 0; i < len(bgrx); i += 4 {
		picture.Pix[i], picture.Pix[i+1], picture.Pix[i+2], picture.Pix[i+3] = bgrx[i+2], bgrx[i+1], bgrx[i], 0xff
	}
	return picture, nil
}
