package tasks

import (
	"cmp"
	"context"

	"msp-verify/evidence/tasks/internal/change"
	"msp-verify/evidence/tasks/internal/fault"
	"msp-verify/evidence/tasks/internal/pinned"
	"msp-verify/evidence/tasks/internal/trust"
)

// makeTask claims a new task where the change began, and has the check chain speak for each criterion.
func (ci *ciRun) makeTask(ctx context.Context, request CIRequest) (string, error) {
	start, err := ci.start(ctx, cmp.Or(request.Base, ci.event.Base))
	if err != nil {
		return "", err
	}
	t, err := ci.FromSpec(request.Spec)
	if err != nil {
		return "", err
	}
	if _, err := ci.claimAt(ctx, t.ID, "ci", start); err != nil {
		return "", err
	}
	c, err := ci.Contract(t.ID, 0)
	if err != nil {
		return "", err
	}
	w, err := ci.Watch(ctx, t.ID, "")
	if err != nil {
		return "", err
	}
	path, err := request.Chain(ctx, t.ID, start)
	if err != nil {
		return "", err
	}
	run := Command{Command: "msp-verify check run"}
	receipt, err := pinned.AddReceipt(&run, path, w.tree)
	if err != nil {
		return "", err
	}
	// Nobody chose this proof for the criteria, so the change must have altered neither.
	if len(receipt.ChainChanges) > 0 {
		run.Unproven = "the change alters its own checks: " + trust.Some(receipt.ChainChanges)
	}
	if before, err := ci.specSum(ctx, start, t.SpecPath); err != nil {
		return "", err
	} else if before != "" && before != c.Spec.SHA256 {
		run.Unproven = "the change alters its own spec"
	}
	whole, err := w.row(ctx, run)
	if err != nil {
		return "", err
	}
	rows, linked := []Row{whole}, whole.Payload.(Command)
	for _, criterion := range c.DoneWhen {
		linked.CriterionID, linked.DurationMS = criterion.ID, 0
		rows = append(rows, rowsOf(whole, linked)...)
	}
	_, err = ci.add(ctx, t.ID, rows...)
	return t.ID, err
}

func (ci *ciRun) start(ctx context.Context, ref string) (string, error) {
	head, err := change.Head(ctx, ci.repo)
	switch {
	case err != nil:
		return "", err
	case head == "":
		return "", fault.New(fault.NoCommits, "the repository has no commits, so there is no change to judge")
	case ref != "":
		return change.Fork(ctx, ci.repo, head, ref)
	case ci.event.Before == "":
		return change.Start(ctx, ci.repo, head)
	}
	// Off the main line the whole branch is the change, or a second push would hide what failed in the first.
	if fork, err := change.Trunk(ctx, ci.repo, head); err != nil || fork != "" && fork != head {
		return fork, err
	}
	return change.Fork(ctx, ci.repo, head, ci.event.Before)
}
