package vendorsim

import (
	"slices"
	"time"

	"msp-verify/internal/redact"
)

// maxTaken keeps what Take returns within one message.
const maxTaken = 200

// Exchange is a Request or an Attempt for a person to read: its text is redacted and cut short, but not escaped.
type Exchange struct {
	Time   time.Time `json:"t"`
	Method string    `json:"method"`
	Target string    `json:"target"`
	// Refused says that it was an Attempt, and so has none of the fields below.
	Refused bool `json:"refused,omitempty"`
	Status  int  `json:"status,omitempty"`
	// Credentials names the secrets that it carried. Authorized says that it had an Authorization header, whatever that held.
	Credentials []string `json:"credentials,omitempty"`
	Authorized  bool     `json:"authorized,omitempty"`
	BodyHead    string   `json:"body_head,omitempty"`
}

// Exchanges lists the log's requests and attempts, oldest first.
func (l Log) Exchanges(secrets []redact.Secret) []Exchange {
	return newJournal(secrets).exchanges(l)
}

func (j *journal) exchanges(l Log) []Exchange {
	all := []Exchange{}
	for _, r := range l.Requests {
		line := j.describe(label{}, r)
		all = append(all, Exchange{
			Time: r.Time, Method: line.Method, Target: line.Path, Status: r.Status,
			Credentials: r.Credentials, Authorized: r.Header.Get("Authorization") != "", BodyHead: line.BodyHead,
		})
	}
	for _, a := range l.Attempts {
		all = append(all, Exchange{Time: a.Time, Method: j.show(a.Method, wordLength), Target: j.show(a.Target, targetLength), Refused: true})
	}
	slices.SortStableFunc(all, func(a, b Exchange) int { return a.Time.Compare(b.Time) })
	return all
}

// Taken is the oldest part of a session's log.
type Taken struct {
	Exchanges []Exchange
	// Missed counts the events that came after them, and for which the log had no room.
	Missed int
	// More says that the log is not empty yet.
	More bool
}

// Take removes the oldest events from a session's log, so that one which is followed can last any time.
// What Log says of that session proves nothing afterwards.
func (w *World) Take(id int) (Taken, error) {
	s, err := w.session(id)
	if err != nil {
		return Taken{}, err
	}
	var taken Taken
	var oldest Log
	w.mu.Lock()
	oldest.Requests, oldest.Attempts = takeFirst(&s.log.Requests), takeFirst(&s.log.Attempts)
	if taken.More = len(s.log.Requests)+len(s.log.Attempts) > 0; !taken.More {
		s.account.keptBytes -= s.keptBytes
		taken.Missed, s.missed, s.events, s.keptBytes = s.missed, 0, 0, 0
	}
	w.mu.Unlock()
	taken.Exchanges = w.journal.exchanges(oldest)
	return taken, nil
}

func takeFirst[T any](events *[]T) []T {
	first := slices.Clone((*events)[:min(len(*events), maxTaken)])
	*events = slices.Delete(*events, 0, len(first))
	return first
}
