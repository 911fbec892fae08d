package native

import (
	"bytes"
	"context"
	"fmt"

	"msp-verify/internal/proc"
	"msp-verify/runner/internal/sandbox"
	"msp-verify/runner/internal/sandbox/seal"
	"msp-verify/runner/internal/wire"
)

var confined = runtime{name: "native", guard: seal.Seatbelt, newLauncher: func(layout sandbox.Layout) (launcher, error) {
	return &plain{layout: layout, guard: seatbelt}, nil
}}

// probe runs a program under the real profile, which this macOS may not accept.
func probe(ctx context.Context) error {
	const nowhere = "/private/var/empty"
	guard := seatbelt(sandbox.Layout{Scratch: nowhere, AgentDir: nowhere}, wire.Paths{Bin: nowhere, Home: nowhere, Tmp: nowhere, Evidence: nowhere})
	result, err := proc.Run(ctx, proc.Spec{Argv: append(guard, "/usr/bin/true"), Dir: "/", Env: []string{}})
	if err != nil {
		return fmt.Errorf("this macOS has no working sandbox-exec (%w)", err)
	}
	if !result.OK() {
		return fmt.Errorf("sandbox-exec failed (%s), as it does inside another sandbox: run msp-verify from a plain terminal", bytes.TrimSpace(result.Stderr))
	}
	return nil
}
