package agent

import (
	"context"
	"sync"
	"time"

	"msp-verify/runner/internal/wire"
	"msp-verify/vendorsim"
)

// followPause is the longest that a request stays untold when no output comes after it.
const followPause = 200 * time.Millisecond

// follower tells the user what a shell's session sends. It asks over the box's own link, which the subject cannot reach.
// Its methods do nothing for nil.
type follower struct {
	*worker
	session int
	// mu keeps the news in order.
	mu sync.Mutex
}

// catchUp passes on all that the simulator has seen so far.
func (f *follower) catchUp(ctx context.Context) {
	if f == nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for more := true; more; {
		var taken vendorsim.Taken
		reply, err := f.simulator.Do(ctx, wire.Call{Op: wire.OpTake, Session: f.session})
		// A simulator that has gone ends the shell, which says so.
		if err != nil || reply.Decode(&taken) != nil || len(taken.Exchanges)+taken.Missed == 0 {
			return
		}
		more = f.conn.Send(wire.Message{Taken: &taken}) == nil && taken.More
	}
}

// follow catches up now and then. What it returns does so for the last time.
func (f *follower) follow(ctx context.Context) (finish func()) {
	if f == nil {
		return func() {}
	}
	done := make(chan struct{})
	go func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(followPause):
				f.catchUp(ctx)
			}
		}
	}()
	return func() {
		close(done)
		f.catchUp(ctx)
	}
}
