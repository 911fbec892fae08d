package drive

import (
	"context"
	"errors"
	"slices"
	"time"

	"msp-verify/runner/internal/limit"
	"msp-verify/vendorsim"
)

// Patience is how long a command or a request is waited for.
type Patience struct {
	Limit time.Duration
	// SparesPolling ends the wait early for what keeps asking the vendor, since that may never end.
	// What is only slow still gets the whole limit.
	SparesPolling bool
}

var errPolling = errors.New("it keeps asking the vendor")

// untilPolling gives a context that ends with errPolling once the step is seen to poll.
func (s *Session) untilPolling(p Patience, step string) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(s.ctx)
	started := time.Now()
	if p.SparesPolling && step != "" {
		go func() {
			for wait := max(limit.Polling, p.Limit/3); ; wait = time.Second {
				select {
				case <-ctx.Done():
					return
				case <-time.After(wait):
				}
				if s.polling(step, started, 3) {
					cancel(errPolling)
				}
			}
		}()
	}
	return ctx, func() { cancel(nil) }
}

// polling reports whether the step has sent so many requests, and has not fallen quiet since.
func (s *Session) polling(step string, started time.Time, least int) bool {
	sent := slices.DeleteFunc(s.Log(step).Requests, func(r vendorsim.Request) bool { return r.Login || r.Step != step })
	// Both times are the simulator's, whose clock need not be ours.
	return len(sent) >= least && sent[len(sent)-1].Time.Sub(sent[0].Time) > time.Since(started)/2
}
