package runner

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"msp-verify/evidence"
	"msp-verify/runner/internal/adapter"
	"msp-verify/runner/internal/subject/checkout"
	"msp-verify/runner/internal/subject/standalone"
	"msp-verify/runner/internal/verify"
)

// plan is what a run will do.
type plan struct {
	// root is the checkout, the folder of --dir, or the working folder.
	root, evidenceRoot string
	targets            []verify.Target
	// omissions say why less is run than the user may think.
	omissions []string
	// standalone says that the project is the user's own, which knows nothing of our evidence.
	standalone bool
	keys       verify.Keys
}

// ignoresItself reports whether the evidence root gets a .gitignore. A folder that the user had before may hold their own files.
func (p plan) ignoresItself() bool {
	_, missing := os.Stat(p.evidenceRoot)
	return p.standalone && (missing != nil || filepath.Base(p.evidenceRoot) == evidence.DefaultRoot)
}

// ignoreEvidence reports no error, since writing the evidence will.
func (p plan) ignoreEvidence() {
	path := filepath.Join(p.evidenceRoot, ".gitignore")
	if _, missing := os.Lstat(path); missing != nil && p.ignoresItself() && os.MkdirAll(p.evidenceRoot, 0o755) == nil {
		_ = os.WriteFile(path, []byte("*\n"), 0o644)
	}
}

func makePlan(ctx context.Context, o Options) (plan, error) {
	features, err := o.features()
	if err != nil {
		return plan{}, err
	}
	choose := planCheckout
	if o.standalone() {
		choose = planStandalone
	} else if o.Dir != "" {
		choose = planDir
	}
	p, err := choose(ctx, o)
	if err != nil {
		return plan{}, err
	}
	if p.evidenceRoot, err = filepath.Abs(cmp.Or(o.EvidenceRoot, p.evidenceRoot)); err != nil {
		return plan{}, err
	}
	if o.Spec != "" {
		if len(p.targets) > 1 {
			return plan{}, usagef("--spec describes one vendor, and %d connectors are chosen; name each one's spec in its verify.yaml", len(p.targets))
		}
		if _, err := os.Stat(o.Spec); err != nil {
			return plan{}, usagef("--spec takes a file on this machine: %w", err)
		}
	}
	if o.Failed && len(o.Features) == 0 {
		features = evidence.Features()
	}
	if o.Failed && len(p.targets) > 0 && !slices.ContainsFunc(p.targets, p.hasResult) {
		p.omissions = append(p.omissions, "--failed finds no earlier result in "+p.evidenceRoot+"; run without it first, or name the evidence with --evidence-root")
	}
	for i := range p.targets {
		p.targets[i].Features = features
		if o.Failed {
			if p.targets[i].Features, err = lastFailed(p.evidenceRoot, p.targets[i].Slug, features); err != nil {
				return plan{}, err
			}
		}
	}
	p.targets = slices.DeleteFunc(p.targets, func(t verify.Target) bool { return len(t.Features) == 0 })
	return p, nil
}

func (p plan) hasResult(t verify.Target) bool {
	folders, _ := evidence.FoldersOf(p.evidenceRoot, t.Slug) // lastFailed reports what cannot be read
	return len(folders) > 0
}

func planStandalone(_ context.Context, o Options) (plan, error) {
	choice, err := standalone.Open(o.request())
	if err != nil {
		return plan{}, usageError{err}
	}
	p := plan{root: choice.Root, evidenceRoot: filepath.Join(choice.Root, evidence.DefaultRoot), omissions: choice.Omissions, standalone: true}
	for _, server := range choice.Servers {
		p.targets = append(p.targets, verify.Target{Slug: server.Slug, Adapter: adapter.Server{Server: server}})
	}
	slices.SortFunc(p.targets, func(a, b verify.Target) int { return cmp.Compare(a.Slug, b.Slug) })
	return p, nil
}

func planDir(_ context.Context, o Options) (plan, error) {
	connector, err := checkout.OpenDir(o.Dir)
	if err != nil {
		return plan{}, usageError{err}
	}
	only := verify.Target{Slug: connector.Slug, Adapter: adapter.Connector(func() (*checkout.Connector, error) { return connector, nil })}
	return plan{root: connector.Dir, evidenceRoot: filepath.Join(connector.Dir, evidence.DefaultRoot), targets: []verify.Target{only}}, nil
}

func planCheckout(ctx context.Context, o Options) (plan, error) {
	narrowed := o.Failed || o.ChangedSince != "" || o.Press != "" || o.Shard != ""
	switch {
	case len(o.Slugs) == 0 && !o.All && !narrowed:
		return plan{}, usagef("say what to verify: --slug S, --all, --changed-since REF, --failed, --dir PATH, --mcp-config FILE, --image NAME, --bundle FILE, or a server's command after --")
	case len(o.Slugs) > 0 && o.All:
		return plan{}, usagef("give --slug or --all, not both")
	}
	tree, err := checkout.Find(o.Repo)
	if errors.Is(err, ErrNoCheckout) {
		return plan{}, usageError{err}
	}
	if err != nil {
		return plan{}, err
	}
	slugs := slices.Compact(slices.Sorted(slices.Values(o.Slugs)))
	if len(slugs) == 0 {
		if slugs = tree.Slugs(); len(slugs) == 0 {
			return plan{}, usagef("%s has no connectors to verify", tree.Root)
		}
	}
	keep, err := selection(ctx, tree, o)
	if err != nil {
		return plan{}, usageError{err}
	}
	p := plan{root: tree.Root, evidenceRoot: filepath.Join(tree.Root, evidence.DefaultRoot)}
	if len(o.Slugs) == 0 {
		p.omissions = tree.Incomplete()
	}
	for _, slug := range slugs {
		if err := tree.Check(slug); err != nil {
			return plan{}, usageError{err}
		}
		if keep(slug) {
			p.targets = append(p.targets, verify.Target{Slug: slug, Size: tree.CatalogueSize(slug), Adapter: adapter.Connector(func() (*checkout.Connector, error) { return tree.Connector(slug) })})
		}
	}
	return p, nil
}

// selection tests a slug against --shard, --changed-since and --press.
func selection(ctx context.Context, tree *checkout.Checkout, o Options) (func(slug string) bool, error) {
	var tests []func(string) bool
	if o.Shard != "" {
		inShard, err := checkout.ParseShard(o.Shard)
		if err != nil {
			return nil, err
		}
		tests = append(tests, inShard)
	}
	if o.ChangedSince != "" {
		changed, err := tree.ChangedSince(ctx, o.ChangedSince)
		if err != nil {
			return nil, err
		}
		tests = append(tests, func(slug string) bool { return slices.Contains(changed, slug) })
	}
	if o.Press != "" {
		meets, err := checkout.ParsePress(o.Press)
		if err != nil {
			return nil, err
		}
		tests = append(tests, func(slug string) bool {
			// One that cannot be read stays in, to be reported.
			connector, err := tree.Connector(slug)
			return err != nil || meets(connector.PressVersion)
		})
	}
	return func(slug string) bool {
		return !slices.ContainsFunc(tests, func(test func(string) bool) bool { return !test(slug) })
	}, nil
}
