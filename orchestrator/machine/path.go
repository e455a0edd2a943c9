package machine

import (
	"os"
	"path/filepath"
	"strings"
)

// Path is the file that a key's value names: below the home folder after "~/", and otherwise
// relative to Dir. An empty value stays empty.
func (s Settings) Path(value string) string {
	if rest, ok := strings.CutPrefix(value, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if value == "" || filepath.IsAbs(value) {
		return value
	}
	return filepath.Join(s.Dir, value)
}
