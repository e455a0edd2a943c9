// Command orch tests computer-use MCP servers on real desktops.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"orch/fault"
)

// verbs holds the subcommands. Each verb's file adds its own in init.
var verbs []func() *cobra.Command

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	root := &cobra.Command{Use: "orch", SilenceErrors: true, SilenceUsage: true}
	for _, verb := range verbs {
		root.AddCommand(verb())
	}
	err := root.ExecuteContext(ctx)
	stop()
	if err != nil {
		fault.Print(os.Stderr, "orch", err)
	}
	os.Exit(fault.Status(err))
}
