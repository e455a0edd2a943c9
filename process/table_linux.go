package process

import (
	"bytes"
	"context"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

func table() []entry {
	dir, _ := os.ReadDir("/proc")
	var entries []entry
	for _, d := range dir {
		if pid, err := strconv.Atoi(d.Name()); err == nil {
			if e, alive := lookup(pid); alive {
				entries = append(entries, e)
			}
		}
	}
	return entries
}

func lookup(pid int) (entry, bool) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return entry{}, false
	}
	// The fields after the command's name, which may hold anything; see proc_pid_stat(5).
	const state, parent, session, threads, born = 0, 1, 3, 17, 19
	f := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(f) <= born || f[state] == "X" || f[state] == "Z" && f[threads] == "1" {
		return entry{}, false
	}
	e := entry{pid: pid, stopped: f[state] == "T"}
	e.parent, _ = strconv.Atoi(f[parent])
	e.session, _ = strconv.Atoi(f[session])
	e.born, _ = strconv.ParseUint(f[born], 10, 64)
	return e, true
}

func environ(pid int) []string {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return strings.Split(string(data), "\x00")
}

// awaitExit waits on a pidfd. Where the kernel or a seccomp filter has none, poll ignores the
// negative descriptor and only paces the loop.
func awaitExit(ctx context.Context, pid int) error {
	fd, err := unix.PidfdOpen(pid, 0)
	if err == nil {
		defer func() { _ = unix.Close(fd) }()
	} else {
		fd = -1
	}
	const recheck = 10 * time.Millisecond
	for ctx.Err() == nil {
		if _, alive := lookup(pid); !alive {
			return nil
		}
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, int(recheck.Milliseconds()))
	}
	return ctx.Err()
}
