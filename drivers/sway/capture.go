//go:build linux

package sway

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"math"
)

// Capture returns part of the screen. What lies beyond its edges is black.
func (d *Driver) Capture(ctx context.Context, area image.Rectangle) (*image.RGBA, error) {
	picture := image.NewRGBA(area)
	draw.Draw(picture, area, image.Black, image.Point{}, draw.Src)
	screen := image.Rect(0, 0, d.desktop.Width, d.desktop.Height)
	if !area.Overlaps(screen) {
		return picture, nil
	}
	c, err := newClient(ctx, d.waylandPath)
	if err == nil {
		defer c.Close()
		err = d.copyScreen(c, picture, area.Intersect(screen))
	}
	if err != nil {
		return nil, fmt.Errorf("capture the screen: %w", err)
	}
	return picture, nil
}

// copyScreen speaks wlr-screencopy-unstable-v1.
func (d *Driver) copyScreen(c *client, picture *image.RGBA, area image.Rectangle) error {
	const (
		captureOutput, captureRegion     = 0, 1
		createPool, createBuffer, copyTo = 0, 0, 0
		buffer, flags, ready, failed     = 0, 1, 2, 3
		argb, xrgb, abgr, xbgr           = 0, 1, 0x34324241, 0x34324258
	)
	manager, output, shm := c.bind(screencopy, 1), c.bind("wl_output", 1), c.bind("wl_shm", 1)
	frame := c.newID()
	var origin image.Point // of the copy, in pixels
	if region, ok := d.region(area); ok {
		origin = image.Pt(int(float64(region.Min.X)*d.desktop.Scale), int(float64(region.Min.Y)*d.desktop.Scale))
		c.send(manager, captureRegion, nil, frame, 0, output, uint32(region.Min.X), uint32(region.Min.Y), uint32(region.Dx()), uint32(region.Dy()))
	} else {
		c.send(manager, captureOutput, nil, frame, 0, output)
	}
	file, err := memoryFile("capture")
	if err != nil {
		return err
	}
	defer file.Close()
	var format, width, height, stride uint32
	upsideDown := false
	for done := false; !done; {
		e, err := c.next(frame)
		if err != nil {
			return err
		}
		switch e.opcode {
		case buffer:
			format, width, height, stride = e.word(0), e.word(1), e.word(2), e.word(3)
			if err := file.Truncate(int64(stride * height)); err != nil {
				return err
			}
			pool, target := c.newID(), c.newID()
			c.send(shm, createPool, file, pool, stride*height)
			c.send(pool, createBuffer, nil, target, 0, width, height, stride, format)
			c.send(frame, copyTo, nil, target)
		case flags:
			upsideDown = e.word(0)&1 == 1
		case ready:
			done = true
		case failed:
			return errors.New("sway could not copy it; the output may be off")
		}
	}
	red, known := map[uint32]int{argb: 2, xrgb: 2, abgr: 0, xbgr: 0}[format]
	if !known || !area.In(image.Rect(0, 0, int(width), int(height)).Add(origin)) {
		return fmt.Errorf("sway gave %dx%d pixels in format %#x for %v", width, height, format, area)
	}
	pixels := make([]byte, stride*height)
	if _, err := file.ReadAt(pixels, 0); err != nil {
		return err
	}
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := y - origin.Y
		if upsideDown {
			row = int(height) - 1 - row
		}
		from, to := pixels[row*int(stride)+4*(area.Min.X-origin.X):], picture.Pix[picture.PixOffset(area.Min.X, y):]
		for i := 0; i < 4*area.Dx(); i += 4 {
			to[i], to[i+1], to[i+2] = from[i+red], from[i+1], from[i+2-red]
		}
	}
	return nil
}

// region is an area in points that covers the pixels and starts and ends on whole ones, if the
// screen has such an area. Every fourth point is a whole pixel at the usual scales.
func (d *Driver) region(pixels image.Rectangle) (image.Rectangle, bool) {
	const grid = 4
	step := grid * d.desktop.Scale
	snap := func(round func(float64) float64, n int) int { return grid * int(round(float64(n)/step)) }
	r := image.Rect(snap(math.Floor, pixels.Min.X), snap(math.Floor, pixels.Min.Y), snap(math.Ceil, pixels.Max.X), snap(math.Ceil, pixels.Max.Y))
	return r, step == math.Trunc(step) && r.Max.X <= d.output.Rect.Width && r.Max.Y <= d.output.Rect.Height
}
