package fake

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"orch/conformance/webdriver"
)

// Collector stands in for the page-side collector's source, for adapters that
// fetch it from their backend. The fake knows it, like the real one, by its assignment.
const Collector = "window.wdioTraceCollector = {};\n"

type object = map[string]any

// A collector buffers one document's mutations until they are drained.
type collector struct {
	mutations []any
}

// newCollector takes the document's snapshot, as a real one does when it starts.
func newCollector(d webdriver.Document) *collector {
	return &collector{[]any{object{
		"type": "childList", "url": d.URL, "timestamp": d.Birth,
		"addedNodes": []any{object{"type": "html", "props": object{}}}, "removedNodes": []any{},
	}}}
}

func (c *collector) observe(mutation object) {
	if c != nil {
		c.mutations = append(c.mutations, mutation)
	}
}

var assignsCollector = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`wdioTraceCollector\s*=([^=]|$)`) })

// holdsCollector reports whether a script or an argument is the collector's source.
func holdsCollector(value any) bool {
	switch v := value.(type) {
	case string:
		return assignsCollector().MatchString(v)
	case []any:
		return slices.ContainsFunc(v, holdsCollector)
	case object:
		for _, field := range v {
			if holdsCollector(field) {
				return true
			}
		}
	}
	return false
}

func (b *Browser) preload(script string) {
	if holdsCollector(script) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.preloaded = true
	}
}

// evaluate answers a script by its text. The order of the cases matters, because
// the collector's source holds the words of the later ones.
func (b *Browser) evaluate(script string, args []any) any {
	injects := holdsCollector(script) || holdsCollector(args)
	b.mu.Lock()
	defer b.mu.Unlock()
	document := webdriver.Document{URL: "about:blank"}
	if n := len(b.truth.Documents); n > 0 {
		document = b.truth.Documents[n-1]
	}
	switch {
	case injects:
		b.collector = &collector{}
		if document.Birth != 0 {
			b.collector = newCollector(document)
		}
		return true
	case strings.Contains(script, "getTraceData"):
		if b.collector == nil {
			return nil
		}
		mutations := append([]any{}, b.collector.mutations...)
		b.collector.mutations = nil
		return object{
			"mutations": mutations, "errors": []any{}, "consoleLogs": []any{}, "networkRequests": []any{}, "traceLogs": []any{},
			"metadata": object{"url": document.URL, "viewport": object{"width": width, "height": height}},
		}
	case strings.Contains(script, "wdioTraceCollector"):
		return b.collector != nil
	case strings.Contains(script, "location.href"), strings.Contains(script, "document.URL"):
		return document.URL
	}
	return nil
}
