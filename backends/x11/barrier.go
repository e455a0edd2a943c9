//go:build linux

package x11

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"orch/backends/quiet"
)

const (
	pingPatience    = 10 * time.Second
	managerPatience = time.Second
)

var errSilent = errors.New("no answer")

func (b *Backend) await(ctx context.Context, patience time.Duration, match func(xgb.Event) bool) error {
	deadline := time.After(patience)
	for {
		select {
		case event, open := <-b.events:
			if !open {
				return errGone
			}
			if match(event) {
				return nil
			}
		case <-deadline:
			return fmt.Errorf("%w in %v", errSilent, patience)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func message(w xproto.Window, kind xproto.Atom, data ...uint32) string {
	data = append(data, make([]uint32, 5-len(data))...)
	return string(xproto.ClientMessageEvent{Format: 32, Window: w, Type: kind, Data: xproto.ClientMessageDataUnionData32New(data)}.Bytes())
}

func (b *Backend) watch(w xproto.Window, mask uint32) {
	xproto.ChangeWindowAttributes(b.conn, w, xproto.CwEventMask, []uint32{mask})
}

// answersPings is also true of Tk, which answers without saying so. Other programs are not asked
// on the off chance, since careless ones take any protocol message for a request to close.
func (b *Backend) answersPings(w xproto.Window) bool {
	if w != 0 && w != b.pingable {
		if !b.lists(w, "WM_PROTOCOLS", "_NET_WM_PING") {
			maps, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", b.pid(w))) // Unreadable is not Tk.
			if !bytes.Contains(maps, []byte("/libtk8.6")) {
				return false
			}
		}
		b.pingable = w
	}
	return w != 0
}

// ping returns once the owner of w has read every event that it was sent before, or w has gone.
// It reports false, at once, if the owner does not answer pings.
func (b *Backend) ping(ctx context.Context, w xproto.Window) (bool, error) {
	if !b.answersPings(w) {
		return false, nil
	}
	b.watch(b.root, xproto.EventMaskSubstructureNotify)
	defer b.watch(b.root, 0)
	b.watch(w, xproto.EventMaskStructureNotify)
	defer b.watch(w, 0)
	b.pings++
	// Starting from an id of our own keeps the number apart from other clients' pings.
	serial, ping := uint32(b.token)+b.pings, uint32(b.atoms["_NET_WM_PING"])
	err := xproto.SendEventChecked(b.conn, false, w, 0, message(w, b.atoms["WM_PROTOCOLS"], ping, serial, uint32(w))).Check()
	if _, gone := errors.AsType[xproto.WindowError](err); gone {
		return true, nil
	} else if err != nil {
		return true, err
	}
	err = b.await(ctx, pingPatience, func(event xgb.Event) bool {
		switch e := event.(type) {
		case xproto.ClientMessageEvent:
			return e.Data.Data32[0] == ping && e.Data.Data32[1] == serial
		case xproto.DestroyNotifyEvent:
			return e.Window == w
		}
		return false
	})
	if err != nil {
		return true, fmt.Errorf("wait for window %#x to read its input: %w", w, err)
	}
	return true, nil
}

// drain is ping for any application: one that answers no pings is watched until it is idle.
func (b *Backend) drain(ctx context.Context, w xproto.Window) error {
	if answers, err := b.ping(ctx, w); answers || w == 0 {
		return err
	}
	return quiet.Idle(ctx, b.pid(w), func() error { return errors.Join(b.send(), b.send()) })
}

// awaitManager makes round trips through the window manager. A manager takes each press first,
// with the pointer frozen, moves the focus and only then passes the press on; that needs one round
// trip for each press and one for the focus. A manager that does not answer is not waited for again.
func (b *Backend) awaitManager(ctx context.Context, rounds int) error {
	check := xproto.Window(b.number(b.root, "_NET_SUPPORTING_WM_CHECK"))
	if check == 0 || b.number(check, "_NET_SUPPORTING_WM_CHECK") == 0 || !b.lists(b.root, "_NET_SUPPORTED", "_NET_REQUEST_FRAME_EXTENTS") {
		return nil
	}
	for range rounds {
		xproto.SendEvent(b.conn, false, b.root, xproto.EventMaskSubstructureRedirect, message(b.token, b.atoms["_NET_REQUEST_FRAME_EXTENTS"]))
		err := b.await(ctx, managerPatience, func(event xgb.Event) bool {
			e, ok := event.(xproto.PropertyNotifyEvent)
			return ok && e.Window == b.token && e.Atom == b.atoms["_NET_FRAME_EXTENTS"]
		})
		if errors.Is(err, errSilent) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

// Settle implements backends.Settler.
func (b *Backend) Settle(ctx context.Context) error {
	w := b.focused()
	if _, err := b.ping(ctx, w); err != nil {
		return err
	}
	if err := quiet.Settled(ctx, b.pid(w)); err != nil {
		return err
	}
	_, err := b.ping(ctx, w)
	return err
}

// Drain returns once the focused application has read the input that the server has been sent.
// Its first round trips also let XWayland read what the compositor has written to it.
func (b *Backend) Drain(ctx context.Context) error {
	return b.drain(ctx, b.focused())
}
