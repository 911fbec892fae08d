package runcmd

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"msp-verify/cmd/msp-verify/internal/cli"
	"msp-verify/internal/term"
	"msp-verify/runner"
)

func doctorCommand(projectChecks func(context.Context, string) []cli.Diagnosis) *cobra.Command {
	var o runner.Options
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor [flags] [-- COMMAND...]",
		Short: "Check that a run could work here, and name each fix",
		Long: `Check Go, the connectors, the engine and image, the seal, the evidence root and
leftovers. A standalone server, named as for run, is started once in a sandbox.
It changes nothing in the checkout. Exit 1 when a check fails.`,
		Example: `  msp-verify doctor
  msp-verify doctor --slug zammad --json
  msp-verify doctor --mcp-config .mcp.json`,
		Args: commandAfterDash(&o),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := place(cmd, &o); err != nil {
				return err
			}
			o.Progress = newDisplay(cmd, true).show
			checks, err := runner.Doctor(cmd.Context(), o)
			if err != nil {
				return exit(exitFailed, err)
			}
			for _, check := range projectChecks(cmd.Context(), o.Repo) {
				checks = append(checks, runner.Diagnosis(check))
			}
			healthy := !slices.ContainsFunc(checks, func(d runner.Diagnosis) bool { return d.Status == "fail" })
			if asJSON {
				err = cli.JSON(cmd.OutOrStdout(), struct {
					OK     bool               `json:"ok"`
					Checks []runner.Diagnosis `json:"checks"`
				}{healthy, checks})
			} else {
				printDiagnoses(cmd, checks)
			}
			if !healthy || err != nil {
				return cli.Exit(exitFailed, err)
			}
			return nil
		},
	}
	addConnectorFlags(cmd, &o, "look at this `slug` in full (default: the troubles of all)")
	addSandboxFlags(cmd, &o)
	addDrivingFlags(cmd, &o)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printDiagnoses(cmd *cobra.Command, checks []runner.Diagnosis) {
	const indent = "\n                     "
	for _, d := range checks {
		text := d.Message
		if d.Fix != "" {
			text += "\nfix: " + d.Fix
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%-5s %-14s %s\n", d.Status, term.Line(d.Name), strings.ReplaceAll(term.Text(text), "\n", indent))
	}
}
