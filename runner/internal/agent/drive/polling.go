package drive

import (
	"context"
	"errors"
	"slices"
	"time"

	"msp-verify/runner/internal/limit"
	"msp-verify/vendorsim"
)

var errPolling = errors.New("it keeps asking the vendor")

// untilPolling gives a context that ends with errPolling once the step is seen to poll. It is only
// for a tool that is known never to answer: any other may be paced, and write after its last read.
func (s *Session) untilPolling(step string) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(s.ctx)
	started, wait := time.Now(), limit.Polling
	if s.glance {
		wait = time.Second
	}
	go func() {
		for ; ; wait = time.Second {
			select {
			case <-ctx.Done():
				return
			case <-time.After(wait):
			}
			if s.glance || s.polling(step, started) {
				cancel(errPolling)
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

// polling reports whether the step has kept sending requests over most of its time.
func (s *Session) polling(step string, started time.Time) bool {
	sent := slices.DeleteFunc(s.Log(step).Requests, func(r vendorsim.Request) bool { return r.Login })
	// Both times are the simulator's, whose clock need not be ours.
	return len(sent) > 1 && sent[len(sent)-1].Time.Sub(sent[0].Time) > time.Since(started)/2
}
