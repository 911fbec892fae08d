package cli

import (
	"context"

	"github.com/spf13/cobra"
)

// Witness lets a command that runs something record it as evidence for a task.
// It is called before the work, so that it can refuse an unknown task and note
// the tree; the function it returns is called with what the work showed.
type Witness func(ctx context.Context, dir, task, criterion string) (func(Observation) error, error)

// StartOfChange returns the git ref since which a task's change counts, given the one that the user asked for, if any.
type StartOfChange func(ctx context.Context, dir, task, base string) (string, error)

// Observation is work that this program did and saw.
type Observation struct {
	// Argv repeats the work.
	Argv     []string
	ExitCode int
	// RunDirs are the folders of connector runs.
	RunDirs []string
	// Receipt is the path of a check chain's receipt.
	Receipt string
}

// TaskFlags are --task and --criterion.
type TaskFlags struct{ Task, Criterion string }

// Add puts the flags on cmd.
func (f *TaskFlags) Add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Task, "task", "", "record the result as witnessed evidence for this task `id`")
	cmd.Flags().StringVar(&f.Criterion, "criterion", "", "the acceptance criterion `id` that the result covers (needs --task)")
}

// Begin calls witness if a task was named. The function it returns is never nil without an error.
func (f *TaskFlags) Begin(ctx context.Context, witness Witness, dir string) (func(Observation) error, error) {
	switch {
	case f.Task != "":
		return witness(ctx, dir, f.Task, f.Criterion)
	case f.Criterion != "":
		return nil, Usagef("--criterion needs --task")
	}
	return func(Observation) error { return nil }, nil
}

// Diagnosis is one line of doctor's answer.
type Diagnosis struct {
	Name string `json:"name"`
	// Status is ok, warn or fail.
	Status  string `json:"status"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
}
