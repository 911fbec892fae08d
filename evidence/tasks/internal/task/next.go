package task

import "fmt"

// nextStep says what to do in place of a move that an open task cannot make.
func (t Task) nextStep(refused State) string {
	request := fmt.Sprintf("run `msp-verify verdict request --task %s`", t.ID)
	run := func(command, flags string) string {
		return fmt.Sprintf("run `msp-verify %s %s%s`", command, t.ID, flags)
	}
	switch {
	case t.State == Draft:
		return "Claim it first: " + run("task claim", "")
	case t.State == Blocked && refused == Shipped:
		return "Shipping needs a new verdict: once what blocked the task is settled, " + request
	case t.State == Blocked:
		return "Once what blocked it is settled, " + run("task start", "")
	case refused == Shipped:
		return "Shipping needs a verdict: " + request
	case t.State == Claimed:
		return "To begin the work, " + run("task start", "")
	case t.State != Ready:
		return "The work has begun. Once it is committed, " + request
	case refused == Blocked:
		return "To block a task that is ready, " + run("task verify", " --verdict block --reason TEXT")
	}
	return "Commit any further work, and " + request + "; then " + run("ship", "")
}
