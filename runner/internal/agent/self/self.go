// Package self tells the builder whether the running program can be its own agent.
package self

import "sync/atomic"

// Name is the file name under which a sandbox starts its agent.
const Name = "msp-verify-agent"

// Offered is set by a main that acts as the agent under Name. Linking the agent's code does not make a program one.
var Offered atomic.Bool
