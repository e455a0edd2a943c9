package backends

import (
	"fmt"
	"testing"
)

func TestParseChord(t *testing.T) {
	for text, want := range map[string]string{
		"Return": "{[] enter}", "A": "{[] A}", "Ctrl+Shift+K": "{[ctrl shift] k}", "cmd+Page_Down": "{[super] pagedown}",
		"F5": "{[] f5}", "f": "{[] f}", "+": "{[] +}", "ctrl++": "{[ctrl] +}", "ctrl + control + Space": "{[ctrl]  }",
		"shift": "{[] shift}", "alt+Ü": "{[alt] ü}",
		"": "", "ctrl+": "", "a+b": "", "f25": "", "f0": "", "\n": "", "hello": "", "++": "",
	} {
		chord, err := parseChord(text)
		if got := fmt.Sprint(chord); want == "" && !hasCode(err, InvalidArguments) || want != "" && (err != nil || got != want) {
			t.Errorf("%q: got %s, %v; want %q", text, got, err, want)
		}
	}
}

func FuzzParseChord(f *testing.F) {
	f.Add("ctrl+shift++")
	f.Fuzz(func(t *testing.T, text string) {
		chord, err := parseChord(text)
		if err != nil {
			return
		}
		written := ""
		for _, mod := range chord.Modifiers {
			written += string(mod) + "+"
		}
		if again, err := parseChord(written + string(chord.Key)); err != nil || fmt.Sprint(again) != fmt.Sprint(chord) {
			t.Errorf("%q is %v, which reads back as %v, %v", text, chord, again, err)
		}
	})
}
