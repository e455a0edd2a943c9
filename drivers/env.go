package drivers

import (
	"slices"
	"strings"
)

// Getenv is the value of a variable in env. The last entry wins, as it does for a started program.
func Getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
