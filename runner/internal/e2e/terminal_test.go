//go:build linux

package e2e

import (
	"io"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"msp-verify/runner/internal/demo"
)

// startOnTerminal returns the process, whose stdout is all that the screen shows, and the keyboard.
func (w *workspace) startOnTerminal(args ...string) (*process, *os.File) {
	w.t.Helper()
	control, terminal, err := pty.Open()
	must(w.t, err)
	w.t.Cleanup(func() { terminal.Close(); control.Close() })
	must(w.t, pty.Setsize(control, &pty.Winsize{Rows: 31, Cols: 107}))
	cmd := w.command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr.Setctty = terminal, terminal, terminal, true
	p := w.launch(cmd)
	go func() { _, _ = io.Copy(p.stdout, control) }() // it ends in an error, with the terminal
	return p, control
}

func (p *process) types(keyboard io.Writer, keys string) {
	p.t.Helper()
	_, err := io.WriteString(keyboard, keys)
	must(p.t, err)
}

func TestShellRunsACommandInTheWiredSandbox(t *testing.T) {
	eachSandbox(t, func(t *testing.T, w *workspace) {
		cmd := w.command(w.sandboxed("shell", "--slug", demo.Sound, "--", "bash", "-c",
			`helpdesk-cli --version; curl -fsS -o /dev/null "$HELPDESK_BASE_URL/tickets" -d "key=$HELPDESK_API_KEY" && echo vendor answers; cat >&2; echo "$1"
			curl -s https://elsewhere.invalid; exit 7`, "-", "a 'b' $c")...)
		cmd.Stdin = strings.NewReader("typed")
		r := w.launch(cmd).finish().exits(7)
		equal(t, "stdout", string(r.stdout.Bytes()), "helpdesk-cli 1.0.0\nvendor answers\na 'b' $c\n")
		mentions(t, string(r.stderr.Bytes()), "typed", "[HELPDESK_API_KEY] POST /tickets key=<", "refused   CONNECT elsewhere.invalid:443")
		if _, err := os.Stat(w.evidenceRoot()); err == nil {
			t.Error("shell wrote evidence")
		}
	})
}

func TestShellPassesOnALargeInputAndAnAbsentCommand(t *testing.T) {
	w := quickWorkspace(t)
	w.run(w.sandboxed("shell", "--slug", demo.Sound, "--", "absent")...).exits(127, "not found")
	for command, saying := range map[string]string{"wc -c": "8388608", "echo unread": "unread"} {
		cmd := w.command(w.sandboxed("shell", "--slug", demo.Sound, "--", "bash", "-c", command)...)
		cmd.Stdin = strings.NewReader(strings.Repeat("x", 8<<20))
		w.launch(cmd).finish().exits(0, saying)
	}
}

func TestAKilledShellEndsAlthoughItsInputIsUnread(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t).in(dockerNone)
	endless, err := os.Open("/dev/zero")
	must(t, err)
	defer endless.Close()
	cmd := w.command(w.sandboxed("shell", "--slug", demo.Sound, "--", "bash", "-c", "sleep 3; echo still here; sleep 600")...)
	cmd.Stdin = endless
	p := w.launch(cmd)
	p.awaitOutput("still here")
	p.kill()
	// A shell has no evidence folder, and `cleanup --stale` would disturb the other tests.
	for _, left := range p.strays() {
		if left.kind == "file" {
			must(t, os.RemoveAll(left.name))
		}
	}
}

func TestShellOnATerminal(t *testing.T) {
	eachSandbox(t, func(t *testing.T, w *workspace) {
		p, keyboard := w.startOnTerminal(w.sandboxed("shell", "--slug", demo.Sound)...)
		prompt := regexp.MustCompile(`helpdesk:~[$#] `) // a rootless engine runs it as root
		p.await("a prompt", func() bool { return prompt.MatchString(p.output()) })
		p.types(keyboard, `(echo "size $LINES $COLUMNS"; exec sleep 600)`+"\r")
		p.awaitOutput("size 31 107")
		// Ctrl-C is for the command, and ends neither the shell nor msp-verify.
		p.types(keyboard, "\x03")
		p.await("a second prompt", func() bool { return len(prompt.FindAllString(p.output(), 2)) > 1 })
		p.types(keyboard, `curl -so /dev/null "$HELPDESK_BASE_URL/tickets"`+"\r")
		p.awaitOutput("request   200 [no credential] GET /tickets\r\n")
		p.types(keyboard, "exit 5\r")
		p.finish().exits(5)

		settings, err := unix.IoctlGetTermios(int(keyboard.Fd()), unix.TCGETS)
		must(t, err)
		equal(t, "the terminal echoes again", settings.Lflag&syscall.ECHO != 0, true)
	})
}

func TestProgressIsLiveOnATerminalAndPlainElsewhere(t *testing.T) {
	w := quickWorkspace(t)
	args := w.sandboxed("run", "--all", "--features", "2,5")
	live, _ := w.startOnTerminal(args...)
	live.finish().exits(1)
	within(patience/10, func() bool {
		return strings.Count(live.output(), "evidence: ") == 2 && strings.Contains(live.output(), "exit 1: a feature failed")
	})
	mentions(t, live.output(), "\r", "(0/2)", "(1/2)", "helpdesk: mcp-stdio", "exit 1: a feature failed")

	if plain := w.run(args...).exits(1, "[1/2] ", "[2/2] ").output(); strings.ContainsAny(plain, "\r\x1b") {
		t.Errorf("control characters went to a pipe: %q", plain)
	}
}

func TestCtrlCOnATerminal(t *testing.T) {
	w := quickWorkspace(t)
	w.addRogue("pause")
	p, keyboard := w.startOnTerminal(w.sandboxed("run", "--slug", rogue, "--features", "5,6")...)
	p.awaitReadOnly()
	p.types(keyboard, "\x03")
	p.finish().exits(2)
	mentions(t, read(t, p.runDir(), "SUMMARY.txt"), "PASS   5 read-only", "the run was interrupted")
}

func TestAReaderThatLeavesChangesNothing(t *testing.T) {
	w := quickWorkspace(t)
	reader, writer, err := os.Pipe()
	must(t, err)
	reader.Close()
	defer writer.Close()
	cmd := w.command(w.sandboxed("run", "--all", "--features", "5")...)
	cmd.Stdout, cmd.Stderr = writer, writer
	w.launch(cmd).finish().exits(1)
}
