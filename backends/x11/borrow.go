//go:build linux

package x11

import (
	"errors"
	"fmt"
	"slices"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"orch/backends/keysym"
)

// Keycodes are bound through XKB, whose one request can change any number of them. The core
// protocol would take one for each, and every change makes each client load the keymap again.
// The layouts below are those of XKBproto.h.

const (
	xkbGetMap, xkbSetMap = 8, 9
	typesAndSyms         = 1<<0 | 1<<1
)

// borrowedProperty lists the loans on the root window, where they outlive a server that is killed.
const borrowedProperty = "_ORCH_BORROWED_KEYS"

// loan packs a keycode with enough of its keysym to tell whether it has been given another since.
func loan(code xproto.Keycode, sym keysym.Sym) uint32 { return uint32(code) | uint32(sym)<<8 }

// rebind gives each keycode its keysym, on a key with one level, and empties those borrowed before.
func (b *Backend) rebind(bindings map[xproto.Keycode]keysym.Sym) error {
	reply, err := b.ask(encode(b.xkb, xkbGetMap, xkbCoreKeyboard|typesAndSyms<<16, 0, 0, 0, 0, 0))
	if err != nil {
		return errors.Join(errGone, err)
	}
	minCode, maxCode, typeCount, first, keyCount := reply[10], reply[11], reply[15], reply[17], reply[20]
	// The types stay as they are, but some servers check the keys only against those in the request.
	body, rest := copyTypes(reply[40:], int(typeCount))
	total, earlier := 0, b.numbers(b.root, borrowedProperty)
	for i := range keyCount {
		key := rest[:8+4*int(xgb.Get16(rest[6:]))]
		rest = rest[len(key):]
		code := xproto.Keycode(first + i)
		if sym, ok := bindings[code]; ok {
			key = []byte{0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0} // type ONE_LEVEL; one group, level and keysym
			xgb.Put32(key[8:], uint32(sym))
		} else if len(key) > 8 && slices.Contains(earlier, loan(code, keysym.Sym(xgb.Get32(key[8:])))) {
			key = make([]byte, 8)
		}
		body, total = append(body, key...), total+(len(key)-8)/4
	}
	request := encode(b.xkb, xkbSetMap, xkbCoreKeyboard|typesAndSyms<<16, 0, 0, 0, 0, 0, 0, 0)
	copy(request[10:], []byte{minCode, maxCode, 0, typeCount, first, keyCount})
	xgb.Put16(request[16:], uint16(total))
	request = slices.Concat(request, body)
	xgb.Put16(request[2:], uint16(len(request)/4))
	var loans []uint32
	for code, sym := range bindings {
		loans = append(loans, loan(code, sym))
	}
	const changeProperty, bits = 18, 32
	note := encode(changeProperty, xproto.PropModeReplace,
		append([]uint32{uint32(b.root), uint32(b.atoms[borrowedProperty]), xproto.AtomCardinal, bits, uint32(len(loans))}, loans...)...)
	if err := b.send(note, request); err != nil {
		return fmt.Errorf("change the keymap: %w", err)
	}
	return nil
}

// copyTypes turns key types from their form in a reply into that of a request.
func copyTypes(reply []byte, count int) (request, rest []byte) {
	for range count {
		entries, preserves := int(reply[5]), reply[6] != 0
		request, reply = append(request, reply[:8]...), reply[8:]
		for range entries {
			request, reply = append(request, reply[2:6]...), reply[8:]
		}
		if preserves {
			request, reply = append(request, reply[:4*entries]...), reply[4*entries:]
		}
	}
	return request, reply
}

// giveBack empties the borrowed keycodes.
func (b *Backend) giveBack() error {
	if !b.lent {
		return nil
	}
	b.lent = false
	return b.rebind(nil)
}
