package reportcmd

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"msp-verify/cmd/msp-verify/internal/cli"
	"msp-verify/evidence/baseline"
	"msp-verify/internal/term"
)

func checkCommand() *cobra.Command {
	var (
		shrinks filled
		file    baselineFile
	)
	cmd := &cobra.Command{
		Use:   "check [FILE]",
		Short: "Check that the baseline is valid, and that it has not grown",
		Long: `Check that the baseline's files are valid, and with --shrinks that they allow no
more than at the ref: no entry or accepted finding was added, and nothing that held
was deleted without a recorded removal. A move from known_errors to connectors is
allowed. It exits 1 for a loosening, and 2 for a file or a ref that it cannot read.`,
		Example: "  msp-verify baseline check --shrinks origin/main",
		RunE: func(cmd *cobra.Command, args []string) error {
			from, err := new(selection).open(cmd, nil)
			if err != nil {
				return err
			}
			path, err := file.path(args, from)
			if err != nil {
				return err
			}
			return checkBaseline(cmd, from, path, string(shrinks))
		},
	}
	file.add(cmd)
	cmd.Flags().Var(&shrinks, "shrinks", "reject whatever allows more than the baseline at this git `ref`")
	return cmd
}

func checkBaseline(cmd *cobra.Command, from *source, path, ref string) error {
	gate, err := baseline.Open(cmd.Context(), path, ref)
	if err != nil {
		return cli.Exit(exitUndecided, err)
	}
	notes := gate.Notes()
	for _, slug := range gate.Slugs() {
		if from.inCheckout && !slices.Contains(from.options.Slugs, slug) {
			notes = append(notes, fmt.Sprintf("%q is no connector of this checkout; correct or remove its entries", slug))
		}
	}
	var added []baseline.Change
	for _, change := range gate.Additions() {
		// Nothing is left to check of a connector that is gone.
		if change.Slug != "" && change.Feature == "" && from.inCheckout && !slices.Contains(from.options.Slugs, change.Slug) {
			notes = append(notes, change.String()+", and no longer a connector of this checkout")
		} else {
			added = append(added, change)
		}
	}
	for _, note := range notes {
		fmt.Fprintln(cmd.ErrOrStderr(), "note:", term.Line(note))
	}
	if len(added) > 0 {
		printChanges(cmd, added)
		return cli.Exit(exitFailed, fmt.Errorf("the baseline has grown looser since %s; cure the connector instead of listing it, and record a deliberate removal with `msp-verify baseline write --remove-unchecked REASON`", ref))
	}
	verdict := "is valid"
	if ref != "" {
		verdict += " and has not grown since " + ref
	}
	fmt.Fprintln(cmd.OutOrStdout(), term.Line(path+" "+verdict+"."))
	return nil
}
