package drive

import (
	"context"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"msp-verify/runner/internal/limit"
)

const (
	trialName = "revision-trial"
	// trialLimit has room for an interpreter's start. A server that needs longer is offered initialize first.
	trialLimit = 2 * limit.Prompt
)

// trial is a box's one look at whether the subject speaks the stateless revision.
type trial struct {
	once      sync.Once
	stateless bool
}

// offers lists the revisions in the order to try them. Every generated connector takes initialize, and is spared the trial.
func (d *Driver) offers() []string {
	d.trial.once.Do(func() { d.trial.stateless = d.Subject.Standalone() && d.discovers() })
	if d.trial.stateless {
		return statelessFirst
	}
	return handshakeFirst
}

// discovers starts a server with server/discover, which an older one need not survive. So what it prints is kept, and not judged.
func (d *Driver) discovers() bool {
	s := d.Session(trialName, Setup{})
	defer s.Abandon()
	c := s.launch(trialName, nil)
	c.Limit, c.keep = min(c.Limit, trialLimit), func() { s.Keep(c.File(), c.record.bytes()) }

	// A server that ignores what it does not know shows that by answering a later request.
	ctx, giveUp := context.WithCancel(d.ctx)
	defer giveUp()
	later := time.AfterFunc(limit.Quiet, func() {
		_, _ = c.send(ctx, mcp.MethodInitialize, initializeParams(handshakeFirst[0], ClientName, false)) // any end of it will do
		time.AfterFunc(limit.Quiet, giveUp)                                                              // answers may come out of order
	})
	_, failed := c.offer(ctx, stateless)
	later.Stop()
	c.HangUp()
	c.Exited(limit.Quiet)
	return failed == nil
}
