package chain

import (
	"context"
	"fmt"
	"os"
	"slices"

	"msp-verify/evidence/receipts"
	"msp-verify/internal/worktree"
)

// runningIn tells a check's processes whose chain they are part of.
const runningIn = "MSP_VERIFY_CHAIN_ROOT"

// Ensure runs the chain, strictly, unless a receipt for this tree has failed or answers for all of it.
// It returns the receipt's path, which is empty for a project that has no chain.
func Ensure(ctx context.Context, opts Options) (string, error) {
	root, err := Root(ctx, opts.Dir)
	if err != nil {
		return "", err
	}
	if os.Getenv(runningIn) == root {
		return "", fmt.Errorf("a check asks for a verdict, which would run that check again; take it out of %s", configFile)
	}
	tree, err := worktree.Take(ctx, root, true)
	if err != nil {
		return "", err
	}
	p, err := resolve(ctx, root, opts)
	if err != nil {
		return "", err
	}
	switch standing, path := receipts.Standing(root, tree); {
	case standing == nil && len(p.checks)+len(p.changes) == 0:
		return "", nil
	case standing != nil && (standing.Verdict == receipts.Fail || p.answeredBy(standing)):
		return path, nil
	}
	opts.Strict = true
	_, path, err := Run(ctx, opts)
	return path, err
}

// answeredBy is false for a run from a later base, which left connectors out, and for one that skipped what can run now.
func (p plan) answeredBy(r *receipts.Receipt) bool {
	for _, c := range p.checks {
		planned := c.record()
		if !slices.ContainsFunc(r.Checks, func(done receipts.Check) bool {
			same := done.Cmd == planned.Cmd && done.Definition == planned.Definition
			return done.Name == planned.Name && (c.skip != "" || same && done.Status == receipts.Pass)
		}) {
			return false
		}
	}
	return slices.Equal(p.changes, r.ChainChanges)
}
