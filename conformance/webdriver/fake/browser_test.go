package fake

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"orch/conformance/webdriver"
)

const (
	session = "/session/" + sessionID
	drain   = "return window.wdioTraceCollector.getTraceData()"
)

type client struct {
	*testing.T
	*Browser
}

func start(t *testing.T, mode webdriver.Mode) client {
	server := httptest.NewUnstartedServer(nil)
	b := New(mode, "http://"+server.Listener.Addr().String())
	server.Config.Handler = b
	server.Start()
	t.Cleanup(server.Close)
	return client{t, b}
}

// post returns the reply's value as JSON, after checking its status.
func (c client) post(status int, path string, body object) string {
	c.Helper()
	text, _ := json.Marshal(body)
	reply, err := http.Post(c.origin+path, "application/json", bytes.NewReader(text))
	if err != nil {
		c.Fatal(err)
	}
	defer reply.Body.Close()
	var got struct{ Value json.RawMessage }
	if err := json.NewDecoder(reply.Body).Decode(&got); err != nil || reply.StatusCode != status {
		c.Fatalf("%s: status %d, %s, %v", path, reply.StatusCode, got.Value, err)
	}
	return string(got.Value)
}

func (c client) visit(path string) { c.post(200, session+"/url", object{"url": c.origin + path}) }

func (c client) run(script string, args ...any) string {
	return c.post(200, session+"/execute/sync", object{"script": script, "args": args})
}

// biDi opens the socket and returns a function that gives each command's reply.
func (c client) biDi() func(method string, params object) object {
	conn, _, err := websocket.Dial(c.Context(), c.origin+session, nil)
	if err != nil {
		c.Fatal(err)
	}
	c.Cleanup(func() { _ = conn.CloseNow() })
	return func(method string, params object) object {
		err := wsjson.Write(c.Context(), conn, object{"id": 1, "method": method, "params": params})
		for err == nil {
			var reply object
			if err = wsjson.Read(c.Context(), conn, &reply); reply["id"] != nil {
				return reply
			}
		}
		c.Fatal(err)
		return nil
	}
}

func TestBiDiIsGrantedOnlyWhenOfferedAndAsked(t *testing.T) {
	for _, mode := range webdriver.Modes {
		for _, asked := range []bool{true, false} {
			got := start(t, mode).post(200, "/session", object{"capabilities": object{"firstMatch": []object{{"webSocketUrl": asked}}}})
			if strings.Contains(got, "ws://127.0.0.1") != (asked && mode == webdriver.BiDi) {
				t.Errorf("%s, asked %v: %s", mode, asked, got)
			}
		}
	}
}

func TestOnlyTheCollectorPreloads(t *testing.T) {
	c := start(t, webdriver.BiDi)
	send := c.biDi()
	for _, step := range []struct {
		script   string
		collects bool
	}{
		{"() => { if (window.wdioTraceCollector === undefined) polyfill() }", false},
		{"async () => { let c = window.wdioTraceCollector\n= new class { getTraceData() {} } }", true},
	} {
		send("script.addPreloadScript", object{"functionDeclaration": step.script})
		c.visit(webdriver.LoginPath)
		if got := c.run(drain); strings.Contains(got, "childList") != step.collects {
			t.Errorf("after %q a drain gives %s", step.script, got)
		}
	}
	if got := c.run(drain); !strings.Contains(got, `"mutations":[]`) {
		t.Errorf("a second drain gives %s", got)
	}
}

func TestAnInjectedCollectorDiesWithItsDocument(t *testing.T) {
	c := start(t, webdriver.Classic)
	const probe = "return typeof window.wdioTraceCollector !== 'undefined'"
	c.visit(webdriver.LoginPath)
	got := []string{c.run(probe), c.run("append(arguments[0])", Collector), c.run(probe)}
	c.visit(webdriver.SecurePath)
	got = append(got, c.run(drain), c.run("return location.href"), c.run("return 1"))
	if diff := cmp.Diff([]string{"false", "true", "true", "null", `"` + c.origin + `/secure"`, "null"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestTruth(t *testing.T) {
	c := start(t, webdriver.BiDi)
	c.visit(webdriver.LoginPath)
	c.post(404, session+"/element", object{"value": webdriver.Logout})
	if got := c.post(200, session+"/element", object{"value": `[id="username"]`}); !strings.Contains(got, `"username-1"`) {
		t.Fatal(got)
	}
	c.post(200, session+"/element/username-1/value", object{"text": "tom"})
	c.post(200, session+"/element/submit-1/click", nil)
	c.post(404, session+"/element/submit-1/click", nil)
	broken := object{"url": c.origin + webdriver.BrokenPath}
	if reply := c.biDi()("browsingContext.navigate", broken); reply["error"] != "unknown error" {
		t.Errorf("got %v", reply)
	}
	c.post(500, session+"/url", broken) // the retry, which is the same action

	got := c.Truth()
	want := webdriver.Truth{
		Documents: []webdriver.Document{{URL: c.origin + "/login", Step: 1}, {URL: c.origin + "/secure", Step: 3}},
		Actions: []webdriver.Action{
			{Kind: webdriver.Navigate, Target: c.origin + "/login", Document: 1},
			{Kind: webdriver.Fill, Target: webdriver.Username, Text: "tom", Document: 1},
			{Kind: webdriver.Click, Target: webdriver.Submit, Document: 2},
			{Kind: webdriver.Click, Target: webdriver.Submit, Document: 2, Error: webdriver.Submit + " belongs to an earlier document"},
			{Kind: webdriver.Navigate, Target: c.origin + "/broken", Document: 2, Error: "net::ERR_FAILED at /broken"},
		},
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreTypes(int64(0))); diff != "" {
		t.Fatal(diff)
	}
	if a, birth := got.Actions[2], got.Documents[1].Birth; a.Began >= birth || birth >= a.Completed {
		t.Errorf("born at %d, outside %+v", birth, a)
	}
}
