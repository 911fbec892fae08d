package runcmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"msp-verify/cmd/msp-verify/internal/cli"
	"msp-verify/evidence"
	"msp-verify/internal/term"
)

// EvidenceVerify is the command `evidence verify`.
func EvidenceVerify() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "verify RUN_DIR",
		Short:   "Check a connector run's files against its manifest",
		Long:    "Exit 1, and name them, when any files of the run folder were changed, added or removed since the run ended.",
		Example: "  msp-verify evidence verify .verify-evidence/zammad/20261101T090000Z-4242",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			damage, err := evidence.VerifySeal(args[0])
			switch {
			case err != nil:
			case asJSON:
				err = cli.JSON(cmd.OutOrStdout(), append([]evidence.Damage{}, damage...))
			case len(damage) == 0:
				fmt.Fprintln(cmd.OutOrStdout(), "intact: every file matches the manifest")
			default:
				for _, d := range damage {
					fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", d.Change, term.Line(d.File))
				}
			}
			if err != nil || len(damage) > 0 {
				return cli.Exit(exitFailed, err)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the damaged files as a JSON array")
	return cmd
}
