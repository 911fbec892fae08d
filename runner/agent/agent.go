// Package agent is the program that runs inside every box. It is exported only for the programs in cmd.
package agent

import (
	"os"
	"path/filepath"

	"msp-verify/runner/internal/agent"
	"msp-verify/runner/internal/agent/self"
)

// Main takes its orders from stdin, and ends when that closes. It returns the exit code.
func Main() int { return agent.Main() }

// Offer lets sandboxes take this program as their agent, and must be the first thing that its main does.
// In a program that was started as the agent it does not return.
func Offer() {
	if len(os.Args) > 0 && filepath.Base(os.Args[0]) == self.Name {
		os.Exit(Main())
	}
	self.Offered.Store(true)
}
