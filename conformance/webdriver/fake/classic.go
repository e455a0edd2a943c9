package fake

import (
	"bytes"
	"encoding/json"
	"errors"
	"image"
	"image/png"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"orch/conformance/webdriver"
)

const (
	sessionID  = "fake-session"
	contextID  = "fake-context"
	elementKey = "element-6066-11e4-a52e-4f735466cecf"

	width, height = 1280, 720
	maxRequest    = 16 << 20
)

// params has the fields of every command that the fake reads.
type params struct {
	URL          string
	Value        any
	Text         string
	Script       string
	Args         []any
	Capabilities struct {
		AlwaysMatch asked
		FirstMatch  []asked
	}
}

type asked struct{ WebSocketURL any }

func (a asked) biDi() bool { return a.WebSocketURL == true }

type command func(r *http.Request, p params) (any, *failure)

func (b *Browser) ServeHTTP(w http.ResponseWriter, r *http.Request) { b.routes.ServeHTTP(w, r) }

func (c command) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var p params
	var value any
	var f *failure
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequest)).Decode(&p); err != nil && !errors.Is(err, io.EOF) {
		f = fail(http.StatusBadRequest, "invalid argument", "%v", err)
	} else {
		value, f = c(r, p)
	}
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	if f != nil {
		w.WriteHeader(f.status)
		value = f
	}
	_ = json.NewEncoder(w).Encode(object{"value": value}) // the client may have gone
}

func always(value any) command {
	return func(*http.Request, params) (any, *failure) { return value, nil }
}

// onElement is a command on the element that the path names.
func onElement(do func(element, params) (any, *failure)) command {
	return func(r *http.Request, p params) (any, *failure) {
		e, f := parseElement(r.PathValue("element"))
		if f != nil {
			return nil, f
		}
		return do(e, p)
	}
}

var blankPNG = sync.OnceValue(func() []byte {
	var out bytes.Buffer
	_ = png.Encode(&out, image.NewGray(image.Rect(0, 0, 16, 9))) // a buffer takes any write
	return out.Bytes()
})

func (b *Browser) newRoutes() http.Handler {
	mux := http.NewServeMux()
	endSession := sync.OnceFunc(func() { close(b.quit) })
	for route, c := range map[string]command{
		"DELETE ":             func(*http.Request, params) (any, *failure) { endSession(); return nil, nil },
		"POST /url":           func(_ *http.Request, p params) (any, *failure) { return nil, b.navigate(p.URL, false) },
		"GET /url":            func(*http.Request, params) (any, *failure) { _, address := b.current(); return address, nil },
		"POST /element":       b.findOne,
		"POST /elements":      func(_ *http.Request, p params) (any, *failure) { return b.references(p), nil },
		"POST /execute/sync":  func(_ *http.Request, p params) (any, *failure) { return b.evaluate(p.Script, p.Args), nil },
		"GET /screenshot":     always(blankPNG()),
		"GET /title":          always("Fake page"),
		"GET /window":         always(contextID),
		"GET /window/handles": always([]string{contextID}),
		"GET /window/rect":    always(object{"x": 0, "y": 0, "width": width, "height": height}),

		"POST /element/{element}/click": onElement(func(e element, _ params) (any, *failure) { return nil, b.click(e) }),
		"POST /element/{element}/value": onElement(func(e element, p params) (any, *failure) { return nil, b.fill(e, p.Text) }),
		"POST /element/{element}/clear": onElement(func(e element, _ params) (any, *failure) { return nil, b.checkFresh(e) }),
		"GET /element/{element}/name":   onElement(func(element, params) (any, *failure) { return "input", nil }),
		"GET /element/{element}/text":   onElement(func(e element, _ params) (any, *failure) { return "", b.checkFresh(e) }),
	} {
		mux.Handle(strings.Replace(route, " ", " /session/{session}", 1), c)
	}
	mux.Handle("POST /session", command(b.newSession))
	mux.Handle("GET /status", always(object{"ready": true, "message": "ready"}))
	mux.Handle("/", always(nil))
	if b.mode == webdriver.BiDi {
		mux.HandleFunc("GET /session/{session}", b.serveBiDi)
	}
	return mux
}

func (b *Browser) newSession(_ *http.Request, p params) (any, *failure) {
	granted := object{"browserName": "chrome", "browserVersion": "140.0.0.0", "platformName": "linux"}
	if b.mode == webdriver.BiDi && (p.Capabilities.AlwaysMatch.biDi() || slices.ContainsFunc(p.Capabilities.FirstMatch, asked.biDi)) {
		granted["webSocketUrl"] = "ws" + strings.TrimPrefix(b.origin, "http") + "/session/" + sessionID
	}
	return object{"sessionId": sessionID, "capabilities": granted}, nil
}

func (b *Browser) references(p params) []object {
	selector, _ := p.Value.(string)
	found := []object{}
	for _, e := range b.find(selector) {
		found = append(found, object{elementKey: e.id()})
	}
	return found
}

func (b *Browser) findOne(_ *http.Request, p params) (any, *failure) {
	if found := b.references(p); len(found) > 0 {
		return found[0], nil
	}
	return nil, fail(http.StatusNotFound, "no such element", "nothing on the page matches %v", p.Value)
}
