package libvirt

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"

	virt "github.com/digitalocean/go-libvirt"

	"orch/fault"
)

// screenshot returns a PNG of the guest's screen.
func (c *conn) screenshot(domain virt.Domain) ([]byte, error) {
	var picture bytes.Buffer
	mime, err := c.DomainScreenshot(domain, &picture, 0, 0)
	if err != nil {
		return nil, fmt.Errorf("take a picture of %s: %w", domain.Name, err)
	}
	if len(mime) == 1 && mime[0] == "image/png" {
		return picture.Bytes(), nil
	}
	return pixmapToPNG(&picture)
}

// pixmapToPNG converts what QEMU before 7.1 writes.
func pixmapToPNG(ppm *bytes.Buffer) ([]byte, error) {
	var width, height uint16
	if _, err := fmt.Fscanf(ppm, "P6\n%d %d\n255\n", &width, &height); err != nil || ppm.Len() != 3*int(width)*int(height) {
		return nil, errors.New("libvirt's screenshot is neither PNG nor PPM")
	}
	picture := image.NewRGBA(image.Rect(0, 0, int(width), int(height)))
	for i := 0; i < len(picture.Pix); i += 4 {
		copy(picture.Pix[i:], ppm.Next(3))
		picture.Pix[i+3] = 0xff
	}
	var out bytes.Buffer
	err := png.Encode(&out, picture)
	return out.Bytes(), err
}

// illustrate saves the guest's screen below home, and names the file in the error's remedy.
func (c *conn) illustrate(failure *fault.Error, domain virt.Domain, home, name string) error {
	path := filepath.Join(home, "libvirt", name+"-console.png")
	picture, err := c.screenshot(domain)
	if err == nil {
		err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, picture, 0o600))
	}
	if err != nil {
		return failure
	}
	return failure.Hint("Its screen is in %s\n%s", path, failure.Remedy)
}
