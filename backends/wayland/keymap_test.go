//go:build linux

package wayland

import (
	"flag"
	"testing"

	"pgregory.net/rapid"

	"orch/backends/keysym"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func TestKeymapCoversAnyBatch(t *testing.T) {
	character := rapid.OneOf(rapid.Int32Range(' ', '~'), rapid.Int32Range(0xa0, 0x10ffff))
	rapid.Check(t, func(t *rapid.T) {
		syms := rapid.SliceOfN(rapid.Map(character, keysym.OfRune), batchSize, batchSize).Draw(t, "batch")
		m, us := keymapFor(syms), usKeymap()
		for _, sym := range syms {
			code, _ := m.find(sym)
			if usual, _ := us.find(sym); code == 0 || usual != 0 && code != usual {
				t.Fatalf("%#x is on key %d; a US keyboard has it on %d", sym, code, usual)
			}
		}
	})
}
