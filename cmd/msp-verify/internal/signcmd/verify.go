package signcmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"msp-verify/cmd/msp-verify/internal/cli"
	"msp-verify/evidence"
	"msp-verify/internal/term"
)

type verifyFlags struct {
	key      string
	subjects []string
	json     bool
}

// Verify is the command `evidence verify`.
func Verify() *cobra.Command {
	var f verifyFlags
	cmd := &cobra.Command{
		Use:   "verify RUN_DIR",
		Short: "Check a connector run's files against its manifest, and its signature",
		Long: `Exit 1, and name them, when any files of the run folder were changed, added or removed since the run ended.

Anyone can write a manifest. With --key, also exit 1 unless that key has signed the
folder as it is now. Exit 0 says that the evidence is genuine, not that it is a PASS.`,
		Example: `  msp-verify evidence verify .verify-evidence/zammad/20261101T090000Z-4242
  msp-verify evidence verify .verify-evidence/zammad/20261101T090000Z-4242 --key verify.pub --subject zammad-mcp`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case f.key != "":
				return f.checkSignature(cmd.OutOrStdout(), args[0])
			case cmd.Flags().Changed("key"): // an unset variable must not switch the check off
				return cli.Usagef("--key is empty")
			case cmd.Flags().Changed("subject"):
				return cli.Usagef("--subject needs --key, since anyone can write a file's hash into unsigned evidence")
			}
			return f.checkManifest(cmd, args[0])
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.key, "key", "", "demand a signature by the public key in this PEM `file`")
	flags.StringArrayVar(&f.subjects, "subject", nil, "with --key, exit 1 unless the run drove this binary, bundle or package `file` (repeatable)")
	flags.BoolVar(&f.json, "json", false, "print the damaged files as a JSON array, or with --key the outcome as an object")
	return cmd
}

func (f *verifyFlags) checkManifest(cmd *cobra.Command, runDir string) error {
	damage, err := evidence.VerifySeal(runDir)
	switch {
	case err != nil:
	case f.json:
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
}
