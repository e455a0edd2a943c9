package suite

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

var modifiers = []string{"ctrl", "alt", "shift", "super"}

var keyAliases = map[string]string{
	"control": "ctrl", "option": "alt", "cmd": "super", "command": "super", "meta": "super", "win": "super",
	"return": "enter", "esc": "escape", "del": "delete", "page_up": "pageup", "page_down": "pagedown", " ": "space",
}

// KeyNames lists the modifiers and the keys that are not spelled as their character.
func KeyNames() []string {
	names := slices.Concat(modifiers, strings.Fields("enter tab escape space backspace delete insert home end pageup pagedown up down left right"))
	for n := 1; n <= 24; n++ {
		names = append(names, "f"+strconv.Itoa(n))
	}
	return names
}

// SplitChord returns a chord's keys. The last may be "+" itself.
func SplitChord(chord string) []string {
	keys := strings.Split(chord, "+")
	if n := len(keys); n >= 2 && keys[n-1] == "" && keys[n-2] == "" {
		return append(keys[:n-2], "+")
	}
	return keys
}

// normalChord spells a chord as a recording does.
func normalChord(chord string) (string, error) {
	if chord == "" {
		return "", errors.New("needs a chord, such as ctrl+b")
	}
	keys := SplitChord(strings.ToLower(chord))
	last := len(keys) - 1
	for i, key := range keys {
		key = cmp.Or(strings.TrimSpace(key), key)
		keys[i] = cmp.Or(keyAliases[key], key)
		var err error
		if i < last {
			err = oneOf("modifier", keys[i], modifiers...)
		} else if utf8.RuneCountInString(keys[i]) != 1 {
			err = oneOf("key", keys[i], KeyNames()[len(modifiers):]...)
		}
		if err != nil {
			return "", err
		}
	}
	held := slices.DeleteFunc(slices.Clone(modifiers), func(m string) bool { return !slices.Contains(keys[:last], m) })
	return strings.Join(append(held, keys[last]), "+"), nil
}
