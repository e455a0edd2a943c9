package harness

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"

	"orch/conformance/webdriver"
	"orch/conformance/webdriver/fake"
)

// The limits of one run's stream. An adapter that passes one is killed.
const (
	MaxFrame  = 16 << 20 // bytes
	MaxStream = 32 << 20 // bytes
	MaxFrames = 100_000
)

// A backend stands in for the dashboard's server and keeps what it is sent.
type backend struct {
	flooded chan struct{} // closed once a limit is passed

	mu      sync.Mutex
	idle    sync.Cond // signalled when a socket ends
	sockets int
	frames  []webdriver.Frame
	size    int
	limit   string
}

func newBackend() *backend {
	b := &backend{flooded: make(chan struct{})}
	b.idle.L = &b.mu
	return b
}

func (b *backend) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /worker", b.serveWorker)
	mux.HandleFunc("GET /api/collector", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/javascript; charset=utf-8")
		_, _ = io.WriteString(w, fake.Collector)
	})
	return mux
}

func (b *backend) serveWorker(w http.ResponseWriter, r *http.Request) {
	// The socket is counted before the handshake, hence before any frame is sent.
	b.countSocket(1)
	defer b.countSocket(-1)
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return // Accept has answered
	}
	defer conn.CloseNow() //nolint:errcheck // the peer may have closed it first
	conn.SetReadLimit(MaxFrame)
	for {
		_, message, err := conn.Read(r.Context())
		tooBig := errors.Is(err, websocket.ErrMessageTooBig)
		if err != nil && !tooBig || !b.keep(message, tooBig) {
			return
		}
	}
}

func (b *backend) countSocket(delta int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.sockets += delta
	b.idle.Broadcast()
}

// keep stores a frame, unless it passes a limit.
func (b *backend) keep(message []byte, tooBig bool) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.limit != "":
		return false
	case tooBig:
		b.limit = fmt.Sprintf("it sent a frame of more than %d MiB", MaxFrame>>20)
	case b.size+len(message) > MaxStream:
		b.limit = fmt.Sprintf("it sent more than %d MiB", MaxStream>>20)
	case len(b.frames) == MaxFrames:
		b.limit = fmt.Sprintf("it sent more than %d frames", MaxFrames)
	default:
		b.size += len(message)
		b.frames = append(b.frames, webdriver.Frame{At: time.Now().UnixMilli(), Text: string(message)})
		return true
	}
	close(b.flooded)
	return false
}

// drain waits until every socket has been read to its end, and returns the
// frames and the limit that was passed, if any.
func (b *backend) drain() ([]webdriver.Frame, string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.sockets > 0 {
		b.idle.Wait()
	}
	return b.frames, b.limit
}
