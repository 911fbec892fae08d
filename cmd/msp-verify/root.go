package main

import (
	"runtime/debug"

	"github.com/spf13/cobra"

	"msp-verify/cmd/msp-verify/internal/checkcmd"
	"msp-verify/cmd/msp-verify/internal/cli"
	"msp-verify/cmd/msp-verify/internal/explaincmd"
	"msp-verify/cmd/msp-verify/internal/mcpcmd"
	"msp-verify/cmd/msp-verify/internal/reportcmd"
	"msp-verify/cmd/msp-verify/internal/runcmd"
	"msp-verify/cmd/msp-verify/internal/signcmd"
	"msp-verify/cmd/msp-verify/internal/taskcmd"
)

// version is set by the Makefile.
var version string

func newRoot() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := cli.NewRoot()
	root.Short = "Prove that connectors behave, that checks ran and that a task may ship"
	root.Long = `msp-verify proves work instead of trusting it. It drives msp-skills connectors in
sealed sandboxes against a simulated vendor and keeps the evidence. On that rest
receipts for a project's checks, and verdicts on whether a task may ship.`
	root.Example = `  msp-verify demo
  msp-verify run --slug zammad
  msp-verify report`
	root.Version = buildVersion()

	root.AddCommand(runcmd.Commands(taskcmd.Witness(), taskcmd.ProjectChecks)...)
	root.AddCommand(reportcmd.Commands()...)
	root.AddCommand(explaincmd.Command())
	root.AddCommand(checkcmd.Commands(taskcmd.Witness(), taskcmd.StartOfChange)...)
	root.AddCommand(taskcmd.Commands(signcmd.Sign(), signcmd.Verify(), reportcmd.EvidencePrune())...)
	root.AddCommand(mcpcmd.Commands(taskcmd.ProjectChecks)...)
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
