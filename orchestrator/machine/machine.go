// Package machine is the seam between the orchestrator and its providers. A provider yields a
// machine and knows nothing of tasks; everything else is done by running orch-runner on it.
package machine

import (
	"context"
	"errors"
	"io"
	"io/fs"
)

// ErrNotUp is what Connect returns for a surface that has not been brought up.
var ErrNotUp = errors.New("not up")

// Provider has and reaches the machine of one surface.
type Provider interface {
	// Up creates the machine unless it exists, and connects to it.
	Up(ctx context.Context, req Request) (Machine, error)
	// Connect reaches a machine that is up, also after a dropped link.
	Connect(ctx context.Context) (Machine, error)
	// Down removes what Up and Put made, and nothing else. It succeeds when nothing is there.
	Down(ctx context.Context) error
}

// Request is what Up needs to know.
type Request struct {
	// Temporary asks for a machine that removes itself if orch dies.
	Temporary bool
	// Progress takes lines for the user on slow work. It is never nil.
	Progress func(line string)
}

// Machine is a connection to one machine. Its methods may be called concurrently.
type Machine interface {
	Info() Info
	// Has reports whether a file exists. Paths are slash-separated and relative to Info().Root.
	Has(ctx context.Context, path string) (bool, error)
	// Put writes a file and its folders. The file appears whole or not at all.
	Put(ctx context.Context, path string, mode fs.FileMode, content *io.SectionReader) error
	// Run runs a program to its end and returns its exit status. An error means that the link or
	// the machine failed, or ctx ended, and that the outcome is unknown.
	Run(ctx context.Context, cmd Command) (int, error)
	// Close drops the connection and leaves the machine as it is.
	Close() error
}

// Info describes a machine.
type Info struct {
	OS, Arch string // as GOOS and GOARCH
	Root     string // the absolute path, in the machine's own spelling, of a private folder that is orch's
	Image    string // the image's id, where there is one
}

// Command is a program to run. No shell interprets Args. Nil streams are empty or discarded. Stdin
// is closed at its end, and Run does not wait for that once the program has exited.
type Command struct {
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Duplex is set when Stdin stays open while output is read. Otherwise a provider may send all of it first.
	Duplex bool
}

// Seated is a machine whose commands do not start on its desktop, as on macOS and Windows.
type Seated interface {
	// RunSeated is Run for a command of orch-runner (Args[0]) that needs the graphical session.
	RunSeated(ctx context.Context, cmd Command) (int, error)
}

// Console is a provider that can show a machine's screen without the runner.
type Console interface {
	// Screenshot returns a PNG.
	Screenshot(ctx context.Context) ([]byte, error)
}
