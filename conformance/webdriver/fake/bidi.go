package fake

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

type bidiCommand struct {
	ID     json.Number
	Method string
	Params struct {
		URL                 string
		FunctionDeclaration string
		Expression          string
		Arguments           []any
		Locator             struct{ Value any }
	}
}

func (b *Browser) serveBiDi(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return // Accept has answered
	}
	defer conn.CloseNow() //nolint:errcheck // the peer may have closed it first
	conn.SetReadLimit(maxRequest)
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	go func() {
		select {
		case <-b.quit:
			_ = conn.Close(websocket.StatusNormalClosure, "the session has ended")
		case <-ctx.Done():
		}
	}()
	for {
		var c bidiCommand
		if wsjson.Read(ctx, conn, &c) != nil {
			return
		}
		// A failed write shows as a failed read on the next turn.
		result, f := b.answer(c, func(method string, params object) {
			_ = wsjson.Write(ctx, conn, object{"type": "event", "method": method, "params": params})
		})
		reply := object{"type": "success", "id": c.ID, "result": result}
		if f != nil {
			reply = object{"type": "error", "id": c.ID, "error": f.Code, "message": f.Message, "stacktrace": f.Stacktrace}
		}
		_ = wsjson.Write(ctx, conn, reply)
	}
}

func (b *Browser) answer(c bidiCommand, emit func(method string, params object)) (object, *failure) {
	p := c.Params
	switch c.Method {
	case "session.subscribe":
		return object{"subscription": "subscription-" + c.ID.String()}, nil
	case "script.addPreloadScript":
		b.preload(p.FunctionDeclaration)
		return object{"script": "script-" + c.ID.String()}, nil
	case "script.callFunction", "script.evaluate":
		return object{"type": "success", "realm": "fake-realm", "result": remote(b.evaluate(p.FunctionDeclaration+p.Expression, p.Arguments))}, nil
	case "browsingContext.getTree":
		_, address := b.current()
		return object{"contexts": []any{object{"context": contextID, "url": address, "children": []any{}, "parent": nil, "userContext": "default"}}}, nil
	case "browsingContext.navigate":
		navigation := "navigation-" + c.ID.String()
		emit("browsingContext.navigationStarted", object{"context": contextID, "url": p.URL, "timestamp": now(), "navigation": navigation})
		return object{"navigation": navigation, "url": p.URL}, b.navigate(p.URL, true)
	case "browsingContext.locateNodes":
		nodes := []any{}
		for _, e := range b.find(fmt.Sprint(p.Locator.Value)) {
			nodes = append(nodes, object{"type": "node", "sharedId": e.id(), "value": object{"nodeType": 1}})
		}
		return object{"nodes": nodes}, nil
	}
	return object{}, nil
}

// remote encodes a script's result as a BiDi remote value.
func remote(value any) object {
	switch v := value.(type) {
	case nil:
		return object{"type": "null"}
	case bool:
		return object{"type": "boolean", "value": v}
	case string:
		return object{"type": "string", "value": v}
	case []any:
		items := []any{}
		for _, item := range v {
			items = append(items, remote(item))
		}
		return object{"type": "array", "value": items}
	case object:
		pairs := []any{}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			pairs = append(pairs, []any{key, remote(v[key])})
		}
		return object{"type": "object", "value": pairs}
	}
	return object{"type": "number", "value": value}
}
