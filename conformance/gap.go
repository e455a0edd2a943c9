package conformance

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// A Gap is a known fault of a subject. It excuses findings of one rule within
// its scope and nothing else.
type Gap struct {
	// Surface is a glob over surface labels. Empty means every surface.
	Surface string `json:"surface,omitempty" yaml:"surface,omitempty"`
	// Task is a task id or a glob over task ids.
	Task string `json:"task" yaml:"task"`
	// Step is the 1-based position in the task, 0 for a finding outside any
	// step, and nil for every step.
	Step   *int   `json:"step,omitempty" yaml:"step,omitempty"`
	Rule   string `json:"rule" yaml:"rule"`
	Reason string `json:"reason" yaml:"reason"`
	// Intermittent keeps the gap from going stale in a run that does not show it.
	Intermittent bool `json:"intermittent,omitempty" yaml:"intermittent,omitempty"`
}

// Validate reports what is missing from or malformed in a gap that a user wrote.
func (g Gap) Validate() error {
	switch {
	case g.Task == "":
		return errors.New("known gap has no task: give a task id or a glob such as native.*")
	case g.Rule == "":
		return fmt.Errorf("known gap for %s has no rule: give the id that the finding shows", g.Task)
	case strings.TrimSpace(g.Reason) == "":
		return fmt.Errorf("known gap (%s) has no reason: say why the fault is accepted", g)
	case g.Step != nil && *g.Step < 0:
		return fmt.Errorf("known gap (%s): steps count from 1", g)
	}
	for _, glob := range []string{g.Surface, g.Task} {
		if _, err := path.Match(glob, ""); err != nil {
			return fmt.Errorf("known gap (%s): glob %q: %w", g, glob, err)
		}
	}
	return nil
}

// ValidateFor is Validate, and also refuses a rule that is neither one of rules
// nor an outcome.
func (g Gap) ValidateFor(rules []Rule) error {
	if err := g.Validate(); err != nil {
		return err
	}
	var ids []string
	for _, r := range slices.Concat(rules, Outcomes) {
		ids = append(ids, r.ID)
	}
	if !slices.Contains(ids, g.Rule) {
		return fmt.Errorf("known gap for %s: no rule is called %q; the rules are %s", g.Task, g.Rule, strings.Join(ids, ", "))
	}
	return nil
}

// String names the gap's scope.
func (g Gap) String() string {
	s := g.Rule + " in " + g.Task
	if g.Step != nil {
		s += fmt.Sprintf(" step %d", *g.Step)
	}
	if g.Surface != "" {
		s += " on " + g.Surface
	}
	return s
}

const ciSuffix = "-ci"

// MatchLabel reports whether a glob covers a surface label. The label's -ci
// suffix is ignored unless the glob ends in it. An empty glob covers every label.
func MatchLabel(glob, label string) bool {
	if !strings.HasSuffix(glob, ciSuffix) {
		label = strings.TrimSuffix(label, ciSuffix)
	}
	return glob == "" || match(glob, label)
}

func match(glob, name string) bool {
	ok, err := path.Match(glob, name)
	return ok && err == nil
}

// Applies reports whether a task on a surface is within the gap's scope.
func (g Gap) Applies(label, task string) bool {
	return MatchLabel(g.Surface, label) && match(g.Task, task)
}

// Covers reports whether the gap excuses a finding of a task on a surface.
func (g Gap) Covers(label, task string, f Finding) bool {
	return g.Rule == f.Rule && (g.Step == nil || *g.Step == f.Step) && g.Applies(label, task)
}

// Excuse returns a copy of a task's findings with ExcusedBy set by gaps alone.
// A gap without a reason, such as a draft, excuses nothing.
func Excuse(gaps []Gap, label, task string, findings []Finding) []Finding {
	out := slices.Clone(findings)
	for i, f := range out {
		out[i].ExcusedBy = ""
		for _, g := range gaps {
			if reason := strings.TrimSpace(g.Reason); reason != "" && g.Covers(label, task, f) {
				out[i].ExcusedBy = reason
				break
			}
		}
	}
	return out
}

// TaskVerdicts are the verdicts of a task's judged attempts. A task that was
// skipped, or whose every attempt was lost to the machine, has none.
type TaskVerdicts struct {
	Task     string
	Attempts []Verdict
}

// Stale returns the gaps that a run on the labelled surface should have shown
// and did not. A gap is not stale if it is intermittent, if none of its tasks
// ran, or if no attempt got far enough and could measure its rule.
func Stale(gaps []Gap, label string, tasks []TaskVerdicts) []Gap {
	var stale []Gap
	for _, g := range gaps {
		var measured, seen bool
		for _, t := range tasks {
			if !g.Applies(label, t.Task) {
				continue
			}
			for _, v := range t.Attempts {
				measured = measured || g.triedBy(v)
				seen = seen || slices.ContainsFunc(v.Findings, func(f Finding) bool { return g.Covers(label, t.Task, f) })
			}
		}
		if measured && !seen && !g.Intermittent {
			stale = append(stale, g)
		}
	}
	return stale
}

// triedBy reports whether an attempt had the chance to show the gap.
func (g Gap) triedBy(v Verdict) bool {
	endedBefore := slices.ContainsFunc(v.Findings, func(f Finding) bool {
		return f.IsOutcome() && (g.Step == nil || f.Step < *g.Step)
	})
	tally := v.Checks[g.Rule]
	return !endedBefore && (tally.Judged > 0 || tally.Unmeasured == 0)
}

// Draft returns the narrowest gaps that would excuse what gaps do not, with
// their reasons left empty. One that only some attempts show is intermittent.
func Draft(gaps []Gap, label string, tasks []TaskVerdicts) []Gap {
	type scope struct {
		step int
		rule string
	}
	var drafts []Gap
	for _, t := range tasks {
		shown := map[scope]int{}
		for _, v := range t.Attempts {
			once := map[scope]bool{}
			for _, f := range Excuse(gaps, label, t.Task, v.Findings) {
				if s := (scope{f.Step, f.Rule}); !f.Excused() && !once[s] {
					once[s] = true
					shown[s]++
				}
			}
		}
		for s, n := range shown {
			drafts = append(drafts, Gap{
				Surface:      literal(strings.TrimSuffix(label, ciSuffix)),
				Task:         literal(t.Task),
				Step:         &s.step,
				Rule:         s.rule,
				Intermittent: n < len(t.Attempts),
			})
		}
	}
	slices.SortFunc(drafts, func(a, b Gap) int {
		return cmp.Or(cmp.Compare(a.Task, b.Task), cmp.Compare(*a.Step, *b.Step), cmp.Compare(a.Rule, b.Rule))
	})
	return drafts
}

// literal returns the glob that matches only its argument.
var literal = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`).Replace
