package agent

import "golang.org/x/sys/unix"

// ownFatalSignal is the one that only this system has.
const ownFatalSignal = unix.SIGEMT

// shield keeps a child from attaching to us as a debugger.
func shield() error { return unix.PtraceDenyAttach() }
