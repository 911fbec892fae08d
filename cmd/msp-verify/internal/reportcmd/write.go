package reportcmd

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"msp-verify/cmd/msp-verify/internal/cli"
	"msp-verify/evidence/baseline"
	"msp-verify/internal/term"
)

func writeCommand() *cobra.Command {
	var (
		chosen selection
		file   baselineFile
		reason filled
	)
	cmd := &cobra.Command{
		Use:   "write [FILE]",
		Short: "Make the baseline accept what the newest results show",
		Long: `Make the baseline accept what the newest results show: add each FAIL, finding and
ERROR, remove what is cured, and record what held. Entries of whatever was not run
stay as they are. So do those that are no longer checked, which are named, unless
--remove-unchecked gives the reason that a reviewer will see.
Results from other code, from damaged evidence or from a run with a harness
problem are left out and named. With no result left, it exits 2.`,
		Example: `  msp-verify baseline write
  msp-verify baseline write --slug helpdesk
  msp-verify baseline write --slug helpdesk --remove-unchecked "the connector no longer writes"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if reason != "" && strings.TrimSpace(string(reason)) == "" {
				return cli.Usagef("--remove-unchecked is blank; give the reason for the removal")
			}
			from, err := chosen.open(cmd, nil)
			if err != nil {
				return err
			}
			path, err := file.path(args, from)
			if err != nil {
				return err
			}
			if err := writeBaseline(cmd, from, path, string(reason)); err != nil {
				return cli.Exit(exitUndecided, err)
			}
			return nil
		},
	}
	chosen.add(cmd)
	file.add(cmd)
	cmd.Flags().Var(&reason, "remove-unchecked", "record all that is no longer checked as removed, for this `reason`")
	return cmd
}

func writeBaseline(cmd *cobra.Command, from *source, path, removalReason string) error {
	results, err := from.load(cmd.Context(), path)
	if err != nil {
		return err
	}
	warn := func(label string, lines []string) {
		for _, line := range lines {
			fmt.Fprintln(cmd.ErrOrStderr(), label, term.Line(term.Brief(line, 500)))
		}
	}
	runs, leftOut := results.Sound()
	warn("left out:", leftOut)
	warn("passed over:", results.PassedOver())
	if len(runs) == 0 {
		return errors.New("there is no result to write a baseline from; `msp-verify run --all` makes them")
	}
	written, err := baseline.Write(path, runs, removalReason)
	if err != nil {
		return err
	}
	printChanges(cmd, written.Lists)
	printChanges(cmd, written.Detail)
	if written.NewlyHeld > 0 {
		fmt.Fprintf(cmd.OutOrStdout(), "%d added to held in %s\n", written.NewlyHeld, term.Line(baseline.DetailPath(path)))
	} else if len(written.Lists)+len(written.Detail) == 0 {
		fmt.Fprintln(cmd.OutOrStdout(), "No entry changed in", term.Line(path))
	}
	warn("left out:", written.LeftOut)
	warn("kept, though no longer checked:", written.Unchecked)
	if len(written.Unchecked) > 0 {
		fmt.Fprintln(cmd.ErrOrStderr(), "The gate fails until each is checked again, or --remove-unchecked REASON records its removal.")
	}
	return nil
}
