// Package shim is the agent's binary for a moment, between the agent and a program that is to be traced. It installs
// the tracer's filter, hands the listener back, and becomes the program. The agent cannot do that between fork and exec:
// a thread that waits there for the tracer can hold up the Go runtime, and with it the tracer.
// It imports next to nothing, so that it runs before the agent's other packages have started up.
package shim
