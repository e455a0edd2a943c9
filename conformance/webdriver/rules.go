package webdriver

import (
	"fmt"
	"slices"
	"strings"

	"orch/conformance"
)

// The ids of the rules. Adapter files name them in known gaps, so they never change.
const (
	MetadataFirst      = "metadata-before-commands"
	StampedAtEnd       = "row-stamped-at-completion"
	AnchorAtBirth      = "anchor-carries-birth-time"
	EveryDocument      = "every-document-anchored"
	OneAnchor          = "one-anchor-per-document"
	ReplaysItsPage     = "row-replays-its-page"
	NamesDestination   = "navigation-row-names-its-destination"
	FailureHasRow      = "failed-command-has-error-row"
	BrowserMessage     = "error-row-carries-browser-message"
	ReplacesSentRow    = "replace-targets-a-sent-row"
	OneRowPerAction    = "one-row-per-browser-action"
	ControlsHaveAction = "run-controls-have-a-command"
)

// Rules lists the rules.
var Rules = []conformance.Rule{
	{ID: MetadataFirst, Duty: "The dashboard hears of the session before its first command."},
	{ID: StampedAtEnd, Duty: "A row is stamped no earlier than its own start and the browser's completion of it."},
	{ID: AnchorAtBirth, Duty: "A snapshot carries the URL and the birth time of a document that was loaded."},
	{ID: EveryDocument, Duty: "Every document gets a snapshot."},
	{ID: OneAnchor, Duty: "No document gets more than one snapshot."},
	{ID: ReplaysItsPage, Duty: "A row replays the very document that was current when its action completed."},
	{ID: NamesDestination, Duty: "A navigation's row names the URL that the browser was sent to."},
	{ID: FailureHasRow, Duty: "An action that failed has a row with an error."},
	{ID: BrowserMessage, Duty: "An error row carries the browser's message, with nothing added."},
	{ID: ReplacesSentRow, Duty: "A replacement finds a row that was sent before it."},
	{ID: OneRowPerAction, Duty: "Each action of the browser has one row, true to its element, its text and its success."},
	{ID: ControlsHaveAction, Duty: "Run controls that the dashboard will offer are backed by a command."},
}

// maxFindings bounds the findings of one rule, so that a flood makes a report of readable size.
const maxFindings = 50

type judge struct {
	*Story
	conformance.Verdict
	failed map[string]int
}

// Judge applies every rule. How the process ended, and whether its script kept
// to the scenario, is among the findings under conformance.Outcomes.
func (s *Story) Judge() conformance.Verdict {
	j := &judge{Story: s, failed: map[string]int{}}
	j.session()
	j.snapshots()
	j.stamps()
	for i, a := range s.Truth.Actions {
		j.action(i+1, a, s.told[i])
	}
	j.outcome()
	return j.Verdict
}

// hold counts a check, and makes a finding unless it is ok.
func (j *judge) hold(ok bool, rule string, step, event int, format string, args ...any) {
	if ok {
		j.Pass(rule)
		return
	}
	// The count is by step, so that a flood under a known gap crowds out nothing else.
	key := fmt.Sprint(rule, step)
	if j.failed[key]++; j.failed[key] <= maxFindings {
		j.Fail(rule, step, event, format, args...)
	}
}

func (j *judge) session() {
	if j.firstCommands == 0 {
		j.Unmeasured(MetadataFirst, "no commands were sent")
	} else {
		j.hold(len(j.metadata) > 0 && j.metadata[0].event < j.firstCommands, MetadataFirst, 0, j.firstCommands,
			"frame %d holds commands, and no metadata came before it", j.firstCommands)
	}

	for range j.replacements - len(j.orphans) {
		j.Pass(ReplacesSentRow)
	}
	for _, o := range j.orphans {
		j.hold(false, ReplacesSentRow, j.step[o.at], o.event,
			"the replacement for %s matches no earlier row by id or by oldTimestamp", conformance.Quote(j.rows[o.at].command))
	}

	all := j.controls()
	bare := slices.IndexFunc(all, func(c controls) bool { return len(c.offered) > 0 && !c.backed })
	switch {
	case len(all) == 0:
		j.Unmeasured(ControlsHaveAction, "no metadata was sent")
	case bare < 0:
		j.Pass(ControlsHaveAction)
	case all[bare].declared:
		j.Fail(ControlsHaveAction, 0, all[bare].event, "the metadata offers %s with no launchCommand or rerunCommand", strings.Join(all[bare].offered, ", "))
	default:
		j.Fail(ControlsHaveAction, 0, all[bare].event,
			"the metadata declares no runCapabilities, so the dashboard offers them all, and it has no launchCommand or rerunCommand")
	}
}

func (j *judge) snapshots() {
	frames := make([][]int, len(j.Truth.Documents))
	for _, a := range j.anchors {
		n := j.document(a)
		if n == 0 {
			j.hold(false, AnchorAtBirth, 0, a.event, "a snapshot names %s, which was never loaded", conformance.Quote(a.url))
			continue
		}
		d := j.Truth.Documents[n-1]
		frames[n-1] = append(frames[n-1], a.event)
		j.hold(a.timestamp == float64(d.Birth), AnchorAtBirth, d.Step, a.event,
			"the snapshot of %s is stamped %+.6g ms from the document's birth", j.name(n), a.timestamp-float64(d.Birth))
	}
	for i, d := range j.Truth.Documents {
		j.hold(len(frames[i]) > 0, EveryDocument, d.Step, 0, "%s has no snapshot", j.name(i+1))
		if n := len(frames[i]); n > 0 {
			j.hold(n == 1, OneAnchor, d.Step, frames[i][n-1], "%s has %d snapshots", j.name(i+1), n)
		}
	}
}

// stamps checks what each row says by itself, and finds rows that tell of nothing.
func (j *judge) stamps() {
	for i := range j.rows {
		r, step := &j.rows[i], j.step[i]
		if r.startTime != nil {
			j.hold(*r.startTime <= r.timestamp, StampedAtEnd, step, r.event,
				"the row for %s is stamped %.6g ms before its own startTime", conformance.Quote(r.command), *r.startTime-r.timestamp)
		}
		switch {
		case r.kind == "":
		case step == 0:
			j.hold(false, OneRowPerAction, 0, r.event, "there is a row for %s, but the browser did nothing of the kind", conformance.Quote(r.command))
		case j.told[step-1] != r:
			j.hold(false, OneRowPerAction, step, r.event, "%s has more than one row", j.Truth.Actions[step-1])
		}
	}
}

func (j *judge) action(step int, a Action, r *row) {
	if r == nil {
		j.hold(false, OneRowPerAction, step, 0, "%s has no row", a)
		if a.Error != "" {
			j.hold(false, FailureHasRow, step, 0, "%s failed with %s and has no row", a, conformance.Quote(a.Error))
		}
		return
	}
	untrue := untruth(a, r)
	j.hold(untrue == "", OneRowPerAction, step, r.event, "the row for %s %s", a, untrue)
	j.hold(r.timestamp >= float64(a.Completed), StampedAtEnd, step, r.event,
		"the row for %s is stamped %.6g ms before the browser completed it", a, float64(a.Completed)-r.timestamp)

	if a.Document > 0 {
		shown, replays := 0, "no snapshot"
		if anchor := j.replayed(*r); anchor != nil {
			shown = j.document(*anchor)
			replays = j.name(shown)
		}
		j.hold(shown == a.Document, ReplaysItsPage, step, r.event, "the row for %s replays %s, but the browser was on %s", a, replays, j.name(a.Document))
	}
	if a.Kind == Navigate {
		j.hold(r.target == a.Target, NamesDestination, step, r.event,
			"the row names %s, but the browser was sent to %s", conformance.Quote(r.target), conformance.Quote(a.Target))
	}
	if a.Error == "" {
		return
	}
	j.hold(r.failed, FailureHasRow, step, r.event, "%s failed with %s, but its row has no error", a, conformance.Quote(a.Error))
	switch {
	case !r.failed:
	case r.message == "":
		j.Fail(BrowserMessage, step, r.event, "the row's error has no message; the browser said %s", conformance.Quote(a.Error))
	default:
		j.hold(r.message == a.Error, BrowserMessage, step, r.event,
			"the row's error says %s; the browser said %s", conformance.Quote(r.message), conformance.Quote(a.Error))
	}
}

// untruth says how a row departs from its action, a navigation's URL aside.
func untruth(a Action, r *row) string {
	var ways []string
	switch {
	case a.Kind == Navigate || r.target == a.Target:
	case r.target == "":
		ways = append(ways, "names no element")
	default:
		ways = append(ways, "names the element "+conformance.Quote(r.target))
	}
	switch {
	case a.Kind != Fill:
	case r.text == nil:
		ways = append(ways, "holds no text")
	case *r.text != a.Text:
		ways = append(ways, "holds the text "+conformance.Quote(*r.text))
	}
	if r.failed && a.Error == "" {
		ways = append(ways, "has an error although the action succeeded")
	}
	return strings.Join(ways, " and ")
}

func (j *judge) outcome() {
	add := func(rule string, step int, format string, args ...any) {
		j.Findings = append(j.Findings, conformance.Finding{Rule: rule, Step: step, Message: fmt.Sprintf(format, args...)})
	}
	done := j.Truth.Actions
	for i := range max(len(done), len(scenario)) {
		got, want := "nothing", "nothing"
		if i < len(done) {
			got = done[i].String()
		}
		if i < len(scenario) {
			want = scenario[i].String()
		}
		if got != want {
			add(conformance.OutcomeWrong, i+1, "the scenario calls for %s, but the browser was asked for %s", want, got)
			break
		}
	}
	switch {
	case j.Limit != "":
		add(conformance.OutcomeCrashed, 0, "the adapter was killed: %s", j.Limit)
	case j.TimedOut:
		add(conformance.OutcomeTimedOut, 0, "the adapter had not exited after %.3g s and was killed; it had sent %d frames", float64(j.Ended-j.Began)/1000, len(j.Frames))
	case j.Exit != "exit status 0":
		add(conformance.OutcomeCrashed, 0, "the adapter ended with %s", j.Exit)
	}
}
