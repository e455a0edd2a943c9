package backends

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"

	"github.com/klauspost/compress/zlib"
)

const (
	filterNone = 0
	filterUp   = 2
	stretch    = 4 * 64 // bytes
)

// encodePNG writes crop of the frame as an opaque PNG, each pixel magnify times as wide and high.
// Unlike image/png it tries no filters: a row is either the same as the one above, or stored as it is.
func encodePNG(f Frame, crop image.Rectangle, magnify int) ([]byte, error) {
	size := crop.Size().Mul(magnify)
	var data bytes.Buffer
	z, err := zlib.NewWriterLevel(&data, zlib.BestSpeed)
	if err != nil {
		return nil, err
	}
	row, repeat := make([]byte, 1+3*size.X), make([]byte, 1+3*size.X)
	row[0], repeat[0] = filterNone, filterUp
	var above []byte
	for y := range size.Y {
		source := f.Pix[(crop.Min.Y+y/magnify)*f.Stride+4*crop.Min.X:][:4*crop.Dx()]
		line := repeat
		// row still holds the one above, so only the stretches that differ are converted.
		for x := 0; x < len(source); x += stretch {
			if end := min(x+stretch, len(source)); above == nil || !bytes.Equal(source[x:end], above[x:end]) {
				packRGB(row[1+x/4*3*magnify:], source[x:end], f.BGR, magnify)
				line = row
			}
		}
		if _, err := z.Write(line); err != nil {
			return nil, err
		}
		above = source
	}
	if err := z.Close(); err != nil {
		return nil, err
	}
	header := binary.BigEndian.AppendUint32(nil, uint32(size.X))
	header = binary.BigEndian.AppendUint32(header, uint32(size.Y))
	header = append(header, 8, 2, 0, 0, 0) // 8 bits of RGB, not interlaced
	out := appendChunk([]byte("\x89PNG\r\n\x1a\n"), "IHDR", header)
	return appendChunk(appendChunk(out, "IDAT", data.Bytes()), "IEND", nil), nil
}

func packRGB(dst, src []byte, bgr bool, magnify int) {
	for ; len(src) >= 4; src = src[4:] {
		r, g, b := src[0], src[1], src[2]
		if bgr {
			r, b = b, r
		}
		for range magnify {
			dst[2], dst[1], dst[0] = b, g, r
			dst = dst[3:]
		}
	}
}

func appendChunk(out []byte, kind string, data []byte) []byte {
	out = binary.BigEndian.AppendUint32(out, uint32(len(data)))
	start := len(out)
	out = append(append(out, kind...), data...)
	return binary.BigEndian.AppendUint32(out, crc32.ChecksumIEEE(out[start:]))
}
