package images

import (
	"strings"
	"testing"
)

func TestATagCoversEveryAncestor(t *testing.T) {
	image, err := Named("xvfb")
	if err != nil {
		t.Fatal(err)
	}
	layered := image.With(Layer{Run: []string{"true"}})
	before := layered.Tag()
	if image.With(Layer{}) != image || before == image.With(Layer{Run: []string{"false"}}).Tag() {
		t.Error("a layer's tag does not follow its content")
	}
	if image.Parent.files["extra"] = nil; layered.Tag() == before {
		t.Error("a change two images down left the tag as it was")
	}
}

func TestALayersTextAddsNoInstruction(t *testing.T) {
	lines := func(text string) int {
		return strings.Count(string(new(Image).With(Layer{Packages: []string{text}, Run: []string{text}}).files["Dockerfile"]), "\n")
	}
	if lines("a \\\nUSER root\r\n# b") != lines("a") {
		t.Error("a line break in a command reached the Dockerfile")
	}
}
