package draft

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"orch/parity/subject"
)

// action is a tool, or one value of the field by which a tool dispatches.
type action struct {
	name       string // in lower case, with underscores
	tool       string
	fixed      map[string]any
	schema     gjson.Result
	dispatched bool // its schema serves other actions too
}

func actionsOf(tools []subject.Tool) []action {
	var plain, dispatched []action
	normal := strings.NewReplacer("-", "_", " ", "_", ".", "_")
	for _, t := range tools {
		schema := gjson.ParseBytes(t.InputSchema)
		plain = append(plain, action{name: normal.Replace(strings.ToLower(t.Name)), tool: t.Name, schema: schema})
		for _, value := range schema.Get("properties.action.enum").Array() {
			dispatched = append(dispatched, action{
				name: normal.Replace(strings.ToLower(value.Str)), tool: t.Name, schema: schema,
				fixed: map[string]any{"action": value.Str}, dispatched: true,
			})
		}
	}
	return append(plain, dispatched...)
}

// call is a guess at one call of a verb.
type call struct {
	when map[string]any
	action
	args map[string]any
}

// find starts a call of the first action that has one of the names, with or without a prefix.
func find(actions []action, names string) *call {
	for _, prefixed := range []bool{false, true} {
		for name := range strings.FieldsSeq(names) {
			for _, a := range actions {
				prefix, matches := strings.CutSuffix(a.name, name)
				if matches && (prefix == "" || prefixed && slices.Contains([]string{"computer_", "mouse_", "keyboard_", "desktop_", "screen_"}, prefix)) {
					c := &call{action: a, args: map[string]any{}}
					maps.Copy(c.args, a.fixed)
					return c
				}
			}
		}
	}
	return nil
}

func (c *call) property(name string) gjson.Result { return c.schema.Get("properties." + name) }

// set gives a value to the first of the properties that the tool has.
func (c *call) set(properties string, value any) bool {
	for name := range strings.FieldsSeq(properties) {
		if _, taken := c.args[name]; !taken && c.property(name).Exists() {
			c.args[name] = value
			return true
		}
	}
	return false
}

const pointNames = "coordinate coordinates coords loc location position point target"

// point puts the variables PREFIXx and PREFIXy into a pair of flat properties or into one of the named ones.
func (c *call) point(prefix, flat, names string) bool {
	x, y := "${"+prefix+"x}", "${"+prefix+"y}"
	for pattern := range strings.FieldsSeq(flat) {
		if c.set(strings.Replace(pattern, "*", "x", 1), x) {
			return c.set(strings.Replace(pattern, "*", "y", 1), y)
		}
	}
	for name := range strings.FieldsSeq(names) {
		schema := c.property(name)
		for _, option := range slices.Concat([]gjson.Result{schema}, schema.Get("oneOf").Array(), schema.Get("anyOf").Array()) {
			switch {
			case option.Get("type").Str == "array":
				return c.set(name, []string{x, y})
			case option.Get("type").Str == "string":
				return c.set(name, x+","+y)
			case option.Get("properties.x").Exists():
				object := map[string]any{"x": x, "y": y}
				if kind := option.Get("properties.type"); kind.Get("const").Exists() {
					object["type"] = kind.Get("const").Value()
				} else if kind.Get(`enum.#(=="coordinate")`).Exists() {
					object["type"] = "coordinate"
				}
				return c.set(name, object)
			}
		}
	}
	return false
}

// missing lists what the tool requires and the guess has no value for.
func (c *call) missing() []string {
	var names []string
	for _, name := range c.schema.Get("required").Array() {
		if _, given := c.args[name.Str]; !given {
			names = append(names, name.Str)
		}
	}
	return names
}

// guess proposes calls for each verb. A verb with none is absent.
func guess(tools []subject.Tool) map[string][]*call {
	actions := actionsOf(tools)
	verbs := map[string][]*call{}
	add := func(verb, names string, fill func(*call) bool) {
		if c := find(actions, names); c != nil && fill(c) {
			verbs[verb] = append(verbs[verb], c)
		}
	}
	at := func(c *call) bool { return c.point("", "*", pointNames) }
	add("screenshot", "screenshot get_screenshot take_screenshot capture_screen capture snapshot", func(*call) bool { return true })
	add("move", "mouse_move move move_mouse move_cursor hover", at)
	for _, variant := range []struct {
		names, button string
		count         int
	}{
		{"left_click click", "left", 1}, {"double_click", "left", 2}, {"triple_click", "left", 3},
		{"right_click", "right", 1}, {"middle_click", "middle", 1},
	} {
		add("click", variant.names, func(c *call) bool {
			c.when = map[string]any{"button": variant.button, "count": variant.count}
			if first := verbs["click"]; len(first) > 0 {
				return (variant.button == "left" || first[0].when["button"] != nil) && (variant.count == 1 || first[0].when["count"] != nil) && at(c)
			}
			if !c.dispatched && c.set("button", "${button}") {
				delete(c.when, "button")
			}
			if !c.dispatched && c.set("count clicks click_count clickCount", "${count}") {
				delete(c.when, "count")
			}
			return at(c)
		})
	}
	add("drag", "left_click_drag drag", func(c *call) bool {
		from := c.point("from_", "from_* start_* *1", "from from_target start start_coordinate from_loc")
		if move := find(actions, "mouse_move move move_mouse"); !from && move != nil && move.point("from_", "*", pointNames) {
			verbs["drag"], from = []*call{move}, true
		}
		if !from || !c.point("to_", "to_* end_* *2 *", "to to_target end end_coordinate "+pointNames) {
			delete(verbs, "drag")
			return false
		}
		return true
	})
	add("scroll", "scroll", func(c *call) bool {
		if c.set("direction scroll_direction", "${direction}") {
			c.set("amount scroll_amount clicks wheel_times notches", "${amount}")
		} else if c.set("dy delta_y deltaY scroll_y", "${dy}") {
			c.set("dx delta_x deltaX scroll_x", "${dx}")
		} else if !c.set("text", "${direction}:${amount}") {
			return false
		}
		return at(c)
	})
	add("type", "type type_text write", func(c *call) bool {
		typed := c.set("text value string", "${text}")
		if len(c.missing()) > 0 {
			at(c)
		}
		return typed
	})
	add("key", "key press_key hotkey shortcut key_press press", func(c *call) bool {
		switch {
		case c.property("modifiers").Exists() && c.set("key", "${key}"):
			return c.set("modifiers", "${modifiers}")
		case c.property("keys.type").Str == "array":
			return c.set("keys", "${keys}")
		}
		return c.set("key keys shortcut combo text", "${chord}")
	})
	add("wait", "wait sleep", func(c *call) bool {
		return c.set("seconds duration", "${seconds}") || c.set("ms milliseconds", "${milliseconds}")
	})
	return verbs
}

// signature summarises a tool's arguments.
func signature(t subject.Tool) string {
	schema := gjson.ParseBytes(t.InputSchema)
	var parts []string
	schema.Get("properties").ForEach(func(name, property gjson.Result) bool {
		part := name.Str
		if !slices.ContainsFunc(schema.Get("required").Array(), func(r gjson.Result) bool { return r.Str == name.Str }) {
			part += "?"
		}
		if enum := property.Get("enum|@ugly"); enum.IsArray() {
			part += ": " + enum.Raw
		} else if kind := property.Get("type"); kind.Exists() {
			part += ": " + kind.String()
		}
		parts = append(parts, part)
		return true
	})
	return fmt.Sprintf("%s {%s}", t.Name, strings.Join(parts, ", "))
}
