//go:build linux

package wayland

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sys/unix"

	"orch/backends"
	"orch/backends/keysym"
)

// batchSize bounds how far input runs ahead of the application. A batch's keys and as many spare
// ones must fit on the 47 character keys.
const batchSize = 23

// Type implements backends.Backend.
func (b *Backend) Type(ctx context.Context, text string) (err error) {
	runes, reader := []rune(text), focused()
	var method *inputMethod
	if !reader.xwayland() && slices.ContainsFunc(runes, astral) {
		if method, err = b.openInputMethod(); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, method.close()) }()
	}
	for len(runes) > 0 {
		batch := runes[:min(len(runes), batchSize)]
		committed := false
		if method != nil {
			if end := slices.IndexFunc(batch, func(r rune) bool { return astral(r) != astral(batch[0]) }); end > 0 {
				batch = batch[:end]
			}
			if astral(batch[0]) {
				if committed, err = method.commit(ctx, string(batch)); err != nil {
					return err
				}
			}
		}
		if !committed {
			syms := make([]keysym.Sym, len(batch))
			for i, r := range batch {
				syms[i] = keysym.OfRune(r)
			}
			if err := b.tap(ctx, nil, syms); err != nil {
				return err
			}
		}
		if runes = runes[len(batch):]; len(runes) > 0 && !reader.xwayland() {
			if err := b.drain(ctx, reader); err != nil {
				return err
			}
		}
	}
	return nil
}

// Press implements backends.Backend.
func (b *Backend) Press(ctx context.Context, c backends.Chord) error {
	if c.Key == backends.CapsLock {
		return backends.Errorf(backends.Unsupported, "on Wayland each keyboard has its own Caps Lock; type capitals instead")
	}
	return b.tap(ctx, c.Modifiers, []keysym.Sym{keysym.OfKey(c.Key)})
}

// tap presses each keysym in turn, with held down, in one write. The keyboard is the backend's
// own, so the user's layout and locks do not apply.
//
// A Wayland client gets keymaps and keys in order. An X client under XWayland looks keys up in
// whichever map is current when it reads them, so it is drained before the map can change again.
func (b *Backend) tap(ctx context.Context, held []backends.Key, syms []keysym.Sym) error {
	reader := focused()
	if !b.keymap.covers(syms) {
		if err := b.load(keymapFor(syms)); err != nil {
			return err
		}
		if reader.xwayland() {
			if err := b.drain(ctx, reader); err != nil {
				return err
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	for _, sym := range syms {
		code, shifted := b.keymap.find(sym)
		if shifted && !slices.Contains(held, backends.Shift) {
			b.stroke(append(slices.Clone(held), backends.Shift), code, 0)
		} else {
			b.stroke(held, code, 0)
		}
	}
	if reader.xwayland() {
		return b.drain(context.WithoutCancel(ctx), reader)
	}
	return b.sync()
}

// stroke queues a key inside its modifiers. A virtual keyboard must announce their state itself.
func (b *Backend) stroke(held []backends.Key, code, mask int) {
	if len(held) == 0 {
		b.request(b.keyboard, keyboardKey, now(), code, pressed)
		b.request(b.keyboard, keyboardKey, now(), code, released)
		return
	}
	mod := modifiers[held[0]]
	b.request(b.keyboard, keyboardKey, now(), mod.code, pressed)
	b.request(b.keyboard, keyboardModifiers, mask|mod.mask, 0, 0, 0)
	b.stroke(held[1:], code, mask|mod.mask)
	b.request(b.keyboard, keyboardKey, now(), mod.code, released)
	b.request(b.keyboard, keyboardModifiers, mask, 0, 0, 0)
}

func (b *Backend) load(m keymap) error {
	const xkbText = 1
	file, err := unix.MemfdCreate("keymap", unix.MFD_CLOEXEC)
	if err != nil {
		return err
	}
	defer unix.Close(file)
	text := []byte(m.String() + "\x00")
	if _, err := unix.Write(file, text); err != nil {
		return err
	}
	if b.keyboard == 0 {
		manager, seat := b.bind(keyboardManager), b.bind("wl_seat")
		b.keyboard = b.object(nil)
		b.request(manager, createKeyboard, seat, b.keyboard)
	}
	b.request(b.keyboard, keyboardKeymap, xkbText, fd(file), len(text))
	b.keymap = m
	return b.sync()
}
