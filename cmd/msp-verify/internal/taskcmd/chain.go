package taskcmd

import (
	"context"

	"msp-verify/cmd/msp-verify/internal/cli"
	"msp-verify/evidence/receipts"
	"msp-verify/evidence/tasks"
	"msp-verify/runner/chain"
)

// ensureChain is a tasks.EnsureChain.
func (c call) ensureChain(ctx context.Context, base string) (string, error) {
	opts, err := c.chainOptions(base)
	if err != nil {
		return "", err
	}
	return chain.Ensure(ctx, opts)
}

// runChain is the proof of a task that CI has made.
func (c call) runChain(ctx context.Context, taskID, base string) (string, error) {
	opts, err := c.chainOptions(base)
	if err != nil {
		return "", err
	}
	opts.TaskID, opts.Strict = taskID, true
	receipt, path, err := chain.Run(ctx, opts)
	if err != nil {
		return "", err
	}
	// The receipt goes with the job's machine, so its log must show what failed.
	log := printer{c.cmd.ErrOrStderr()}
	for _, check := range receipt.Checks {
		log.line("%s  %s", check.Status, check.Name)
		if check.Failed() {
			log.block(check.OutputTail)
		}
	}
	return path, nil
}

func (c call) chainOptions(base string) (chain.Options, error) {
	root, err := cli.EvidenceRoot(c.cmd)
	log := printer{c.cmd.ErrOrStderr()}
	return chain.Options{
		Dir: cli.Repo(c.cmd), Base: base, EvidenceRoot: root,
		Notice: func(message string) { log.line("%s", message) },
		Progress: func(check receipts.Check) {
			if check.Status == "" {
				log.line("running %s", check.Name)
			}
		},
	}, err
}

func printChain(p printer, v tasks.Verdict) {
	if v.CheckChain == nil {
		return
	}
	p.line("check chain: %s, in %s", v.CheckChain.Verdict, v.CheckChain.Receipt)
	for _, check := range append(v.CheckChain.Failed, v.CheckChain.Skipped...) {
		if check.SkipReason != nil {
			p.line("  %s  %s: %s", check.Status, check.Name, *check.SkipReason)
			continue
		}
		p.line("  %s  %s", check.Status, check.Name)
		p.block(check.OutputTail)
	}
	for _, change := range v.CheckChain.Changes {
		p.line("  chain changed: %s", change)
	}
}
