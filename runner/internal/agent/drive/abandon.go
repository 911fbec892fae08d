package drive

import (
	"syscall"

	"msp-verify/vendorsim"
)

// Abandon is Finish for a session whose server is stuck in a call: it does not wait for an exit that will not come.
func (s *Session) Abandon() vendorsim.Log {
	s.signal(syscall.SIGKILL)
	return s.Finish()
}

// Resident is the memory that the session's processes hold now, in bytes.
func (s *Session) Resident() int64 {
	var total int64
	for _, m := range s.living() {
		total += m.Resident
	}
	return total
}
