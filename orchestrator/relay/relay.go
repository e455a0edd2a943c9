// Package relay runs the runner's commands in a graphical session that a remote login is outside
// of. It is orch's end of package seat, shared by the providers that reach macOS and Windows.
package relay

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"orch/fault"
	"orch/orchestrator/machine"
	"orch/process"
)

// ErrNobody means that the machine has no graphical session of the user to run in.
var ErrNobody = errors.New("nobody is logged in")

// Relay reaches the agent in one machine's graphical session.
type Relay struct {
	Machine machine.Machine
	// Start has the session start agent, a command line, and returns without waiting for it.
	Start func(ctx context.Context, agent []string) error
	// Explain says what is known about an agent that was started and does not answer.
	Explain func(ctx context.Context) string

	starting sync.Mutex
}

// Run is machine.Seated's RunSeated. It starts the agent unless one answers.
func (r *Relay) Run(ctx context.Context, cmd machine.Command) (int, error) {
	if err := r.ensure(ctx, cmd.Args[0]); err != nil {
		return 0, err
	}
	cmd.Args = append(r.verb(cmd.Args[0], "call"), cmd.Args...)
	return r.Machine.Run(ctx, cmd)
}

func (r *Relay) verb(runner, name string) []string {
	return []string{runner, "seat", name, r.Machine.Info().Root}
}

func (r *Relay) ensure(ctx context.Context, runner string) error {
	r.starting.Lock()
	defer r.starting.Unlock()
	if status, err := r.Machine.Run(ctx, machine.Command{Args: r.verb(runner, "ping")}); err != nil || status == 0 {
		return err
	}
	if err := r.Start(ctx, r.verb(runner, "agent")); err != nil {
		return err
	}
	var said process.Tail
	status, err := r.Machine.Run(ctx, machine.Command{Args: r.verb(runner, "await"), Stderr: &said})
	if err != nil || status == 0 {
		return err
	}
	cause, _, _ := strings.Cut(said.String(), "\n")
	return fault.Machine("the runner did not come up in the graphical session: %s\n%s", cause, r.Explain(ctx)).
		Hint("Look at the machine's screen for a dialog that holds it up, then run the command again.")
}

var unsafeName = regexp.MustCompile(`[^a-z0-9-]+`)

// Name is a surface's name for its folder, job or task on the machine. Different surfaces have
// different names, also where the file system ignores case.
func Name(surface string) string {
	plain := unsafeName.ReplaceAllString(surface, "-")
	if plain != surface || len(plain) > 24 || plain == "" {
		sum := sha256.Sum256([]byte(surface))
		plain = fmt.Sprintf("%.15s-%x", plain, sum[:4])
	}
	return "orch-" + plain
}
