//go:build linux

package wayland

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"orch/backends"
	"orch/backends/keysym"
)

// keymap gives each key, by its code in linux/input-event-codes.h, a plain and a shifted keysym.
type keymap map[int][2]keysym.Sym

// modifier is a modifier's key, and its bit and name in XKB.
type modifier struct {
	code, mask int
	name       string
}

var modifiers = map[backends.Key]modifier{
	backends.Shift: {42, 1 << 0, "Shift"}, backends.Ctrl: {29, 1 << 2, "Control"},
	backends.Alt: {56, 1 << 3, "Mod1"}, backends.Super: {125, 1 << 6, "Mod4"},
}

// rows are the character keys of a US keyboard, in runs of consecutive codes.
var rows = []struct {
	first          int
	plain, shifted string
}{
	{16, "qwertyuiop[]", "QWERTYUIOP{}"}, {30, "asdfghjkl;'`", `ASDFGHJKL:"~`},
	{43, `\zxcvbnm,./`, "|ZXCVBNM<>?"}, {2, "1234567890-=", "!@#$%^&*()_+"},
}

// usKeymap puts each key where a real keyboard has it, since applications also go by position.
func usKeymap() keymap {
	m := keymap{}
	for _, row := range rows {
		for i := range len(row.plain) {
			m[row.first+i] = [2]keysym.Sym{keysym.Sym(row.plain[i]), keysym.Sym(row.shifted[i])}
		}
	}
	codes := map[backends.Key]int{
		backends.Escape: 1, backends.Backspace: 14, backends.Tab: 15, backends.Enter: 28, " ": 57,
		backends.PrintScreen: 99, backends.Home: 102, backends.ArrowUp: 103, backends.PageUp: 104,
		backends.ArrowLeft: 105, backends.ArrowRight: 106, backends.End: 107, backends.ArrowDown: 108,
		backends.PageDown: 109, backends.Insert: 110, backends.Delete: 111, backends.Menu: 127, "f11": 87, "f12": 88,
	}
	for i := range 10 {
		codes[backends.Key(fmt.Sprint("f", 1+i))] = 59 + i
	}
	for i := range 12 {
		codes[backends.Key(fmt.Sprint("f", 13+i))] = 183 + i
	}
	for key, mod := range modifiers {
		codes[key] = mod.code
	}
	for key, code := range codes {
		m[code] = [2]keysym.Sym{keysym.OfKey(key), keysym.OfKey(key)}
	}
	return m
}

// find returns the key that has sym; 0 if none does.
func (m keymap) find(sym keysym.Sym) (code int, shifted bool) {
	for code, syms := range m {
		if level := slices.Index(syms[:], sym); level >= 0 {
			return code, level == 1
		}
	}
	return 0, false
}

func (m keymap) covers(syms []keysym.Sym) bool {
	return !slices.ContainsFunc(syms, func(sym keysym.Sym) bool {
		code, _ := m.find(sym)
		return code == 0
	})
}

// keymapFor is the US keymap with whatever else syms needs on character keys that syms leaves
// unused. Keys that no keyboard has would not do: Chromium drops them.
func keymapFor(syms []keysym.Sym) keymap {
	m := usKeymap()
	var spare []int
	for _, row := range rows {
		for code := row.first; code < row.first+len(row.plain); code++ {
			if !slices.Contains(syms, m[code][0]) && !slices.Contains(syms, m[code][1]) {
				spare = append(spare, code)
			}
		}
	}
	for _, sym := range syms {
		if code, _ := m.find(sym); code == 0 {
			m[spare[0]], spare = [2]keysym.Sym{sym, sym}, spare[1:]
		}
	}
	return m
}

// String is the keymap in XKB's text format. It includes no files, so that it compiles quickly.
func (m keymap) String() string {
	const evdevOffset = 8
	var codes, symbols strings.Builder
	for _, code := range slices.Sorted(maps.Keys(m)) {
		fmt.Fprintf(&codes, "<K%d> = %d;\n", code, code+evdevOffset)
		fmt.Fprintf(&symbols, "key <K%d> { type = \"TWO_LEVEL\", [ %#x, %#x ] };\n", code, m[code][0], m[code][1])
	}
	for _, key := range slices.Sorted(maps.Keys(modifiers)) {
		fmt.Fprintf(&symbols, "modifier_map %s { <K%d> };\n", modifiers[key].name, modifiers[key].code)
	}
	return `xkb_keymap {
xkb_keycodes "orch" { minimum = 8; maximum = 255; indicator 1 = "Caps Lock";
` + codes.String() + `};
xkb_types "orch" {
virtual_modifiers NumLock;
type "ONE_LEVEL" { modifiers = none; level_name[1] = "Any"; };
type "TWO_LEVEL" { modifiers = Shift; map[Shift] = 2; level_name[1] = "Base"; level_name[2] = "Shift"; };
};
xkb_compatibility "orch" { interpret Any + AnyOf(all) { action = SetMods(modifiers = modMapMods); }; };
xkb_symbols "orch" {
` + symbols.String() + "};\n};\n"
}
