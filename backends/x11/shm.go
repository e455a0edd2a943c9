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
	// To a server in another IPC namespace, our segment's number means some other memory.
	witness := []byte(rand.Text())
	copy(b.shared.pix, witness)
	_, err := shm.GetImage(b.conn, xproto.Drawable(b.root), 0, 0, width, height, allPlanes, xproto.ImageFormatZPixmap, b.shared.id, 0).Reply()
	if err != nil || bytes.HasPrefix(b.shared.pix, witness) {
		return nil
	}
	return b.shared.pix
}

func (b *Backend) share(size int) *segment {
	if !b.local || shm.Init(b.conn) != nil {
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
	s := &segment{id, pix}
	if shm.AttachChecked(b.conn, id, uint32(key), false).Check() != nil {
		_ = s.close()
		return nil
	}
	return s
}

func (s *segment) close() error {
	if s == nil {
		return nil
	}
	return unix.SysvShmDetach(s.pix)
}
