// Command msp-verify-agent runs inside a sandbox. It serves where msp-verify cannot be its own agent; nobody starts it by hand.
package main

import (
	"os"

	"msp-verify/runner/agent"
)

func main() { os.Exit(agent.Main()) }
