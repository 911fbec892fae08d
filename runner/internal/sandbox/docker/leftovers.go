package docker

import (
	"context"
	"fmt"
	"time"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/network"

	"msp-verify/runner/internal/engine"
)

// labelRun is on every container and network. Its value also names the run's process.
const labelRun = "msp-verify.run"

func (c *containers) labels() map[string]string {
	return map[string]string{labelRun: c.layout.ID}
}

// Object is a container or a network that some run made.
type Object struct {
	// Kind is container or network.
	Kind, ID string
	RunID    string
}

// Objects lists what all runs have on the engine, containers first.
func Objects(ctx context.Context, e *engine.Engine) ([]Object, error) {
	ours := filters.NewArgs(filters.Arg("label", labelRun))
	containers, err := e.Client.ContainerList(ctx, container.ListOptions{All: true, Filters: ours})
	if err != nil {
		return nil, err
	}
	networks, err := e.Client.NetworkList(ctx, network.ListOptions{Filters: ours})
	var objects []Object
	for _, c := range containers {
		objects = append(objects, Object{"container", c.ID, c.Labels[labelRun]})
	}
	for _, n := range networks {
		objects = append(objects, Object{"network", n.ID, n.Labels[labelRun]})
	}
	return objects, err
}

// Remove returns once the object is gone.
func (o Object) Remove(ctx context.Context, e *engine.Engine) error {
	ctx, cancel := context.WithTimeout(ctx, engineLimit)
	defer cancel()
	if o.Kind == "container" {
		return forceRemove(ctx, e, o.ID)
	}
	if err := e.Client.NetworkRemove(ctx, o.ID); !errdefs.IsNotFound(err) {
		return err
	}
	return nil
}

func forceRemove(ctx context.Context, e *engine.Engine, id string) error {
	err := e.Client.ContainerRemove(ctx, id, container.RemoveOptions{Force: true})
	if errdefs.IsConflict(err) { // it is removing itself
		if err = awaitRemoval(ctx, e, id); err != nil {
			// A busy engine's own removal can fail with "directory not empty", and it does not try again.
			err = e.Client.ContainerRemove(ctx, id, container.RemoveOptions{Force: true})
		}
	}
	if err != nil && !errdefs.IsNotFound(err) {
		return fmt.Errorf("remove container %.12s: %w", id, err)
	}
	return nil
}

// removalRecheck covers a wait that reaches the engine just as the container goes, and is never woken.
const removalRecheck = 500 * time.Millisecond

func awaitRemoval(ctx context.Context, e *engine.Engine, id string) error {
	for {
		attempt, cancel := context.WithTimeout(ctx, removalRecheck)
		removed, failed := e.Client.ContainerWait(attempt, id, container.WaitConditionRemoved)
		var err error
		select {
		case answer := <-removed:
			if answer.Error != nil {
				err = fmt.Errorf("%s", answer.Error.Message)
			}
		case err = <-failed:
		}
		expired := attempt.Err() != nil && ctx.Err() == nil
		cancel()
		switch {
		case errdefs.IsNotFound(err):
			return nil
		case err == nil || !expired:
			return err
		}
	}
}
