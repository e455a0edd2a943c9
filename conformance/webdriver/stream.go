package webdriver

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A stream is what a dashboard would make of the frames. Each part keeps the
// Event of the frame that it came from.
type stream struct {
	rows     []row    // after replacements
	anchors  []anchor // by timestamp
	metadata []metadata
	// firstCommands is the first commands frame, or 0.
	firstCommands int
	// replacements are all replaceCommand frames; orphans, those that found no row.
	replacements int
	orphans      []orphan

	byID        map[float64]int
	byTimestamp map[float64][]int // sorted
}

// An orphan is a replacement that was appended as the row at a position.
type orphan struct{ event, at int }

type row struct {
	event     int
	command   string
	kind      string // "" for a command with no shared name
	target    string // "" if the row names none
	text      *string
	timestamp float64
	startTime *float64
	id        *float64
	failed    bool
	message   string
}

type anchor struct {
	event     int
	url       string
	timestamp float64
}

type metadata struct {
	event           int
	RunCapabilities map[string]any `json:"runCapabilities"`
	LaunchCommand   string         `json:"launchCommand"`
	RerunCommand    string         `json:"rerunCommand"`
}

var kinds = map[string]string{
	"get": Navigate, "to": Navigate, "url": Navigate, "navigateTo": Navigate,
	"click": Click, "clickElement": Click,
	"sendKeys": Fill, "setValue": Fill, "sendKeysToElement": Fill,
}

type envelope struct {
	Scope string          `json:"scope"`
	Data  json.RawMessage `json:"data"`
}

func readStream(frames []Frame) (*stream, error) {
	s := &stream{byID: map[float64]int{}, byTimestamp: map[float64][]int{}}
	for i, f := range frames {
		var e envelope
		err := json.Unmarshal([]byte(f.Text), &e)
		if err == nil {
			err = s.take(e, i+1)
		}
		if err != nil {
			return nil, fmt.Errorf("frame %d cannot be read: %w", i+1, err)
		}
	}
	slices.SortStableFunc(s.anchors, func(a, b anchor) int { return cmp.Compare(a.timestamp, b.timestamp) })
	return s, nil
}

func (s *stream) take(e envelope, event int) error {
	switch e.Scope {
	case "":
		return errors.New("it has no scope")
	case "metadata":
		var data struct{ Options metadata }
		if err := json.Unmarshal(e.Data, &data); err != nil {
			return fmt.Errorf("metadata: %w", err)
		}
		data.Options.event = event
		s.metadata = append(s.metadata, data.Options)
	case "commands":
		s.firstCommands = cmp.Or(s.firstCommands, event)
		return each(e, func(raw json.RawMessage) error {
			r, err := readRow(raw, event)
			s.put(len(s.rows), r)
			return err
		})
	case "replaceCommand":
		return s.replace(e.Data, event)
	case "mutations":
		return each(e, func(raw json.RawMessage) error {
			var m struct {
				Type, URL string
				Timestamp float64
			}
			err := json.Unmarshal(raw, &m)
			if m.Type == "childList" && m.URL != "" {
				s.anchors = append(s.anchors, anchor{event, m.URL, m.Timestamp})
			}
			return err
		})
	}
	return nil
}

func each(e envelope, take func(json.RawMessage) error) error {
	var items []json.RawMessage
	if json.Unmarshal(e.Data, &items) != nil || items == nil {
		return fmt.Errorf("the data of %s is not an array", e.Scope)
	}
	for i, item := range items {
		if err := take(item); err != nil {
			return fmt.Errorf("%s[%d]: %w", e.Scope, i, err)
		}
	}
	return nil
}

// replace overwrites the first row with the same id, failing that the last row
// with the old timestamp, and failing that appends.
func (s *stream) replace(data json.RawMessage, event int) error {
	var change struct {
		OldTimestamp *float64
		Command      json.RawMessage
	}
	if err := json.Unmarshal(data, &change); err != nil {
		return fmt.Errorf("replaceCommand: %w", err)
	}
	r, err := readRow(change.Command, event)
	if err != nil {
		return fmt.Errorf("replaceCommand: %w", err)
	}
	s.replacements++
	if r.id != nil {
		if at, ok := s.byID[*r.id]; ok {
			s.put(at, r)
			return nil
		}
	}
	if change.OldTimestamp != nil {
		if stamped := s.byTimestamp[*change.OldTimestamp]; len(stamped) > 0 {
			s.put(stamped[len(stamped)-1], r)
			return nil
		}
	}
	s.orphans = append(s.orphans, orphan{event, len(s.rows)})
	s.put(len(s.rows), r)
	return nil
}

// put sets or appends a row and keeps the indexes true.
func (s *stream) put(at int, r row) {
	if at == len(s.rows) {
		s.rows = append(s.rows, r)
	} else {
		old := s.rows[at]
		i, _ := slices.BinarySearch(s.byTimestamp[old.timestamp], at)
		s.byTimestamp[old.timestamp] = slices.Delete(s.byTimestamp[old.timestamp], i, i+1)
		if old.id != nil && s.byID[*old.id] == at {
			delete(s.byID, *old.id)
		}
		s.rows[at] = r
	}
	i, _ := slices.BinarySearch(s.byTimestamp[r.timestamp], at)
	s.byTimestamp[r.timestamp] = slices.Insert(s.byTimestamp[r.timestamp], i, at)
	if r.id != nil {
		if _, taken := s.byID[*r.id]; !taken {
			s.byID[*r.id] = at
		}
	}
}

func readRow(raw json.RawMessage, event int) (row, error) {
	var wire struct {
		Command              *string
		Args                 []any
		Timestamp, StartTime *float64
		ID, Selector, Error  any
	}
	if err := json.Unmarshal(raw, &wire); err != nil {
		return row{}, err
	}
	if wire.Command == nil || wire.Args == nil || wire.Timestamp == nil {
		return row{}, errors.New("a row needs command, args and timestamp")
	}
	r := row{
		event: event, command: *wire.Command, kind: kinds[*wire.Command],
		timestamp: *wire.Timestamp, startTime: wire.StartTime, failed: wire.Error != nil,
	}
	if id, ok := wire.ID.(float64); ok {
		r.id = &id
	}
	if e, ok := wire.Error.(map[string]any); ok {
		message, _ := e["message"].(string)
		r.message = strings.TrimSpace(message)
	}
	selector, _ := wire.Selector.(string)
	args := wire.Args
	if r.kind == Fill && len(args) > 0 {
		r.text, args = textOf(args[len(args)-1], "text", "value"), args[:len(args)-1]
	}
	switch {
	case r.kind == Navigate && len(args) == 0:
		// WebdriverIO's url() with no argument reads the address.
		if r.command == "url" {
			r.kind = ""
		}
	case r.kind == Navigate:
		r.target = *cmp.Or(textOf(args[0], "url"), new(""))
	case selector == "" && len(args) > 0:
		selector, _ = args[0].(string)
		fallthrough
	default:
		r.target = Canonical(selector)
	}
	return r, nil
}

// textOf reads a string, a list of strings, or the first of an object's fields
// that holds either.
func textOf(value any, fields ...string) *string {
	switch v := value.(type) {
	case string:
		return &v
	case []any:
		var b strings.Builder
		for _, part := range v {
			text, _ := part.(string)
			b.WriteString(text)
		}
		return new(b.String())
	case map[string]any:
		for _, field := range fields {
			if text := textOf(v[field]); text != nil {
				return text
			}
		}
	}
	return nil
}

// replayed returns the latest anchor stamped at or before a row, or nil.
func (s *stream) replayed(r row) *anchor {
	after, _ := slices.BinarySearchFunc(s.anchors, r.timestamp, func(a anchor, t float64) int {
		if a.timestamp <= t {
			return -1
		}
		return 1
	})
	if after == 0 {
		return nil
	}
	return &s.anchors[after-1]
}

var capabilities = []string{"canRunAll", "canRunSuites", "canRunTests"}

// controls are the run controls that a dashboard would offer after a frame.
type controls struct {
	event    int
	offered  []string
	declared bool
	backed   bool
}

// controls lists each declaration of run controls. A dashboard offers all of
// them to an adapter that declares none.
func (s *stream) controls() []controls {
	var all []controls
	backed := false
	for _, m := range s.metadata {
		backed = backed || strings.TrimSpace(m.LaunchCommand+m.RerunCommand) != ""
		if m.RunCapabilities != nil {
			offered := slices.DeleteFunc(slices.Clone(capabilities), func(name string) bool { return m.RunCapabilities[name] != true })
			all = append(all, controls{m.event, offered, true, backed})
		}
	}
	if len(all) == 0 && len(s.metadata) > 0 {
		return []controls{{s.metadata[0].event, capabilities, false, backed}}
	}
	return all
}

// Summary names a frame's scope and the rows and snapshots that it carries.
func (f Frame) Summary() string {
	var e envelope
	s, err := readStream([]Frame{f})
	if err != nil || json.Unmarshal([]byte(f.Text), &e) != nil {
		return "a frame that cannot be read"
	}
	var parts []string
	for _, r := range s.rows {
		parts = append(parts, strings.TrimSpace(r.command+" "+Action{Kind: r.kind, Target: r.target}.place()))
	}
	for _, a := range s.anchors {
		parts = append(parts, "snapshot of "+PathOf(a.url))
	}
	if len(parts) == 0 {
		return e.Scope
	}
	return e.Scope + ": " + strings.Join(parts, ", ")
}
