// Package quiet waits until a Linux application has nothing left to do. A display server knows
// when it has sent an event, but not when a browser's other processes have acted on it; the
// scheduler does, however loaded the machine is.
package quiet

import (
	"bytes"
	"context"
	"os"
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
	patience = time.Second
	poll     = time.Millisecond
)

// Idle returns once no thread of pid or its descendants wants the processor.
func Idle(ctx context.Context, pid int) error {
	return idle(ctx, threads(pid))
}

// Settled is Idle, and Idle again after the application has had a frame to draw.
func Settled(ctx context.Context, pid int) error {
	tasks := threads(pid)
	if err := idle(ctx, tasks); err != nil {
		return err
	}
	if err := sleep(ctx, frame); err != nil {
		return err
	}
	return idle(ctx, tasks)
}

func idle(ctx context.Context, tasks []string) error {
	if len(tasks) == 0 {
		return sleep(ctx, unseen)
	}
	// One look could miss work that passes to a thread that it has read already.
	for calm, start := 0, time.Now(); calm < 2 && time.Since(start) < patience; {
		calm++
		if busy(tasks) {
			calm = 0
			if err := sleep(ctx, poll); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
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

func busy(tasks []string) bool {
	for _, task := range tasks {
		stat, _ := os.ReadFile(task + "/stat")
		state := stat[bytes.LastIndexByte(stat, ')')+1:]
		if bytes.HasPrefix(state, []byte(" R")) || bytes.HasPrefix(state, []byte(" D")) {
			return true
		}
	}
	return false
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
