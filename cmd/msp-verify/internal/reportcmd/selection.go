package reportcmd

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"msp-verify/cmd/msp-verify/internal/cli"
	"msp-verify/internal/attest"
	"msp-verify/runner"
)

// selection is the flags that narrow the connectors that should have a result, and the runs that count.
type selection struct {
	slugs        []string
	changedSince filled
	key          filled
}

func (s *selection) add(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&s.slugs, "slug", nil, "only this `connector` (repeatable)")
	cmd.Flags().Var(&s.changedSince, "changed-since", "only the connectors that changed since this git `ref`")
	cmd.Flags().Var(&s.key, "key", "trust only runs that are signed by the public key in this PEM `file`")
}

// open needs no checkout, unless a flag asks for one. Its errors carry their exit code.
func (s *selection) open(cmd *cobra.Command, roots []string) (*source, error) {
	from := &source{roots: append(roots, cli.EvidenceRoots(cmd)...), repoDir: cli.Repo(cmd)}
	from.options.Slugs, from.options.Only = s.slugs, len(s.slugs) > 0 || s.changedSince != ""
	if cmd.Flags().Changed("slug") && len(s.slugs) == 0 {
		return nil, cli.Usagef("--slug is empty; name a connector or leave the flag out")
	}
	if s.key != "" {
		key, err := attest.ReadPublicKey(string(s.key))
		if err != nil {
			return nil, cli.Usagef("--key: %w", err)
		}
		from.options.Signature = signedBy(key)
	}
	checkout, err := runner.OpenCheckout(from.repoDir)
	if errors.Is(err, runner.ErrNoCheckout) && !cmd.Flags().Changed("repo") && s.changedSince == "" {
		return from, nil
	} else if err != nil {
		return nil, cli.Exit(exitUndecided, err)
	}
	from.repoDir, from.inCheckout = checkout.Root(), true
	if head := checkout.Head(cmd.Context()); head != "unknown" {
		from.options.Head = head
	}
	from.options.Slugs = checkout.Slugs()
	if strings.HasSuffix(from.options.Head, "(dirty)") {
		from.options.Edited = checkout.Edited(cmd.Context())
	}
	for _, slug := range s.slugs {
		if !slices.Contains(from.options.Slugs, slug) {
			return nil, cli.Usagef("%q is no connector of %s", slug, checkout.Root())
		}
	}
	if s.changedSince != "" {
		if from.options.Slugs, err = checkout.ChangedSince(cmd.Context(), string(s.changedSince)); err != nil {
			return nil, cli.Exit(exitUndecided, err)
		}
	}
	from.options.Slugs = slices.DeleteFunc(from.options.Slugs, func(slug string) bool { return len(s.slugs) > 0 && !slices.Contains(s.slugs, slug) })
	return from, nil
}
