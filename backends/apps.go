package backends

import (
	"context"
	"slices"
	"strings"
)

const (
	maxVisited  = 5000
	maxElements = 500
	maxStates   = 16
)

// state is one answer of get_app_state.
type state struct {
	id       string
	elements []Element
}

func (s *session) listApps(ctx context.Context, _ struct{}) (object, error) {
	lister, ok := s.backend.(AppLister)
	if !ok {
		return nil, Errorf(Unsupported, "this desktop cannot list its applications")
	}
	apps, err := lister.Apps(ctx)
	return object{"apps": append([]App{}, apps...)}, err
}

type appStateArgs struct {
	AppRef AppRef `json:"app_ref"`
	Query  string `json:"query"`
}

func (s *session) appState(ctx context.Context, a appStateArgs) (object, error) {
	if a.AppRef == (AppRef{}) {
		return nil, Errorf(InvalidArguments, "app_ref needs a name or a pid; list_apps has both")
	}
	tree, ok := s.backend.(Accessibility)
	if !ok {
		return nil, Errorf(Unsupported, "this desktop has no accessibility tree; aim by coordinate")
	}
	elements, truncated, err := tree.Elements(ctx, a.AppRef, maxVisited)
	if err != nil {
		return nil, err
	}
	query := strings.ToLower(a.Query)
	elements = slices.DeleteFunc(elements, func(e Element) bool {
		return !strings.Contains(strings.ToLower(e.Label), query) && !strings.Contains(strings.ToLower(e.Role), query)
	})
	if len(elements) > maxElements {
		elements, truncated = elements[:maxElements], true
	}
	listed := make([]object, len(elements))
	for i, e := range elements {
		listed[i] = object{"index": i, "role": e.Role, "label": e.Label}
	}
	id := newID("state")
	s.states = append(s.states[max(0, len(s.states)-maxStates+1):], state{id, elements})
	return object{"state_id": id, "truncated": truncated, "elements": listed}, nil
}

func (s *session) element(t target) (Control, error) {
	i := slices.IndexFunc(s.states, func(st state) bool { return st.id == t.StateID })
	if i < 0 {
		return nil, Errorf(UnknownState, "%.40q is not one of this server's last %d states; call get_app_state again", t.StateID, maxStates)
	}
	elements := s.states[i].elements
	if t.Index == nil || *t.Index < 0 || *t.Index >= len(elements) {
		return nil, Errorf(InvalidArguments, "index must name one of the %d elements of %s", len(elements), t.StateID)
	}
	return elements[*t.Index].Control, nil
}

func (s *session) requestAccess(ctx context.Context, _ struct{}) (object, error) {
	if p, ok := s.backend.(Permissions); ok {
		if err := p.RequestAccess(ctx); err != nil {
			return nil, err
		}
	}
	return object{"granted": true}, nil
}

// GroupApps counts windows by application. Each entry of windows stands for one.
func GroupApps(windows []App) []App {
	var apps []App
	places := map[App]int{}
	for _, w := range windows {
		key := App{PID: w.PID}
		if w.PID == 0 {
			key.Name = w.Name
		}
		if _, seen := places[key]; !seen {
			places[key] = len(apps)
			apps = append(apps, App{Name: w.Name, PID: w.PID})
		}
		apps[places[key]].WindowCount++
	}
	return apps
}
