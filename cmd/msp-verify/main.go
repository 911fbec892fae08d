// Command msp-verify proves work instead of trusting it.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"msp-verify/cmd/msp-verify/internal/cli"
	boxagent "msp-verify/runner/agent"
)

func main() {
	boxagent.Offer()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A second signal ends the program at once.
	context.AfterFunc(ctx, stop)
	// A reader that leaves early, such as head, must not kill a run before it has cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	os.Exit(cli.Execute(ctx, newRoot(), os.Args[1:]))
}
