// Package quiet waits until a Linux application has nothing left to do. A display server knows
// when it has sent an event, but not when the application has acted on it; the scheduler does,
// however loaded the machine is.
package quiet

import (
	"bytes"
	"context"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// frame is just over one refresh at 60 Hz. Browsers hold pointer motion back until the next.
	frame = 18 * time.Millisecond
	// unseen is the wait for an application whose threads cannot be read.
	unseen = 60 * time.Millisecond
	// patience bounds the wait for one that never rests.
	patience = 2 * time.Second
	poll     = time.Millisecond
)

// Idle returns once the main thread of pid has slept right through a call of roundTrip, which goes
// to the display server and back. It was then not waiting for the server, and had no event to read.
func Idle(ctx context.Context, pid int, roundTrip func() error) error {
	status := "/proc/" + strconv.Itoa(pid) + "/status"
	if _, err := os.Stat(status); err != nil {
		return sleep(ctx, unseen)
	}
	return until(ctx, func() (bool, error) {
		before, asleep := switches(status)
		if !asleep {
			return false, nil
		}
		err := roundTrip()
		after, asleep := switches(status)
		return asleep && before == after, err
	})
}

// switches is a text that changes whenever the thread has run.
func switches(path string) (counts string, asleep bool) {
	status, _ := os.ReadFile(path) // A process that has gone sleeps for good.
	_, state, _ := strings.Cut(string(status), "\nState:\t")
	_, counts, _ = strings.Cut(state, "\nvoluntary_ctxt_switches:")
	return counts, state == "" || !awake(state[0])
}

// awake is true of a thread that runs, waits for a disk or is paused with work to do.
func awake(state byte) bool { return state == 'R' || state == 'D' || state == 'T' }

// Settled returns once no thread of pid or its descendants wants the processor, and none does
// again after they have had a frame to draw.
func Settled(ctx context.Context, pid int) error {
	tasks := threads(pid)
	if len(tasks) == 0 {
		return sleep(ctx, unseen)
	}
	calm := func() (bool, error) {
		// One look could miss work that passes to a thread that it has read already.
		return !slices.ContainsFunc(slices.Repeat(tasks, 2), busy), nil
	}
	if err := until(ctx, calm); err != nil {
		return err
	}
	if err := sleep(ctx, frame); err != nil {
		return err
	}
	return until(ctx, calm)
}

// threads lists the /proc folders of the threads of pid and its descendants, this process apart.
func threads(pid int) []string {
	if pid <= 0 || pid == os.Getpid() {
		return nil
	}
	dir := "/proc/" + strconv.Itoa(pid) + "/task/"
	entries, _ := os.ReadDir(dir) // A process that has gone has no threads.
	var tasks []string
	for _, e := range entries {
		tasks = append(tasks, dir+e.Name())
		children, _ := os.ReadFile(dir + e.Name() + "/children")
		for child := range strings.FieldsSeq(string(children)) {
			n, _ := strconv.Atoi(child)
			tasks = append(tasks, threads(n)...)
		}
	}
	return tasks
}

func busy(task string) bool {
	stat, _ := os.ReadFile(task + "/stat")
	state := bytes.TrimSpace(stat[bytes.LastIndexByte(stat, ')')+1:])
	return len(state) > 0 && awake(state[0])
}

func until(ctx context.Context, done func() (bool, error)) error {
	for start := time.Now(); time.Since(start) < patience; {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if err := sleep(ctx, poll); err != nil {
			return err
		}
	}
	return nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
