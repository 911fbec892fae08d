// Package agent is the program that runs inside every box. It is exported only for cmd/msp-verify-agent.
package agent

import "msp-verify/runner/internal/agent"

// Main takes its orders from stdin, and ends when that closes. It returns the exit code.
func Main() int { return agent.Main() }
