// Package signcmd holds the commands that sign a run's evidence and check it.
package signcmd

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"msp-verify/cmd/msp-verify/internal/cli"
	"msp-verify/evidence"
	"msp-verify/internal/attest"
	"msp-verify/internal/term"
)

const exitFailed = 1

// Sign is the command `evidence sign`.
func Sign() *cobra.Command {
	var keyFile string
	cmd := &cobra.Command{
		Use:   "sign RUN_DIR... --key FILE",
		Short: "Sign a connector run's evidence",
		Long: `Add ` + evidence.SignatureFile + ` to each run folder: an in-toto statement of what was
driven and what was found, in a DSSE envelope. Other keys' signatures stay.

Exit 1 when a folder is damaged, or reuses a result that this key has not signed.
The other folders are signed all the same.`,
		Example: `  openssl genpkey -algorithm ed25519 -out ~/keys/verify.pem
  msp-verify evidence sign .verify-evidence/zammad/20261101T090000Z-4242 --key ~/keys/verify.pem`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, runDirs []string) error {
			if keyFile == "" {
				return cli.Usagef("name the private key with --key; `openssl genpkey -algorithm ed25519 -out FILE` makes one")
			}
			key, err := attest.ReadPrivateKey(keyFile)
			if err != nil {
				return cli.Usagef("--key: %w", err)
			}
			var errs []error
			for _, dir := range runDirs {
				if _, err := attest.Sign(dir, key); err != nil {
					errs = append(errs, fmt.Errorf("%s is not signed: %w%s", term.Line(dir), err, hint(dir)))
					continue
				}
				fmt.Fprintf(cmd.OutOrStdout(), "signed %s with the key %s\n", term.Line(dir), key.Public().Fingerprint())
			}
			return failed(errors.Join(errs...))
		},
	}
	cmd.Flags().StringVar(&keyFile, "key", "", "the PEM `file` of a private key, P-256 or Ed25519")
	return cmd
}

func failed(err error) error {
	if err == nil {
		return nil
	}
	return cli.Exit(exitFailed, err)
}

// hint is for someone who has named a folder above a run's.
func hint(dir string) string {
	if _, err := os.Lstat(filepath.Join(dir, evidence.VerdictFile)); err == nil {
		return ""
	}
	runs, _ := evidence.FoldersOf(dir, "") // what cannot be read gives no hint
	if len(runs) == 0 {
		runs, _ = evidence.Folders(dir)
	}
	if len(runs) == 0 {
		return ""
	}
	return "; name a run's own folder, such as " + term.Line(runs[len(runs)-1])
}
