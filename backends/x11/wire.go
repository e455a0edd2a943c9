//go:build linux

package x11

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// The requests that xgb lacks, and those that must share a write, are encoded here.

const (
	xtestFakeInput = 2

	xkbUseExtension   = 0
	xkbGetState       = 4
	xkbLatchLockState = 5
	xkbCoreKeyboard   = 0x100
)

func encode(major, minor byte, words ...uint32) []byte {
	request := binary.LittleEndian.AppendUint16([]byte{major, minor}, uint16(1+len(words)))
	for _, w := range words {
		request = binary.LittleEndian.AppendUint32(request, w)
	}
	return request
}

func (b *Backend) extension(name string) (opcode byte, err error) {
	reply, err := xproto.QueryExtension(b.conn, uint16(len(name)), name).Reply()
	if err != nil {
		return 0, err
	}
	if !reply.Present {
		return 0, fmt.Errorf("the %s extension is missing", name)
	}
	return reply.MajorOpcode, nil
}

func (b *Backend) ask(request []byte) ([]byte, error) {
	cookie := b.conn.NewCookie(true, true)
	b.conn.NewRequest(request, cookie)
	return cookie.Reply()
}

// send gives the requests to the server in one write, so that a process killed at any moment has
// sent every release along with its press. It returns once the server has carried them out.
func (b *Backend) send(requests ...[]byte) error {
	cookies := make([]*xgb.Cookie, len(requests))
	for i := range cookies {
		// xgb numbers each call as a request. The bytes of all travel with the last.
		cookies[i] = b.conn.NewCookie(true, false)
		b.conn.NewRequest(nil, cookies[i])
	}
	const getInputFocus = 43
	if _, err := b.ask(slices.Concat(append(requests, encode(getInputFocus, 0))...)); err != nil {
		return errors.Join(errGone, err)
	}
	for _, cookie := range cookies {
		if err := cookie.Check(); err != nil {
			return err
		}
	}
	return nil
}

// fake is an XTEST key or button event.
func (b *Backend) fake(kind, detail byte) []byte {
	return encode(b.xtest, xtestFakeInput, uint32(kind)|uint32(detail)<<8, 0, 0, 0, 0, 0, 0, 0)
}

func (b *Backend) fakeMotion(x, y int) []byte {
	return encode(b.xtest, xtestFakeInput, xproto.MotionNotify, 0, uint32(b.root), 0, 0, uint32(uint16(x))|uint32(uint16(y))<<16, 0, 0)
}

func (b *Backend) useXKB() (err error) {
	if b.xkb, err = b.extension("XKEYBOARD"); err != nil {
		return err
	}
	_, err = b.ask(encode(b.xkb, xkbUseExtension, 1)) // version 1.0
	return err
}

// locks is the part of the keyboard's state that changes what a key types.
type locks struct {
	mods  byte // Caps Lock and Shift Lock
	group byte // the active layout
}

const lockingMods = xproto.ModMaskShift | xproto.ModMaskLock

func (b *Backend) locks() (locks, error) {
	reply, err := b.ask(encode(b.xkb, xkbGetState, xkbCoreKeyboard))
	if err != nil {
		return locks{}, err
	}
	return locks{mods: reply[11] & lockingMods, group: reply[13]}, nil
}

func (b *Backend) setLocks(l locks) []byte {
	return encode(b.xkb, xkbLatchLockState, xkbCoreKeyboard|lockingMods<<16|uint32(l.mods)<<24, 1|uint32(l.group)<<8, 0)
}
