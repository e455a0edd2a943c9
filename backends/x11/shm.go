//go:build linux

package x11

import (
	"bytes"
	"crypto/rand"

	"github.com/jezek/xgb/shm"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/sys/unix"
)

// segment is memory shared with the X server.
type segment struct {
	id  shm.Seg
	pix []byte
}

// captureShared is nil when the server cannot share memory with this process.
func (b *Backend) captureShared(width, height uint16) []byte {
	size := 4 * int(width) * int(height)
	if b.shared != nil && len(b.shared.pix) != size {
		shm.Detach(b.conn, b.shared.id)
		_ = b.shared.close() // It fails only for memory that is not attached.
		b.shared = nil
	}
	if b.shared == nil {
		if b.shared = b.share(size); b.shared == nil {
			return nil
		}
	}
	_, err := shm.GetImage(b.conn, xproto.Drawable(b.root), 0, 0, width, height, allPlanes, xproto.ImageFormatZPixmap, b.shared.id, 0).Reply()
	if err != nil {
		return nil
	}
	return b.shared.pix
}

func (b *Backend) share(size int) *segment {
	if shm.Init(b.conn) != nil {
		return nil
	}
	id, err := shm.NewSegId(b.conn)
	if err != nil {
		return nil
	}
	key, err := unix.SysvShmGet(unix.IPC_PRIVATE, size, unix.IPC_CREAT|0o600)
	if err != nil {
		return nil
	}
	pix, err := unix.SysvShmAttach(key, 0, 0)
	// Linux lets the server attach a removed segment, and frees it however this process ends.
	_, _ = unix.SysvShmCtl(key, unix.IPC_RMID, nil)
	if err != nil {
		return nil
	}
	_ = unix.Madvise(pix, unix.MADV_POPULATE_WRITE) // Only quicker than a fault for each page.
	s := &segment{id, pix}
	if !b.sees(id, uint32(key), pix) || shm.AttachChecked(b.conn, id, uint32(key), false).Check() != nil {
		_ = s.close()
		return nil
	}
	return s
}

// sees proves that the server finds our memory under key, before it is allowed to write there. On
// another machine or in another IPC namespace, the key may name some other program's.
func (b *Backend) sees(id shm.Seg, key uint32, pix []byte) bool {
	const depth, width = 32, 4
	pixmap, err := xproto.NewPixmapId(b.conn)
	if err != nil {
		return false
	}
	gc, err := xproto.NewGcontextId(b.conn)
	if err != nil {
		return false
	}
	witness, target := pix[:4*width], xproto.Drawable(pixmap)
	_, _ = rand.Read(witness) // It never fails.
	shm.Attach(b.conn, id, key, true)
	defer shm.Detach(b.conn, id)
	xproto.CreatePixmap(b.conn, depth, pixmap, xproto.Drawable(b.root), width, 1)
	defer xproto.FreePixmap(b.conn, pixmap)
	xproto.CreateGC(b.conn, gc, target, 0, nil)
	defer xproto.FreeGC(b.conn, gc)
	shm.PutImage(b.conn, target, gc, width, 1, 0, 0, width, 1, 0, 0, depth, xproto.ImageFormatZPixmap, 0, id, 0)
	echo, err := xproto.GetImage(b.conn, xproto.ImageFormatZPixmap, target, 0, 0, width, 1, allPlanes).Reply()
	return err == nil && bytes.Equal(echo.Data, witness)
}

func (s *segment) close() error {
	if s == nil {
		return nil
	}
	return unix.SysvShmDetach(s.pix)
}
