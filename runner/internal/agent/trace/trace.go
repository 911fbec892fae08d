// Package trace reports what a process tree does to its host: connections, datagrams, listeners, programs and
// writes, through seccomp's user notification, and who opens a decoy, through a lease on it. It needs no capability.
// It only watches: the sandbox's walls do not rest on it.
package trace

import "msp-verify/runner/internal/observation"

// Watcher hears of one tree. Its functions are called one at a time, while the process waits.
type Watcher struct {
	// Event gets paths as they are, and no step.
	Event func(observation.Event)
	// Own says which paths the tree may write unreported.
	Own func(path string) bool
	// Unavailable is told why the tree runs untraced, and NotStarted why its program does not run.
	Unavailable, NotStarted func(error)
	// Seek, when set, is told of each path that a process asks about or starts. That makes tracing slower.
	Seek func(path string)
}
