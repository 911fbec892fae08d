package runner

import (
	"context"
	"io"

	"msp-verify/runner/internal/dispatch"
	"msp-verify/runner/internal/subject/standalone"
	"msp-verify/runner/internal/wire"
	"msp-verify/vendorsim"
)

// Terminal is the user's end of a shell.
type Terminal struct {
	In       io.Reader
	Out, Err io.Writer
	// Rows and Columns are set when In is a terminal.
	Rows, Columns uint16
	// Attach, when set, is called once the sandbox is ready. What it returns is called when the shell has exited.
	Attach func() (detach func())
	// Sent, when set, gets what the shell sends to the vendor and to other hosts, and the number that came too fast to be kept.
	// It is never called during a write to Out or Err.
	Sent func(exchanges []Exchange, missed int)
}

// Exchange is a request to the vendor, or a refused one for another host. It holds no secret.
type Exchange = vendorsim.Exchange

// Shell runs argv, or else o.Command or bash, in the sandbox of the one subject that o selects. It returns the exit code.
func Shell(ctx context.Context, o Options, argv []string, terminal Terminal) (code int, err error) {
	if o.takesAsServer(argv) {
		o.Command, argv = argv, nil
	}
	itself := len(o.Command) > 0 && len(argv) == 0
	result, err := once(ctx, o, "shell", false, func(d *dispatch.Dispatcher, job wire.Job) (wire.Result, error) {
		if job.Shell = (&wire.Shell{Argv: argv, Server: itself, Followed: terminal.Sent != nil}); terminal.Rows > 0 {
			job.Shell.Size = &wire.Size{Rows: terminal.Rows, Columns: terminal.Columns}
		}
		if terminal.Attach != nil {
			defer terminal.Attach()()
		}
		return d.Do(ctx, 0, job, dispatch.Attendant{Keys: readKeys(terminal.In), Screen: terminal.show, Taken: terminal.tell})
	})
	return result.ShellExit, err
}

// takesAsServer reports whether a shell's command is the server's, as it would be for a run.
func (o Options) takesAsServer(argv []string) bool {
	switch {
	case len(o.Command) > 0 || o.Dir+o.Bundle+o.MCPConfig != "":
		return false
	case o.Image != "":
		return standalone.NamesFile(argv)
	}
	return len(o.Slugs) == 0 || len(o.Env)+len(o.VendorHosts) > 0
}

func (t Terminal) show(screen wire.Screen) {
	out := t.Out
	if screen.Error {
		out = t.Err
	}
	_, _ = out.Write(screen.Data) // a closed pipe is the reader's choice
}

func (t Terminal) tell(taken vendorsim.Taken) { t.Sent(taken.Exchanges, taken.Missed) }

func readKeys(in io.Reader) <-chan wire.Keys {
	keys := make(chan wire.Keys)
	go func() {
		defer close(keys)
		for {
			data := make([]byte, 32<<10)
			n, err := in.Read(data)
			if keys <- (wire.Keys{Data: data[:n], End: err != nil}); err != nil {
				return
			}
		}
	}()
	return keys
}
