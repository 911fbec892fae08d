package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"msp-verify/runner/internal/sandbox"
	"msp-verify/runner/internal/sandbox/seal"
)

// lookAhead is how many boxes start, and wait for their jobs, while an earlier one works.
const lookAhead = 2

type containers struct {
	runtime    *Runtime
	layout     sandbox.Layout
	wiring     sandbox.Wiring
	resolvConf string
	// networkName is empty unless the sandbox has a network of its own.
	networkName   string
	removeNetwork func(context.Context) error

	// ctx ends when the sandbox closes. It calls off starts that have not begun.
	ctx    context.Context
	cancel context.CancelFunc
	// sidecarID is known once the sidecar is created; sidecarUp is closed once it runs.
	sidecarID string
	sidecarUp chan struct{}
	sidecar   *sandbox.Box
	boxes     []*pendingBox

	mu         sync.Mutex
	containers []*agentContainer
}

type pendingBox struct {
	done chan struct{}
	box  *sandbox.Box
	err  error
}

// Open starts a connector's sidecar, and meanwhile the first boxes.
func (r *Runtime) Open(ctx context.Context, layout sandbox.Layout) (sandbox.Sandbox, error) {
	c := &containers{runtime: r, layout: layout, sidecarUp: make(chan struct{}), resolvConf: filepath.Join(layout.Scratch, "resolv.conf")}
	c.wiring.Seal = seal.Expectation{Guard: r.Info().Guard}
	c.ctx, c.cancel = context.WithCancel(ctx)
	if err := c.open(); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *containers) open() error {
	if err := c.layout.HandOver(c.runtime.user()); err != nil {
		return err
	}
	if c.runtime.network == NetworkInternal {
		if err := c.createNetwork(); err != nil {
			return fmt.Errorf("create the internal network: %w", err)
		}
	}
	if err := os.WriteFile(c.resolvConf, sandbox.ResolvConf(cmp.Or(c.wiring.SimulatorHost, "127.0.0.1")), 0o644); err != nil {
		return err
	}
	if err := os.Chmod(c.resolvConf, 0o644); err != nil {
		return err
	}
	sidecar, err := c.createSidecar()
	if err != nil {
		return fmt.Errorf("create the simulator's container: %w", err)
	}
	c.sidecarID = sidecar.id
	c.prepare(0)
	if c.sidecar, err = sidecar.attachAndStart(c.ctx); err != nil {
		return fmt.Errorf("start the simulator's container: %w", err)
	}
	close(c.sidecarUp)
	return nil
}

// prepare has the boxes up to index last under way.
func (c *containers) prepare(last int) {
	for i := len(c.boxes); i <= last && i < len(c.layout.BoxDirs); i++ {
		pending := &pendingBox{done: make(chan struct{})}
		c.boxes = append(c.boxes, pending)
		go func() {
			defer close(pending.done)
			pending.box, pending.err = c.startBox(c.layout.BoxDirs[i])
		}()
	}
}

func (c *containers) startBox(outDir string) (*sandbox.Box, error) {
	created, err := c.createBox(outDir)
	if err != nil {
		return nil, err
	}
	// Podman cannot even attach to a container whose network's owner does not run yet.
	select {
	case <-c.sidecarUp:
		return created.attachAndStart(c.ctx)
	case <-c.ctx.Done():
		return nil, context.Cause(c.ctx)
	}
}

func (c *containers) Wiring() sandbox.Wiring { return c.wiring }

func (c *containers) Sidecar() *sandbox.Box { return c.sidecar }

func (c *containers) Box(ctx context.Context, i int) (*sandbox.Box, error) {
	c.prepare(i + lookAhead)
	select {
	case <-c.boxes[i].done:
		return c.boxes[i].box, c.boxes[i].err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (c *containers) Close() error {
	c.cancel()
	for _, pending := range c.boxes {
		<-pending.done
	}
	ctx, cancel := context.WithTimeout(context.Background(), engineLimit)
	defer cancel()
	errs := make([]error, len(c.containers))
	var removals sync.WaitGroup
	for i, container := range c.containers {
		removals.Go(func() { errs[i] = container.remove(ctx) })
	}
	removals.Wait()
	if c.removeNetwork != nil {
		errs = append(errs, c.removeNetwork(ctx))
	}
	return cmp.Or(append(errs, nil)...)
}
