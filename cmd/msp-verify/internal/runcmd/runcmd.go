// Package runcmd holds the commands that drive connectors, and those that look after the machine they run on.
package runcmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"msp-verify/cmd/msp-verify/internal/cli"
	"msp-verify/runner"
)

// A verdict's exit codes. Unjudged is also for a run that could not start.
const (
	exitFailed   = 1
	exitUnjudged = 2
)

// Commands returns the package's commands. projectChecks gives doctor its section on the task layer.
func Commands(witness cli.Witness, projectChecks func(ctx context.Context, dir string) []cli.Diagnosis) []*cobra.Command {
	commands := []*cobra.Command{
		runCommand(witness), demoCommand(), selftestCommand(), doctorCommand(projectChecks), shellCommand(), callCommand(), cleanupCommand(), cacheCommand(),
	}
	for _, cmd := range commands {
		cmd.GroupID = cli.GroupConnectors
	}
	return commands
}

// exit gives an error from the runner its exit code.
func exit(otherwise int, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, runner.ErrUsage):
		return cli.Exit(cli.ExitUsage, err)
	}
	return cli.Exit(otherwise, err)
}

func addSandboxFlags(cmd *cobra.Command, o *runner.Options) {
	flags := cmd.Flags()
	flags.StringVar(&o.Runtime, "runtime", "", "`auto|docker|native`; auto takes Docker when an engine answers (default: $MSP_VERIFY_RUNTIME, or auto)")
	flags.StringVar(&o.Network, "network", "none", "Docker's network for a connector: `none|internal`")
	flags.StringVar(&o.EgressGuard, "egress-guard", "sandbox", "`sandbox|proxy-env`; proxy-env allows an unproved guard where no seal can be had")
	flags.StringVar(&o.BaseImage, "base-image", "", "the sandbox's base `image`, or host for this machine's own programs (default: $MSP_VERIFY_BASE_IMAGE, or Debian slim)")
	complete(cmd, "runtime", "auto", "docker", "native")
	complete(cmd, "network", "none", "internal")
	complete(cmd, "egress-guard", "sandbox", "proxy-env")
}

func addConnectorFlags(cmd *cobra.Command, o *runner.Options, slugUsage string) {
	cmd.Flags().StringArrayVar(&o.Slugs, "slug", nil, slugUsage)
	cmd.Flags().StringVar(&o.Dir, "dir", "", "in place of a checkout, the `folder` of a freshly generated connector, or of a verify.yaml that names a server")
	cmd.Flags().StringVar(&o.Image, "image", "", "the OCI `image` of a server, or of its command's interpreter")
	cmd.Flags().StringVar(&o.Bundle, "bundle", "", "a server's MCPB `file`")
	cmd.Flags().StringVar(&o.MCPConfig, "mcp-config", "", "a client's configuration `file`, each of whose local servers is verified")
	cmd.Flags().StringArrayVar(&o.Env, "env", nil, "a server's variable: `NAME` for a stand-in, or NAME=VALUE with {{vendor}} or {{secret}} (repeatable)")
	cmd.Flags().StringArrayVar(&o.VendorHosts, "vendor-host", nil, "a `host` as which the simulator answers a server (repeatable)")
	// Registering fails only for a flag that is not defined.
	_ = cmd.RegisterFlagCompletionFunc("slug", func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
		tree, err := runner.OpenCheckout(cli.Repo(cmd))
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return tree.Slugs(), cobra.ShellCompDirectiveNoFileComp
	})
}

// commandAfterDash takes what follows -- as a server's command, and allows nothing before it.
func commandAfterDash(o *runner.Options) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
			return fmt.Errorf("unknown command %q for %q; a server's command goes after --", args[0], cmd.CommandPath())
		}
		o.Command = args
		return nil
	}
}

func complete(cmd *cobra.Command, flag string, words ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

// place adds the top-level flags to o. It refuses an empty value, which most often is an unset variable in a script.
func place(cmd *cobra.Command, o *runner.Options) (err error) {
	for _, name := range []string{"repo", "evidence-root", "dir", "changed-since", "press", "shard", "features", "keep", "run", "image", "bundle", "mcp-config", "key", "sign-key"} {
		if flag := cmd.Flags().Lookup(name); flag != nil && flag.Changed && slices.Contains([]string{"", "[]", `[""]`}, flag.Value.String()) {
			return cli.Usagef("--%s is empty", name)
		}
	}
	o.Repo = cli.Repo(cmd)
	o.EvidenceRoot, err = cli.EvidenceRoot(cmd)
	return err
}

func addSpecFlag(cmd *cobra.Command, o *runner.Options) {
	cmd.Flags().StringVar(&o.Spec, "spec", "", "the `file` that describes the vendor's API (default: the connector's own)")
}

func addDrivingFlags(cmd *cobra.Command, o *runner.Options) {
	addSpecFlag(cmd, o)
	cmd.Flags().DurationVar(&o.StepTimeout, "step-timeout", time.Minute, "the `time` that a command or an MCP request gets")
}
