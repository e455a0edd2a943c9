package draft_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"orch/parity/draft"
	"orch/parity/profile"
	"orch/parity/subject"
)

func tool(name, properties string) subject.Tool {
	return subject.Tool{Name: name, Description: "\x1b[2J\u2028command: [evil]", InputSchema: json.RawMessage(`{"properties":{` + properties + `}}`)}
}

func TestDraftsLoadAndSpellEachDialect(t *testing.T) {
	for name, c := range map[string]struct {
		tools []subject.Tool
		want  map[string]string
	}{
		"one tool": {
			[]subject.Tool{tool("computer", `"action":{"enum":["get_screenshot","left_click","mouse_move","left_click_drag","key"]},"coordinate":{"type":"array"},"text":{}`)},
			map[string]string{
				"screenshot": `computer{"action":"get_screenshot"}`,
				"click":      `computer{"action":"left_click","coordinate":["${x}","${y}"]}`,
				"move":       `computer{"action":"mouse_move","coordinate":["${x}","${y}"]}`,
				"drag":       `computer{"action":"mouse_move","coordinate":["${from_x}","${from_y}"]} computer{"action":"left_click_drag","coordinate":["${to_x}","${to_y}"]}`,
				"key":        `computer{"action":"key","text":"${chord}"}`,
			},
		},
		"flat": {
			[]subject.Tool{tool("click", `"x":{},"y":{},"button":{},"count":{}`), tool("right_click", `"x":{},"y":{}`),
				tool("press_key", `"key":{},"modifiers":{}`), tool("drag", `"from_x":{},"from_y":{},"to_x":{},"to_y":{}`)},
			map[string]string{
				"click": `click{"button":"${button}","count":"${count}","x":"${x}","y":"${y}"}`,
				"key":   `press_key{"key":"${key}","modifiers":"${modifiers}"}`,
				"drag":  `drag{"from_x":"${from_x}","from_y":"${from_y}","to_x":"${to_x}","to_y":"${to_y}"}`,
			},
		},
		"strings": {
			[]subject.Tool{tool("Click", `"coords":{"type":"string"}`), tool("odd\n: name", ``)},
			map[string]string{"click": `Click{"coords":"${x},${y}"}`},
		},
	} {
		command := []string{"run: it", "#a\nb"}
		text, _ := draft.Profile("true", draft.Launch{Command: command}, c.tools)
		path := filepath.Join(t.TempDir(), "p.yaml")
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		p, err := profile.Load(path)
		if err != nil {
			t.Fatalf("%s: %v\n%s", name, err, text)
		}
		got := map[string]string{}
		for verb, calls := range p.Verbs {
			for _, call := range calls {
				got[verb] = strings.TrimSpace(got[verb] + " " + call.Tool + string(call.Args.RawMessage))
			}
		}
		if diff := cmp.Diff(c.want, got) + cmp.Diff(command, p.Command); diff != "" {
			t.Errorf("%s\n%s", name, diff)
		}
	}
}
