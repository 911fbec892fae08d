package agent

import (
	"errors"

	"golang.org/x/sys/unix"
)

// ownFatalSignal is the one that only this system has.
const ownFatalSignal = unix.SIGSTKFLT

// shield closes our /proc entry, through which a child could write to our stdout, and adopts orphans.
func shield() error {
	return errors.Join(unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0), unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
}
