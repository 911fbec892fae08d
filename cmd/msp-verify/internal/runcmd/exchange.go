package runcmd

import (
	"fmt"
	"io"
	"strings"

	"msp-verify/internal/term"
	"msp-verify/runner"
)

// labelled is a line of call's and shell's. The text may be the subject's.
func labelled(label, text string) string { return fmt.Sprintf("%-9s %s", label, term.Line(text)) }

// exchangeLine has the status and the credentials first, so that no path or body can pass for them.
func exchangeLine(e runner.Exchange) string {
	if e.Refused {
		return labelled("refused", e.Method+" "+e.Target)
	}
	carried := "no credential"
	if len(e.Credentials) > 0 {
		carried = strings.Join(e.Credentials, ", ")
	} else if e.Authorized {
		carried = "unknown credential"
	}
	return labelled("request", strings.TrimSpace(fmt.Sprintf("%d [%s] %s %s %s", e.Status, carried, e.Method, e.Target, e.BodyHead)))
}

// requestLog writes lines of its own between a shell's output.
type requestLog struct {
	out io.Writer
	// newline has a carriage return for a terminal in raw mode.
	newline string
	midLine bool
	last    string
}

func (l *requestLog) show(exchanges []runner.Exchange, missed int) {
	for _, e := range exchanges {
		// A resolver asks for each name several times.
		if line := exchangeLine(e); e.Method != "DNS" || !e.Refused || line != l.last {
			l.say(line)
		}
	}
	if missed > 0 {
		l.say(labelled("missed", fmt.Sprintf("%d more came too fast to be shown", missed)))
	}
}

func (l *requestLog) say(line string) {
	if l.midLine {
		fmt.Fprint(l.out, l.newline)
	}
	fmt.Fprint(l.out, line, l.newline)
	l.midLine, l.last = false, line
}

// beside returns out, and notes where what is written to it leaves the cursor.
func (l *requestLog) beside(out io.Writer) io.Writer { return besideLog{out, l} }

type besideLog struct {
	out io.Writer
	log *requestLog
}

func (b besideLog) Write(p []byte) (int, error) {
	if len(p) > 0 {
		b.log.midLine, b.log.last = p[len(p)-1] != '\n' && p[len(p)-1] != '\r', ""
	}
	return b.out.Write(p)
}
