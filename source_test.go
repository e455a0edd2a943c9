package orch_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"strings"
	"testing"

	"orch"
)

func TestTheSourceHasAllThatAnyRunnerNeeds(t *testing.T) {
	const files = `{{$p := .ImportPath}}{{range .GoFiles}}{{$p}}/{{.}} {{end}}{{range .SFiles}}{{$p}}/{{.}} {{end}}{{range .EmbedFiles}}{{$p}}/{{.}} {{end}}`
	for _, goos := range []string{"linux", "darwin", "windows"} {
		list := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", files, "./cmd/orch-runner")
		list.Env = append(os.Environ(), "GOOS="+goos, "CGO_ENABLED=0")
		out, err := list.Output()
		if err != nil || !strings.Contains(string(out), "orch/runner/") {
			t.Fatalf("go list for %s: %v", goos, err)
		}
		for file := range strings.FieldsSeq(string(out)) {
			if name, own := strings.CutPrefix(file, "orch/"); own {
				if _, err := fs.Stat(orch.Source, name); err != nil || strings.Contains(path.Dir(name), "testdata") {
					t.Errorf("%s: source.go does not carry %s", goos, name)
				}
			}
		}
	}
}
