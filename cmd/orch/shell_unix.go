//go:build unix

package main

import (
	"os"
	"os/signal"
	"syscall"
)

func resizes() <-chan os.Signal {
	changes := make(chan os.Signal, 1)
	signal.Notify(changes, syscall.SIGWINCH)
	return changes
}
