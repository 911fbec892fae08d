package vendorsim

import (
	"time"

	"msp-verify/evidence"
)

// Past any of these, events are still answered but no longer logged, and Log.Overflow is set.
const (
	maxSessionEvents = 5000
	maxSessionBytes  = 32 << 20
	// These two hold for each feature, until it is forgotten.
	maxFeatureBytes = 96 << 20
	maxJournalBytes = 16 << 20

	// eventOverhead and headerOverhead are roughly the memory that an event and a header take beside their text.
	eventOverhead  = 256
	headerOverhead = 64
)

// account is what a feature's sessions share. World.mu guards it.
type account struct {
	// keptBytes is the size of their logs, and written that of their lines in the files.
	keptBytes, written int
	// latest is what a look-up is put down to, since DNS has no port for each session.
	latest label
}

// admit reports whether the log has room for an event, and takes that room. The caller holds world.mu.
func (s *session) admit(size int) bool {
	size += eventOverhead
	if s.closed {
		return false
	}
	if s.events >= maxSessionEvents || s.keptBytes+size > maxSessionBytes || s.account.keptBytes+size > maxFeatureBytes {
		s.log.Overflow = true
		s.missed++
		return false
	}
	s.events++
	s.keptBytes += size
	s.account.keptBytes += size
	return true
}

// recordRequest adds request to list, which is a part of s.log, and to the request log.
func (s *session) recordRequest(list *[]Request, at label, request Request) {
	w := s.world
	size := len(dump(request)) + len(request.Call) + len(request.Header)*headerOverhead
	line := w.journal.describe(at, request)

	w.mu.Lock()
	defer w.mu.Unlock()
	if !s.admit(size) {
		return
	}
	request.Time, request.Seq, request.Step = time.Now().UTC(), w.nextSeq, at.step
	w.nextSeq++
	*list = append(*list, request)
	line.Seq = request.Seq
	line.Time, line.Nanos = evidence.Stamp(request.Time)
	if !w.journal.write(s.account, RequestLog, line) {
		s.log.Overflow = true
	}
}
