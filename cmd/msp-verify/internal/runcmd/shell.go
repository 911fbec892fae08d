package runcmd

import (
	"os"

	"github.com/spf13/cobra"
	xterm "golang.org/x/term"

	"msp-verify/cmd/msp-verify/internal/cli"
	"msp-verify/runner"
)

func shellCommand() *cobra.Command {
	var o runner.Options
	var noRequests bool
	cmd := &cobra.Command{
		Use:   "shell --slug S [-- COMMAND...]",
		Short: "Open a shell in a connector's sandbox",
		Long: `Open a shell, or run one command, in the sandbox: both binaries are on PATH, the
environment is wired and the simulator runs. Nothing is kept. The exit code is the shell's.

What the connector prints reaches your terminal as it is. Each request to the vendor adds a line
to stderr: its status, the names of the credentials that it carried, its method and path, and
the start of its body. So does each refused request for another host.

A standalone server is named as for run, and $MCP_SERVER holds its command. With nothing
else named, COMMAND is that server, and runs beside a copy of the working folder. So is
a COMMAND after --image that names a file of that folder.`,
		Example: `  msp-verify shell --slug zammad
  msp-verify shell --slug zammad -- zammad-cli doctor --json
  msp-verify shell --mcp-config .mcp.json --slug acme
  msp-verify shell --env ACME_TOKEN -- node dist/server.js`,
		RunE: func(cmd *cobra.Command, argv []string) error {
			if err := place(cmd, &o); err != nil {
				return err
			}
			o.Progress = withoutProgressLine(cmd)
			terminal := terminalOf(cmd)
			if !noRequests {
				showRequests(&terminal)
			}
			code, err := runner.Shell(cmd.Context(), o, argv, terminal)
			if err != nil {
				return exit(exitUnjudged, err)
			}
			return cli.Exit(code, nil)
		},
	}
	addConnectorFlags(cmd, &o, "the connector's `slug`")
	addSandboxFlags(cmd, &o)
	addSpecFlag(cmd, &o)
	cmd.Flags().BoolVar(&noRequests, "no-requests", false, "do not list the requests on stderr")
	return cmd
}

func showRequests(terminal *runner.Terminal) {
	log := &requestLog{out: terminal.Err, newline: "\n"}
	if terminal.Rows > 0 && xterm.IsTerminal(int(os.Stderr.Fd())) {
		log.newline = "\r\n"
	}
	terminal.Out, terminal.Err, terminal.Sent = log.beside(terminal.Out), log.beside(terminal.Err), log.show
}

// withoutProgressLine is for a command whose own output follows, under which such a line would stay.
func withoutProgressLine(cmd *cobra.Command) func(runner.Event) {
	return func(e runner.Event) {
		e.Total = 0
		newDisplay(cmd, true).show(e)
	}
}

func terminalOf(cmd *cobra.Command) runner.Terminal {
	terminal := runner.Terminal{In: cmd.InOrStdin(), Out: cmd.OutOrStdout(), Err: cmd.ErrOrStderr()}
	keyboard := int(os.Stdin.Fd())
	columns, rows, err := xterm.GetSize(int(os.Stdout.Fd()))
	if err != nil || !xterm.IsTerminal(keyboard) {
		return terminal
	}
	terminal.Rows, terminal.Columns = uint16(max(rows, 1)), uint16(columns)
	terminal.Attach = func() func() {
		before, err := xterm.MakeRaw(keyboard)
		if err != nil {
			return func() {} // the shell still works, a line at a time
		}
		return func() { _ = xterm.Restore(keyboard, before) }
	}
	return terminal
}
