package native

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"msp-verify/runner/internal/sandbox"
	"msp-verify/runner/internal/sandbox/seal"
)

const (
	// lookAhead is how many boxes start, and wait for their jobs, while an earlier one works.
	lookAhead = 5
	// exitGrace is how long agents get to exit by themselves once their stdin closes.
	exitGrace = 2 * time.Second
)

var errClosed = errors.New("the sandbox is closed")

type processes struct {
	guard    seal.Guard
	launcher launcher
	// outDirs and agents have the sidecar's first, and then those of the boxes.
	outDirs []string
	sidecar *sandbox.Box
	// ctx ends when the sandbox closes. It wakes whoever still talks to an agent.
	ctx    context.Context
	cancel context.CancelCauseFunc

	mu     sync.Mutex
	agents []*agent
}

// Open starts a connector's sidecar, and meanwhile the first box.
func (r runtime) Open(ctx context.Context, layout sandbox.Layout) (sandbox.Sandbox, error) {
	layout, err := resolved(layout)
	if err != nil {
		return nil, fmt.Errorf("find the sandbox's folders: %w", err)
	}
	c := &processes{guard: r.guard, outDirs: append([]string{layout.SidecarDir}, layout.BoxDirs...)}
	if c.launcher, err = r.newLauncher(layout); err != nil {
		return nil, fmt.Errorf("start the sandbox: %w", err)
	}
	c.ctx, c.cancel = context.WithCancelCause(ctx)
	if c.sidecar, err = c.await(ctx, 0); err != nil {
		return nil, errors.Join(fmt.Errorf("start the simulator's sandbox: %w", err), c.Close())
	}
	return c, nil
}

func (c *processes) Wiring() sandbox.Wiring {
	return sandbox.Wiring{Seal: seal.Expectation{Guard: c.guard}}
}

func (c *processes) Sidecar() *sandbox.Box { return c.sidecar }

func (c *processes) Box(ctx context.Context, i int) (*sandbox.Box, error) { return c.await(ctx, i+1) }

func (c *processes) await(ctx context.Context, i int) (*sandbox.Box, error) {
	a, err := c.prepare(i)
	if err != nil {
		return nil, err
	}
	select {
	case <-a.settled:
		return a.box, a.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// prepare has agent i, and those that come next, under way.
func (c *processes) prepare(i int) (*agent, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx.Err() != nil {
		return nil, context.Cause(c.ctx)
	}
	for next := len(c.agents); next <= i+lookAhead && next < len(c.outDirs); next++ {
		c.agents = append(c.agents, startAgent(c.ctx, c.launcher, c.outDirs[next]))
	}
	return c.agents[i], nil
}

func (c *processes) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cancel(errClosed)
	for _, a := range c.agents {
		a.ours.in.Close()
	}
	grace, cancel := context.WithTimeout(context.Background(), exitGrace)
	defer cancel()
	for _, a := range c.agents {
		select {
		case <-a.exited:
		case <-grace.Done():
		}
	}
	err := c.launcher.stop()
	for _, a := range c.agents {
		a.ours.close()
	}
	return err
}
