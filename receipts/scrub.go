package receipts

import (
	"os"
	"os/user"
	"regexp"
	"strings"
	"sync"

	"orch/recording"
)

// login matches the user's part of ssh://user@host.
var login = regexp.MustCompile(`(://)[^/@\s]+@`)

// scrub takes this machine's home folder and user name out of text that orch adds to a receipt. The
// name goes only where it stands as one, since it may be a word such as "test".
func scrub(text string) string { return scrubber()(text) }

var scrubber = sync.OnceValue(func() func(string) string {
	home, _ := os.UserHomeDir()
	var name string
	if u, err := user.Current(); err == nil {
		name = u.Username[strings.LastIndex(u.Username, `\`)+1:]
	}
	return newScrubber(home, name)
})

func newScrubber(home, name string) func(string) string {
	type rule struct {
		pattern *regexp.Regexp
		with    string
	}
	const before, after = `(^|[^\w.-])`, `($|[^\w.-]|\.$|\.\s)`
	rules := []rule{{login, "${1}USER@"}}
	if home = strings.TrimRight(home, `/\`); home != "" {
		rules = append(rules, rule{regexp.MustCompile(before + regexp.QuoteMeta(home) + after), "${1}~${2}"})
	}
	if name = regexp.QuoteMeta(name); name != "" {
		rules = append(rules,
			rule{regexp.MustCompile(before + name + "@"), "${1}USER@"},
			rule{regexp.MustCompile(`([/\\])` + name + `([/\\])`), "${1}USER${2}"})
	}
	return func(text string) string {
		for _, r := range rules {
			text = r.pattern.ReplaceAllString(text, r.with)
		}
		return text
	}
}

func scrubStart(s recording.Start) *recording.Start {
	command := make([]string, len(s.Provenance.Repeat))
	for i, arg := range s.Provenance.Repeat {
		command[i] = scrub(arg)
	}
	s.Provenance.Repeat, s.Provenance.Surface, s.Suite.Name = command, scrub(s.Provenance.Surface), scrub(s.Suite.Name)
	return &s
}
