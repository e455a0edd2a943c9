// Package fake is a W3C WebDriver endpoint with BiDi and no browser behind it.
// It models a three-page site and the page-side collector, and records what it
// was made to do as ground truth. It runs no script: it knows each by its text.
package fake

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"orch/conformance/webdriver"
)

// LoadDelay is how long a navigation takes before its document is born, and again after.
const LoadDelay = 15 * time.Millisecond

// MaxActions is how many actions a browser takes before it refuses more.
const MaxActions = 1000

// pages lists each page's elements, with the path that a click on one loads.
var pages = map[string]map[string]string{
	webdriver.LoginPath:  {webdriver.Username: "", webdriver.Password: "", webdriver.Submit: webdriver.SecurePath},
	webdriver.SecurePath: {webdriver.Flash: "", webdriver.Logout: webdriver.LoginPath},
}

// A Browser serves one run. It is an http.Handler, safe for overlapping requests.
type Browser struct {
	mode   webdriver.Mode
	origin string
	routes http.Handler
	quit   chan struct{} // closed when the session is deleted

	acting sync.Mutex // held for the length of an action, so that steps have one order

	mu        sync.Mutex
	truth     webdriver.Truth
	preloaded bool
	collector *collector // of the current document; nil if it has none
	// retryable says that the last action is a navigation that failed over
	// BiDi, which WebdriverIO repeats over HTTP.
	retryable bool
}

// New returns a browser that will be served at origin, such as http://127.0.0.1:4444.
func New(mode webdriver.Mode, origin string) *Browser {
	b := &Browser{mode: mode, origin: origin, quit: make(chan struct{})}
	b.routes = b.newRoutes()
	return b
}

// Truth returns what the browser has done so far.
func (b *Browser) Truth() webdriver.Truth {
	b.acting.Lock()
	defer b.acting.Unlock()
	b.mu.Lock()
	defer b.mu.Unlock()
	return webdriver.Truth{Actions: slices.Clone(b.truth.Actions), Documents: slices.Clone(b.truth.Documents)}
}

// A failure is a WebDriver error.
type failure struct {
	status     int
	Code       string `json:"error"`
	Message    string `json:"message"`
	Stacktrace string `json:"stacktrace"`
}

func fail(status int, code, format string, args ...any) *failure {
	return &failure{status, code, fmt.Sprintf(format, args...), "#0 0x0000 <fake browser>"}
}

func now() int64 { return time.Now().UnixMilli() }

// current returns the number and the URL of the current document.
func (b *Browser) current() (int, string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	n := len(b.truth.Documents)
	if n == 0 {
		return 0, "about:blank"
	}
	return n, b.truth.Documents[n-1].URL
}

// act performs an action and records it.
func (b *Browser) act(a webdriver.Action, overBiDi bool, perform func() *failure) *failure {
	b.acting.Lock()
	defer b.acting.Unlock()
	if len(b.truth.Actions) >= MaxActions {
		return fail(http.StatusInternalServerError, "unknown error", "the fake browser takes at most %d actions", MaxActions)
	}
	a.Began = now()
	f := perform()
	if f != nil {
		a.Error = f.Message
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if last := len(b.truth.Actions) - 1; b.retryable && !overBiDi && b.truth.Actions[last].Target == a.Target {
		a.Began, b.truth.Actions = b.truth.Actions[last].Began, b.truth.Actions[:last]
	}
	b.retryable = overBiDi && f != nil
	a.Document, a.Completed = len(b.truth.Documents), now()
	b.truth.Actions = append(b.truth.Actions, a)
	return f
}

func (b *Browser) navigate(address string, overBiDi bool) *failure {
	return b.act(webdriver.Action{Kind: webdriver.Navigate, Target: address}, overBiDi, func() *failure { return b.load(address) })
}

func (b *Browser) load(address string) *failure {
	time.Sleep(LoadDelay)
	path := webdriver.PathOf(address)
	if pages[path] == nil {
		return fail(http.StatusInternalServerError, "unknown error", "net::ERR_FAILED at %s", path)
	}
	b.mu.Lock()
	document := webdriver.Document{URL: address, Birth: now(), Step: len(b.truth.Actions) + 1}
	b.truth.Documents = append(b.truth.Documents, document)
	b.collector = nil
	if b.preloaded {
		b.collector = newCollector(document)
	}
	b.mu.Unlock()
	time.Sleep(LoadDelay)
	return nil
}

// An element belongs to one document, and goes stale with it.
type element struct {
	document int
	selector string
}

var elementIDs = map[string]string{
	webdriver.Username: "username", webdriver.Password: "password", webdriver.Submit: "submit",
	webdriver.Flash: "flash", webdriver.Logout: "logout",
}

func (e element) id() string { return fmt.Sprintf("%s-%d", elementIDs[e.selector], e.document) }

func parseElement(id string) (element, *failure) {
	for selector, name := range elementIDs {
		e := element{selector: selector}
		if number, ok := strings.CutPrefix(id, name+"-"); ok {
			if _, err := fmt.Sscan(number, &e.document); err == nil {
				return e, nil
			}
		}
	}
	return element{}, fail(http.StatusNotFound, "no such element", "no element has the id %q", id)
}

// find returns the current document's elements that a CSS selector names.
func (b *Browser) find(selector string) []element {
	document, address := b.current()
	selector = webdriver.Canonical(selector)
	if _, ok := pages[webdriver.PathOf(address)][selector]; ok {
		return []element{{document, selector}}
	}
	return nil
}

func (b *Browser) checkFresh(e element) *failure {
	if document, _ := b.current(); document != e.document {
		return fail(http.StatusNotFound, "stale element reference", "%s belongs to an earlier document", e.selector)
	}
	return nil
}

func (b *Browser) click(e element) *failure {
	return b.act(webdriver.Action{Kind: webdriver.Click, Target: e.selector}, false, func() *failure {
		if f := b.checkFresh(e); f != nil {
			return f
		}
		_, address := b.current()
		if next := pages[webdriver.PathOf(address)][e.selector]; next != "" {
			return b.load(b.origin + next)
		}
		return nil
	})
}

func (b *Browser) fill(e element, text string) *failure {
	return b.act(webdriver.Action{Kind: webdriver.Fill, Target: e.selector, Text: text}, false, func() *failure {
		if f := b.checkFresh(e); f != nil {
			return f
		}
		b.mu.Lock()
		defer b.mu.Unlock()
		b.collector.observe(object{
			"type": "attributes", "timestamp": now(), "target": e.id(), "attributeName": "value", "attributeValue": text,
			"addedNodes": []any{}, "removedNodes": []any{},
		})
		return nil
	})
}
