//go:build linux

package x11

import (
	"slices"

	"github.com/jezek/xgb/xproto"

	"orch/backends/keysym"
)

// stroke is how to get one keysym.
type stroke struct {
	code  xproto.Keycode
	shift bool
}

// keymap is the first two levels of the first layout, and the keycodes that can be borrowed.
type keymap struct {
	strokes map[keysym.Sym]stroke
	spare   []xproto.Keycode
}

func (b *Backend) keymap() (keymap, error) {
	setup := xproto.Setup(b.conn)
	first, count := setup.MinKeycode, int(setup.MaxKeycode-setup.MinKeycode)+1
	// The core keyboard takes on the map of the device that spoke last. Releasing a key that is up
	// makes that the XTEST device, and reaches no client.
	if err := b.send(b.fake(xproto.KeyRelease, byte(first))); err != nil {
		return keymap{}, err
	}
	mapping, err := xproto.GetKeyboardMapping(b.conn, first, byte(count)).Reply()
	if err != nil {
		return keymap{}, err
	}
	modifiers, err := xproto.GetModifierMapping(b.conn).Reply()
	if err != nil {
		return keymap{}, err
	}
	m, width := keymap{strokes: map[keysym.Sym]stroke{}}, int(mapping.KeysymsPerKeycode)
	for i := range count {
		code, syms := first+xproto.Keycode(i), mapping.Keysyms[i*width:][:width]
		if borrowable(code, syms) {
			// Chromium takes the lowest keycode for "no key" and drops its events.
			if code != first && !slices.Contains(modifiers.Keycodes, code) {
				m.spare = append(m.spare, code)
			}
			continue
		}
		for level, sym := range syms[:min(2, width)] {
			if _, known := m.strokes[keysym.Sym(sym)]; !known {
				m.strokes[keysym.Sym(sym)] = stroke{code, level == 1}
			}
		}
	}
	return m, nil
}

// borrowable is true of an empty keycode, and of one that a killed server never gave back: outside
// the main block, no layout puts one character on both levels.
func borrowable(code xproto.Keycode, syms []xproto.Keysym) bool {
	const lastOfMainBlock = 94
	if !slices.ContainsFunc(syms, func(s xproto.Keysym) bool { return s != 0 }) {
		return true
	}
	return code > lastOfMainBlock && len(syms) > 1 && syms[0] == syms[1] && keysym.Sym(syms[0]).Printable()
}

// bind puts sym on both levels, because XKB lower-cases a capital that stands alone.
func bind(code xproto.Keycode, sym keysym.Sym) []byte {
	const changeKeyboardMapping, levels = 100, 2
	return encode(changeKeyboardMapping, 1, uint32(code)|levels<<8, uint32(sym), uint32(sym))
}

// giveBack empties the borrowed keycodes.
func (b *Backend) giveBack() error {
	if len(b.borrowed) == 0 {
		return nil
	}
	var requests [][]byte
	for code := range b.borrowed {
		requests = append(requests, bind(code, 0))
	}
	clear(b.borrowed)
	return b.send(requests...)
}
