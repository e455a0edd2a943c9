package webdriver

import (
	"cmp"
	"fmt"
	"strings"

	"orch/conformance"
)

// A Story is a recording's stream set against its ground truth. The Event of a
// finding is the 1-based position of a frame.
type Story struct {
	*Recording
	*stream
	// step gives for each row the step that it tells of, or 0.
	step []int
	// told gives for each action its row, or nil. Further rows of one step are duplicates.
	told []*row
}

// Read interprets a recording. An error means that the stream cannot be
// judged; the recording itself is untouched.
func Read(r *Recording) (*Story, error) {
	s, err := readStream(r.Frames)
	if err != nil {
		return nil, err
	}
	story := &Story{Recording: r, stream: s, step: make([]int, len(s.rows)), told: make([]*row, len(r.Truth.Actions))}
	for _, kind := range []string{Navigate, Click, Fill} {
		story.pair(kind)
	}
	return story, nil
}

// pair matches the nth row of a kind with the nth action. Where their numbers
// differ that would blame every later row for one that is missing, so a row then
// goes with the last action that had begun by its timestamp.
func (s *Story) pair(kind string) {
	var rows, actions []int
	for i, r := range s.rows {
		if r.kind == kind {
			rows = append(rows, i)
		}
	}
	for i, a := range s.Truth.Actions {
		if a.Kind == kind {
			actions = append(actions, i)
		}
	}
	if len(actions) == 0 {
		return
	}
	for n, i := range rows {
		r := &s.rows[i]
		if len(rows) != len(actions) {
			n = 0
			for n+1 < len(actions) && s.belongsLater(r, s.Truth.Actions[actions[n]], s.Truth.Actions[actions[n+1]]) {
				n++
			}
		}
		s.step[i] = actions[n] + 1
		s.told[actions[n]] = cmp.Or(s.told[actions[n]], r)
	}
}

// belongsLater reports whether a row is past an action, given the next of its
// kind. Two actions can share a millisecond, and then the target decides.
func (s *Story) belongsLater(r *row, this, next Action) bool {
	if r.timestamp <= float64(next.Completed) && r.target == this.Target && r.target != next.Target {
		return false
	}
	return float64(next.Began) <= r.timestamp
}

// document returns the 1-based position of the document that an anchor shows:
// the latest of its URL that was born by then, else the first of its URL, else 0.
func (s *Story) document(a anchor) int {
	found := 0
	for i, d := range s.Truth.Documents {
		if d.URL == a.url && (found == 0 || float64(d.Birth) <= a.timestamp) {
			found = i + 1
		}
	}
	return found
}

// name tells a document from others of the same URL.
func (s *Story) name(document int) string {
	if document < 1 || document > len(s.Truth.Documents) {
		return "a page that was never loaded"
	}
	return fmt.Sprintf("document %d (%s)", document, PathOf(s.Truth.Documents[document-1].URL))
}

// maxCompared is how many rows are compared one by one. Of the rest only the number is.
const maxCompared = 200

// Reduce returns what a dashboard would show: a step for each row with a shared
// name, then the run controls. A snapshot is listed at the step that loaded its
// page, so that a gap for that document can excuse its absence. The caller adds
// the findings, once gaps have been applied to them.
func (s *Story) Reduce() conformance.Trace {
	snapshots := map[int][]string{}
	for _, a := range s.anchors {
		step := s.stepOf(a)
		snapshots[step] = append(snapshots[step], PathOf(a.url))
	}
	var trace conformance.Trace
	surplus := 0
	for i, r := range s.rows {
		if r.kind == "" {
			continue
		}
		if len(trace.Steps) == maxCompared {
			surplus++
			continue
		}
		seen := map[string]string{"outcome": "ok", "snapshots": strings.Join(snapshots[s.step[i]], " ")}
		delete(snapshots, s.step[i])
		if r.failed {
			seen["outcome"], seen["error"] = "error", r.message
		}
		if r.text != nil {
			seen["text"] = *r.text
		}
		if a := s.replayed(r); a != nil {
			seen["page"] = PathOf(a.url)
		}
		target := Action{Kind: r.kind, Target: r.target}.place()
		trace.Steps = append(trace.Steps, conformance.Step{Position: s.step[i], Verb: r.kind, Target: target, Seen: seen})
	}
	whole := map[string]string{"snapshots": strings.Join(snapshots[0], " ")}
	if surplus > 0 {
		whole["further rows"] = fmt.Sprint(surplus)
	}
	if all := s.controls(); len(all) > 0 {
		whole["controls"], whole["command"] = strings.Join(all[0].offered, " "), fmt.Sprint(all[0].backed)
	}
	trace.Steps = append(trace.Steps, conformance.Step{Verb: "run", Seen: whole})
	return trace
}

// stepOf returns the step that loaded an anchor's document, or 0.
func (s *Story) stepOf(a anchor) int {
	if d := s.document(a); d > 0 {
		return s.Truth.Documents[d-1].Step
	}
	return 0
}

func (a Action) String() string {
	text := a.Kind + " " + a.place()
	if a.Kind == Fill {
		text += " " + conformance.Quote(a.Text)
	}
	return text
}
