package tasks

import (
	"context"
	"errors"

	"msp-verify/evidence/receipts"
)

// EnsureChain runs the check chain for a change that began at base, unless this tree has its receipt.
// It returns the receipt's path, which is empty for a project that has no chain.
type EnsureChain func(ctx context.Context, base string) (string, error)

// WithChain returns the project with a way to run its checks before each verdict. Without one,
// a verdict rests on the receipts that exist.
func (p *Project) WithChain(ensure EnsureChain) *Project {
	checked := *p
	checked.ensureChain = ensure
	return &checked
}

// chainRun is what became of the chain before a verdict. It is zero if none was called for.
type chainRun struct{ fingerprint, receipt string }

// runChain takes no lock, since checks can take many minutes.
func (p *Project) runChain(ctx context.Context, ref, base string) (chainRun, error) {
	if p.ensureChain == nil {
		return chainRun{}, nil
	}
	v, err := p.look(ctx, ref, base)
	if err == nil {
		err = checkJudgeable(&v.task)
	}
	if err != nil {
		return chainRun{}, err
	}
	cost, err := p.cost(v.task.ID, v.rows)
	if limit, _ := v.contract.CostBudget.Exhausted(cost); err != nil || limit != "" || !v.policy.Rules().RequireCheckChain {
		return chainRun{fingerprint: v.tree.Fingerprint}, err
	}
	receipt, err := p.ensureChain(ctx, v.span.Base)
	return chainRun{v.tree.Fingerprint, receipt}, err
}

// checkSaw keeps a tree that the chain has not seen from being judged.
func (r chainRun) checkSaw(root string, v *view) error {
	if r.receipt == "" && (r.fingerprint == "" || r.fingerprint == v.tree.Fingerprint) {
		return nil
	}
	// If the checks themselves changed the tree, their receipt says so, and fails.
	standing, _ := receipts.Standing(root, v.tree)
	if standing != nil && (r.fingerprint == v.tree.Fingerprint || standing.Verdict == receipts.Fail) {
		return nil
	}
	return errors.New("the tree or its receipt changed while it was being judged; ask again")
}
