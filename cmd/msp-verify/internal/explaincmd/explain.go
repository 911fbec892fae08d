// Package explaincmd is `msp-verify explain`, which prints what a feature catches and how.
package explaincmd

import (
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"

	"msp-verify/cmd/msp-verify/internal/cli"
	"msp-verify/evidence"
	"msp-verify/internal/features"
)

// Command returns `explain`.
func Command() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "explain [FEATURE]",
		GroupID: cli.GroupConnectors,
		Short:   "Say what a feature catches, how it is tried, and how to cure its findings",
		Long: `FEATURE is a number or an id. This prints its claim, its sub-checks with their severities,
what a PASS does not show, and why its findings matter. With no FEATURE, it lists them all.`,
		Example: `  msp-verify explain
  msp-verify explain write-sweep
  msp-verify explain 9 --json`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: complete,
		RunE:              func(cmd *cobra.Command, args []string) error { return run(cmd, args, asJSON) },
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func run(cmd *cobra.Command, args []string, asJSON bool) error {
	chosen := evidence.Features()
	if len(args) > 0 {
		f, found := features.Find(args[0])
		if !found {
			return unknown(args[0])
		}
		chosen = []evidence.Feature{f}
	}
	all := document{FormatVersion: 1}
	for _, f := range chosen {
		all.Features = append(all.Features, explain(f))
	}
	switch out := cmd.OutOrStdout(); {
	case asJSON:
		return cli.JSON(out, all)
	case len(args) == 0:
		return printList(out, all.Features)
	default:
		return printOne(out, all.Features[0])
	}
}

// unknown suggests the ids that hold the word, or else the nearest one if a slip of the hand explains it.
func unknown(word string) error {
	const shortest, slips = 3, 3
	all, typed := evidence.Features(), strings.ToLower(strings.TrimSpace(word))
	var near []string
	for _, f := range all {
		if len(typed) >= shortest && strings.Contains(f.ID, typed) || typed == f.Folder() {
			near = append(near, strconv.Quote(f.ID))
		}
	}
	distance := func(f evidence.Feature) int { return levenshtein.ComputeDistance(typed, f.ID) }
	if nearest := slices.MinFunc(all, func(a, b evidence.Feature) int { return distance(a) - distance(b) }); near == nil && distance(nearest) <= slips {
		near = []string{strconv.Quote(nearest.ID)}
	}
	if near == nil {
		return cli.Usagef("%q is not a feature; use a number from 1 to %d, or an id that `msp-verify explain` lists", word, len(all))
	}
	return cli.Usagef("%q is not a feature; did you mean %s?", word, strings.Join(near, " or "))
}

func complete(_ *cobra.Command, args []string, typed string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, f := range evidence.Features() {
		if len(args) == 0 && strings.HasPrefix(f.ID, strings.ToLower(typed)) {
			ids = append(ids, cobra.CompletionWithDesc(f.ID, features.About(f.ID).Catches))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}
