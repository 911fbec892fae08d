package runcmd

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"msp-verify/cmd/msp-verify/internal/cli"
	"msp-verify/evidence"
	"msp-verify/internal/term"
	"msp-verify/runner"
)

func demoCommand() *cobra.Command {
	var o runner.Options
	var keep string
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Verify two built-in connectors, with no checkout",
		Long: `Lay out a small checkout and verify it: helpdesk is sound and passes all six
features, and legacy is old-style and fails 3 to 6. Exit 0 when both got those verdicts.`,
		Example: `  msp-verify demo
  msp-verify demo --keep ./demo && msp-verify report --repo ./demo`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := place(cmd, &o); err != nil {
				return err
			}
			display, runs := newDisplay(cmd, true), []evidence.Run{}
			o.Progress = func(e runner.Event) {
				if display.told[e.Message] = true; e.Run != nil {
					runs = append(runs, *e.Run)
					e.Run, e.Slow = nil, false
				}
				display.show(e)
			}
			surprises, err := runner.Demo(cmd.Context(), o, keep)
			display.clear()
			display.results = cmd.OutOrStdout()
			slices.SortFunc(runs, func(a, b evidence.Run) int { return strings.Compare(a.Slug, b.Slug) })
			for _, run := range runs {
				if keep == "" {
					run = withoutPlaces(run)
				}
				display.summarise(run)
			}
			if err != nil {
				return exit(exitUnjudged, err)
			}
			if len(surprises) > 0 {
				return cli.Exit(exitFailed, errors.New("the demo did not go as it should:\n  "+strings.Join(surprises, "\n  ")))
			}
			fmt.Fprintln(cmd.OutOrStdout(), "As expected: helpdesk passed all six features, and legacy failed 3 to 6.")
			next := "To keep the two connectors and try commands on them: " + term.Command(os.Args[0], "demo", "--keep", "demo")
			if keep != "" {
				next = "The connectors and their evidence are in " + term.Line(keep) + ". Try: " + term.Line(term.Command(os.Args[0], "report", "--repo", keep))
			}
			fmt.Fprintln(cmd.OutOrStdout(), next)
			return nil
		},
	}
	cmd.Flags().StringVar(&keep, "keep", "", "lay the checkout out in this `folder`, and keep it")
	addSandboxFlags(cmd, &o)
	return cmd
}

// withoutPlaces takes out the paths and the commands that lead into a folder which is gone.
func withoutPlaces(run evidence.Run) evidence.Run {
	run.RunDir, run.Features = "", maps.Clone(run.Features)
	for id, result := range run.Features {
		result.Repeat = ""
		run.Features[id] = result
	}
	return run
}
