package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"msp-verify/evidence"
	"msp-verify/internal/term"
	"msp-verify/runner/internal/demo"
	"msp-verify/runner/internal/scratch"
)

// LayDemo writes the demo checkout, with a sound connector and an old-style one, into dir.
func LayDemo(dir string) error {
	err := demo.Lay(dir)
	if errors.Is(err, fs.ErrExist) {
		return usagef("%s holds the demo already; name a new folder, or verify it with `%s`", dir, term.Command("msp-verify", "run", "--all", "--repo", dir))
	}
	return err
}

// Demo verifies the demo checkout, in keep or else in a folder that it removes.
// It lists the verdicts that are not the expected ones.
func Demo(ctx context.Context, o Options, keep string) (surprises []string, err error) {
	o.Repo, o.All = keep, true
	if keep == "" {
		folder := scratch.New(scratch.Parent(false))
		defer func() { err = errors.Join(err, scratch.Remove(string(folder))) }()
		if err := folder.Make(); err != nil {
			return nil, err
		}
		o.Repo = string(folder)
	} else if tree, err := OpenCheckout(keep); err == nil && !slices.Contains(tree.Slugs(), demo.Sound) {
		return nil, usagef("%s is in the checkout %s; name a folder outside it", keep, tree.Root())
	}
	if err := LayDemo(o.Repo); err != nil {
		return nil, err
	}
	runs, err := Run(ctx, o)
	for _, run := range runs {
		surprises = append(surprises, run.HarnessProblems...)
		for _, feature := range evidence.Features()[:6] {
			want := evidence.Pass
			if run.Slug == demo.OldStyle && feature.Number >= 3 {
				want = evidence.Fail
			}
			if got := run.Features[feature.ID].Verdict; got != want {
				surprises = append(surprises, fmt.Sprintf("%s got %s for %s, and should get %s", run.Slug, got, feature.ID, want))
			}
		}
	}
	return surprises, err
}
