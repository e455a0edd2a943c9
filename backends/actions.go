package backends

import (
	"context"
	"errors"
	"math"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const (
	maxText    = 100_000 // characters
	maxNotches = 1000
	maxWait    = 600 // seconds

	// dragStart is past every toolkit's drag threshold, in points.
	dragStart = 16
	// dragPause stands in for a Settler.
	dragPause = 60 * time.Millisecond
)

type target struct {
	Type     string   `json:"type"`
	X        *float64 `json:"x"`
	Y        *float64 `json:"y"`
	RasterID string   `json:"raster_id"`
	StateID  string   `json:"state_id"`
	Index    *int     `json:"index"`
}

// locate turns a target into the point to aim at.
func (s *session) locate(ctx context.Context, t target) (Point, error) {
	switch {
	case t.Type == "coordinate" && t.X != nil && t.Y != nil:
		r, err := s.latest(t.RasterID)
		if err != nil {
			return Point{}, err
		}
		return r.point(*t.X, *t.Y)
	case t.Type == "element":
		control, err := s.element(t)
		if err != nil {
			return Point{}, err
		}
		b, err := control.Bounds(ctx)
		if err == nil && (b.W <= 0 || b.H <= 0) {
			err = Errorf(Unsupported, "the element is not on screen; scroll to it first")
		}
		return Point{b.X + b.W/2, b.Y + b.H/2}, err
	}
	return Point{}, Errorf(InvalidArguments, `a target is {"type": "coordinate", "x", "y"} or {"type": "element", "state_id", "index"}`)
}

// act runs steps until one fails or ctx ends, and reports what they disturbed.
func (s *session) act(ctx context.Context, steps ...func() error) (object, error) {
	before := s.backend.Observe(ctx)
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	for _, step := range steps {
		err := ctx.Err()
		if err == nil {
			err = step()
		}
		if _, refused := errors.AsType[*Error](err); refused && ctx.Err() == nil {
			return nil, err
		}
		if err != nil {
			if ctx.Err() != nil {
				err = context.Cause(ctx)
			}
			return nil, partial(err)
		}
	}
	after := s.backend.Observe(context.WithoutCancel(ctx))
	result := object{}
	if before.Pointer != nil && after.Pointer != nil {
		result["pointer_moved"] = *before.Pointer != *after.Pointer
	}
	if before.Foreground != nil && after.Foreground != nil {
		result["foreground_taken"] = before.Foreground.ID != after.Foreground.ID
		result["foreground_before"], result["foreground_after"] = before.Foreground, after.Foreground
	}
	return result, nil
}

// actAt is act with the pointer moved to t first.
func (s *session) actAt(ctx context.Context, t target, steps ...func() error) (object, error) {
	p, err := s.locate(ctx, t)
	if err != nil {
		return nil, err
	}
	move := func() error { return s.backend.Move(ctx, p) }
	return s.act(ctx, append([]func() error{move}, steps...)...)
}

type clickArgs struct {
	Target   target `json:"target"`
	Strategy string `json:"strategy"`
}

func (s *session) click(ctx context.Context, a clickArgs, b Button, count int) (object, error) {
	pressable := a.Target.Type == "element" && b == Left && count == 1
	switch a.Strategy {
	case "a11y":
		if !pressable {
			return nil, Errorf(Unsupported, "only a left_click on an element has an accessibility press; use strategy event")
		}
		return s.press(ctx, a.Target)
	case "", "auto":
		if pressable {
			if result, err := s.press(ctx, a.Target); !hasCode(err, Unsupported) {
				return result, err
			}
		}
	case "event":
	default:
		return nil, Errorf(InvalidArguments, "strategy must be auto, event or a11y")
	}
	if b == Left && s.held {
		return nil, Errorf(InvalidArguments, "the left button is down; call left_mouse_up first")
	}
	return s.actAt(ctx, a.Target, func() error { return s.backend.Click(ctx, b, count) })
}

func (s *session) press(ctx context.Context, t target) (object, error) {
	control, err := s.element(t)
	if err != nil {
		return nil, err
	}
	return s.act(ctx, func() error { return control.Press(ctx) })
}

type moveArgs struct {
	Target target `json:"target"`
}

func (s *session) move(ctx context.Context, a moveArgs) (object, error) {
	return s.actAt(ctx, a.Target)
}

func (s *session) mouseDown(ctx context.Context, _ struct{}) (object, error) {
	return s.act(ctx, func() error { return s.hold(ctx) })
}

func (s *session) mouseUp(ctx context.Context, _ struct{}) (object, error) {
	return s.act(ctx, s.release)
}

type dragArgs struct {
	From target `json:"from_target"`
	To   target `json:"to"`
}

func (s *session) drag(ctx context.Context, a dragArgs) (object, error) {
	from, err := s.locate(ctx, a.From)
	if err != nil {
		return nil, err
	}
	to, err := s.locate(ctx, a.To)
	if err != nil {
		return nil, err
	}
	return s.act(ctx, func() error { return s.backend.Move(ctx, from) }, func() error {
		if err := s.hold(ctx); err != nil {
			return err
		}
		err := errors.Join(s.carry(ctx, from, to), s.release())
		if err != nil {
			return partial(err)
		}
		return nil
	})
}

// carry moves the held pointer in the stages that drag and drop needs, each acted on before the
// next: one starts the drag, one enters the target, and one asks it whether it takes the drop.
func (s *session) carry(ctx context.Context, from, to Point) error {
	length := max(1, math.Hypot(to.X-from.X, to.Y-from.Y))
	start := min(dragStart/length, 0.5)
	for _, stage := range [][]float64{{start / 2, start}, {0.5, 1 - min(2/length, 0.25)}, {1}} {
		for _, part := range stage {
			if err := s.backend.Move(ctx, Point{to.X - (to.X-from.X)*(1-part), to.Y - (to.Y-from.Y)*(1-part)}); err != nil {
				return err
			}
		}
		if err := s.settle(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) settle(ctx context.Context) error {
	if settler, ok := s.backend.(Settler); ok {
		return settler.Settle(ctx)
	}
	return sleep(ctx, dragPause)
}

type scrollArgs struct {
	Target    target `json:"target"`
	Direction string `json:"direction"`
	Amount    int    `json:"amount"`
}

func (s *session) scroll(ctx context.Context, a scrollArgs) (object, error) {
	d, ok := map[string][2]int{"up": {0, -1}, "down": {0, 1}, "left": {-1, 0}, "right": {1, 0}}[a.Direction]
	if !ok || a.Amount < 1 || a.Amount > maxNotches {
		return nil, Errorf(InvalidArguments, "direction must be up, down, left or right, and amount 1 to %d notches", maxNotches)
	}
	return s.actAt(ctx, a.Target, func() error { return s.backend.Scroll(ctx, d[0]*a.Amount, d[1]*a.Amount) })
}

type textArgs struct {
	Text string `json:"text"`
}

func (s *session) typeText(ctx context.Context, a textArgs) (object, error) {
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(a.Text)
	if n := utf8.RuneCountInString(text); n < 1 || n > maxText {
		return nil, Errorf(InvalidArguments, "text has %d characters; it must have 1 to %d", n, maxText)
	}
	if i := strings.IndexFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }); i >= 0 {
		return nil, Errorf(InvalidArguments, "text has the control character %.1q; press keys with the key tool", text[i:])
	}
	return s.act(ctx, func() error { return s.backend.Type(ctx, text) })
}

func (s *session) key(ctx context.Context, a textArgs) (object, error) {
	chord, err := parseChord(a.Text)
	if err != nil {
		return nil, err
	}
	return s.act(ctx, func() error { return s.backend.Press(ctx, chord) })
}

type waitArgs struct {
	Seconds float64 `json:"seconds"`
}

func (s *session) wait(ctx context.Context, a waitArgs) (object, error) {
	if a.Seconds < 0 || a.Seconds > maxWait {
		return nil, Errorf(InvalidArguments, "seconds must be 0 to %d", maxWait)
	}
	return object{}, sleep(ctx, time.Duration(a.Seconds*float64(time.Second)))
}
