package reportcmd

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"msp-verify/cmd/msp-verify/internal/cli"
	"msp-verify/evidence/baseline"
	"msp-verify/internal/term"
)

func baselineCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "baseline",
		GroupID: cli.GroupConnectors,
		Short:   "Keep the list of failures that CI accepts",
		Long: `Keep the list of failures that CI accepts. It is ` + baseline.File + `
in the checkout, unless a command names another file. The deep features' entries
are in a file beside it whose name ends in _deep. A third, whose name ends in
.detail, has each accepted finding and what held.`,
		Example: `  msp-verify baseline write
  msp-verify baseline check --shrinks origin/main`,
	}
	cmd.AddCommand(writeCommand(), checkCommand())
	return cmd
}

// baselineFile is named by the argument, or by --baseline as for run and report.
type baselineFile struct{ flag filled }

func (b *baselineFile) add(cmd *cobra.Command) {
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.Flags().Var(&b.flag, "baseline", "the baseline `file` (default: "+baseline.File+" in the checkout)")
}

func (b *baselineFile) path(args []string, from *source) (string, error) {
	switch {
	case len(args) > 0 && (b.flag != "" || args[0] == ""):
		return "", cli.Usagef("name one baseline file")
	case len(args) > 0:
		return locate(args[0], from.repoDir), nil
	case b.flag != "":
		return locate(string(b.flag), from.repoDir), nil
	case !from.inCheckout:
		return "", cli.Usagef("this is no msp-skills checkout; name one with --repo, or name the baseline file")
	}
	return shortest(filepath.Join(from.repoDir, baseline.File)), nil
}

func printChanges(cmd *cobra.Command, changes []baseline.Change) {
	for _, change := range changes {
		fmt.Fprintln(cmd.OutOrStdout(), term.Line(change.String()))
	}
}
