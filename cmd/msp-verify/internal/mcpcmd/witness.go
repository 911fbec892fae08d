package mcpcmd

import (
	"fmt"

	"msp-verify/evidence/tasks"
)

type witnessArgs struct {
	TaskID      string `json:"taskId,omitempty" jsonschema:"Record the result as witnessed evidence for the task with this id or slug"`
	CriterionID string `json:"criterionId,omitempty" jsonschema:"The acceptance criterion that the result covers, such as ac-1; needs taskId"`
}

// recorded is the row that some work left, without its list of run folders.
type recorded struct {
	ID           string `json:"id"`
	WitnessLevel string `json:"witnessLevel"`
	CriterionID  string `json:"criterionId,omitempty"`
	Exit         int    `json:"exit"`
	// Unproven says why the row covers no criterion, whatever its exit code.
	Unproven string `json:"unproven,omitempty"`
}

// awaitTurn acquires c.running, which the caller releases.
func (c call) awaitTurn() error {
	if c.running.TryAcquire(1) {
		return nil
	}
	c.tell("waiting for an earlier run to end")
	return c.running.Acquire(c.ctx, 1)
}

// witness does work when its turn comes, and records it if a task is named. Work that ends in an error leaves no row.
func (c call) witness(a witnessArgs, work func() (tasks.Work, error)) (*recorded, error) {
	if a.TaskID == "" && a.CriterionID != "" {
		return nil, badArgument("criterionId", "criterionId needs taskId")
	}
	if err := c.awaitTurn(); err != nil {
		return nil, err
	}
	defer c.running.Release(1)
	if a.TaskID == "" {
		_, err := work()
		return nil, err
	}
	watch, err := inProject(c, func(p *tasks.Project) (*tasks.Watch, error) { return p.Watch(c.ctx, a.TaskID, a.CriterionID) })
	if err != nil {
		return nil, err
	}
	done, err := work()
	if err != nil {
		return nil, err
	}
	row, err := watch.Finish(c.ctx, done)
	if err != nil {
		return nil, fmt.Errorf("record the result for task %q: %w", a.TaskID, err)
	}
	command := row.Payload.(tasks.Command)
	return &recorded{row.ID, row.Level.String(), command.CriterionID, command.Exit, command.Unproven}, nil
}
