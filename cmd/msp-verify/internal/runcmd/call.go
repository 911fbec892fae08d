package runcmd

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"msp-verify/cmd/msp-verify/internal/cli"
	"msp-verify/internal/term"
	"msp-verify/runner"
)

func callCommand() *cobra.Command {
	var o runner.Options
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "call --slug S TOOL [JSON] [-- COMMAND...]",
		Short: "Make one tool call in the sandbox, and show what came of it",
		Long: `Call one tool after a sync, under the tracer, and show its answer, its requests, the programs
that it started and any harm. Each finding of hostile-arguments comes with such a command.

In the arguments, {{folder}} stands for a folder of the user's, {{prefix}} for the start of a name in
the working folder, {{vendor}} for the vendor and {{host}} for a listener that is not the vendor.
A file such as {{folder}}/notes.json is planted first. All are inside the sandbox. Nothing is kept.

Exit codes: 0 no harm was seen, 1 harm was seen, 2 the call could not be made or watched.`,
		Example: `  msp-verify call --slug zammad export '{"output": "{{folder}}/notes.json"}'`,
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash > 0 && dash < len(args) && !strings.HasPrefix(args[dash], "{") {
				o.Command = args[dash:]
			}
			return cobra.RangeArgs(1, 2)(cmd, args[:len(args)-len(o.Command)])
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := place(cmd, &o); err != nil {
				return err
			}
			o.Progress = withoutProgressLine(cmd)
			report, err := runner.Call(cmd.Context(), o, args[0], append(slices.Clone(args[:len(args)-len(o.Command)]), "{}")[1])
			if err != nil {
				return exit(exitUnjudged, err)
			}
			if asJSON {
				err = cli.JSON(cmd.OutOrStdout(), report)
			} else {
				showCall(cmd.OutOrStdout(), report)
			}
			if err != nil || len(report.Findings) == 0 {
				return err
			}
			return cli.Exit(1, nil)
		},
	}
	addConnectorFlags(cmd, &o, "the connector's `slug`")
	addSandboxFlags(cmd, &o)
	addDrivingFlags(cmd, &o)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func showCall(out io.Writer, report runner.CallReport) {
	say := func(label, text string) { fmt.Fprintln(out, labelled(label, text)) }
	say("call", report.Tool+" "+string(report.Arguments))
	for _, argv := range report.Started {
		say("started", term.Command(argv...))
	}
	for _, e := range report.Exchanges {
		fmt.Fprintln(out, exchangeLine(e))
	}
	say(map[bool]string{false: "answer", true: "error"}[report.IsError], report.AnswerHead)
	for _, check := range slices.Sorted(maps.Keys(report.Findings)) {
		say("FAIL", check+": the arguments made the connector "+report.Findings[check])
	}
}
