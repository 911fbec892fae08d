package runcmd

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"msp-verify/cmd/msp-verify/internal/cli"
	"msp-verify/cmd/msp-verify/internal/recordas"
	"msp-verify/cmd/msp-verify/internal/reportcmd"
	"msp-verify/evidence"
	"msp-verify/internal/features"
	"msp-verify/runner"
)

type runFlags struct {
	runner.Options
	gate reportcmd.GateFlags
	task cli.TaskFlags
	json bool
}

func runCommand(witness cli.Witness) *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [flags] [-- COMMAND...]",
		Short: "Verify connectors, or any MCP server, in sealed sandboxes",
		Long: `Build each connector, drive its features in sealed sandboxes beside a simulated
vendor, and keep the evidence. Any other MCP server is named by its command, --image,
--bundle or --mcp-config, and gets every feature that applies to it.

Exit 0 when every feature passed or was skipped, 1 for a FAIL, 2 when something
could not be judged, and 64 for a bad command line. With --baseline, the gate
decides the code.`,
		Example: `  msp-verify run --slug zammad
  msp-verify run --slug zammad --features 3,4 --runtime native
  msp-verify run --slug zammad --sign-key ~/keys/verify.pem
  msp-verify run --dir ./acme-pp-cli --deep
  msp-verify run --dir ./acme-pp-cli --features all --spec openapi.yaml
  msp-verify run --changed-since origin/main --baseline tools/maintainer/verify_baseline.json
  msp-verify run --env ACME_TOKEN --env ACME_URL='{{vendor}}' -- node dist/server.js
  msp-verify run --env WEATHER_TOKEN --vendor-host api.weather.example --save -- uvx weather-mcp
  msp-verify run --mcp-config .mcp.json`,
		Args: commandAfterDash(&f.Options),
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd, witness) },
	}
	addConnectorFlags(cmd, &f.Options, "a connector's `slug`, or the name of a server (repeatable)")
	addSandboxFlags(cmd, &f.Options)
	flags := cmd.Flags()
	flags.BoolVar(&f.All, "all", false, "every connector of the checkout")
	flags.StringVar(&f.ChangedSince, "changed-since", "", "only connectors that a change since this git `ref` touches")
	flags.StringVar(&f.Press, "press", "", "only connectors whose press version meets this `constraint`, such as '<4.34'")
	flags.StringVar(&f.Shard, "shard", "", "only part `I/N` of the fleet")
	flags.BoolVar(&f.Failed, "failed", false, "the features whose last result was a FAIL or an ERROR, and those that it rests on")
	flags.StringSliceVar(&f.Features, "features", nil, "a `list` of feature numbers or ids, or all (default: 1 to 6 for a connector, and all for any other server)")
	flags.BoolVar(&f.Deep, "deep", false, "add features 7 to 15")
	flags.IntVarP(&f.Jobs, "jobs", "j", 0, "drive at most this `number` of connectors at once (default: as many as keep the engine's CPUs busy)")
	flags.BoolVar(&f.Reuse, "reuse", false, "take an earlier result when all that it depends on is identical")
	flags.StringVar(&f.Key, "key", "", "with --reuse, take only a result that is signed by the public key in this PEM `file`")
	flags.StringVar(&f.SignKey, "sign-key", "", "sign each run with the private key in this PEM `file`; --reuse then takes only what it has signed")
	flags.BoolVar(&f.KeepScratch, "keep-scratch", false, "keep the binaries and each feature's home")
	flags.BoolVar(&f.Gates, "gates", false, "first run the checkout's verify_all.sh, unconfined, and record its result")
	flags.BoolVar(&f.Save, "save", false, "write the server's command and flags to verify.yaml, for --dir")
	addDrivingFlags(cmd, &f.Options)
	flags.BoolVar(&f.json, "json", false, "print the verdicts as a JSON array")
	f.gate.Add(cmd)
	f.task.Add(cmd)
	complete(cmd, "features", features.Names()...)
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, witness cli.Witness) error {
	ctx := cmd.Context()
	if err := place(cmd, &f.Options); err != nil {
		return err
	}
	if cmd.Flags().Changed("jobs") && f.Jobs < 1 {
		return cli.Usagef("--jobs must be at least 1")
	}
	if f.StepTimeout == 0 { // to the runner, zero is the default
		return cli.Usagef("--step-timeout must be from 1s to 1h")
	}
	gate, err := f.gate.Open(ctx, f.Repo)
	if err != nil {
		return err
	}
	record, err := f.task.Begin(ctx, witness, cmp.Or(f.Dir, f.Repo))
	if err != nil {
		return err
	}
	if (f.Deep || len(f.Features) > 0) && os.Getenv("GOGC") == "" {
		// What a sweep sees is kept until the checks, and by default the heap would be twice that.
		defer debug.SetGCPercent(debug.SetGCPercent(25))
	}
	display := newDisplay(cmd, f.json || gate.Applies())
	f.Progress = display.show
	runs, runErr := runner.Run(ctx, f.Options)
	display.clear()
	if runErr != nil && len(runs) == 0 {
		return exit(exitUnjudged, runErr)
	}

	prose := cmd.OutOrStdout()
	if f.json {
		prose = cmd.ErrOrStderr()
		runErr = errors.Join(runErr, cli.JSON(cmd.OutOrStdout(), append([]*evidence.Run{}, runs...)))
	}
	if len(runs) == 0 {
		fmt.Fprintln(prose, "Nothing to verify: the selection holds no connector.")
		return exit(exitUnjudged, runErr)
	}
	results, code := gate.Decide(runs)
	if runErr != nil {
		code = exitUnjudged
	}
	if f.json {
		_ = results.WriteFindings(prose) // as in conclude
	} else {
		display.conclude(prose, results, runs)
		fmt.Fprintln(prose, exitLine(code, gate.Applies()))
	}
	if runErr != nil {
		return cli.Exit(code, runErr)
	}
	seen := cli.Observation{Argv: recordas.Run(f.Options, runs), ExitCode: code}
	for _, run := range runs {
		seen.RunDirs = append(seen.RunDirs, run.RunDir)
	}
	if err := record(seen); err != nil {
		return err
	}
	return cli.Exit(code, nil)
}
