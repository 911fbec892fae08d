// Package judgetest holds checks to their decision tables.
package judgetest

import (
	"slices"
	"strings"
	"testing"

	"msp-verify/evidence"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject"
)

// Row is what a check said, and the verdict and words that it should have said.
type Row struct {
	Got    judge.Result
	Want   evidence.Verdict
	Reason string
}

// Is makes a row.
func Is(got judge.Result, want evidence.Verdict, reason string) Row { return Row{got, want, reason} }

// Hold also demands of a FAIL its findings, and of an ERROR its cause.
func Hold(t *testing.T, table map[string]Row) {
	t.Helper()
	for name, row := range table {
		switch got := row.Got; {
		case got.Verdict != row.Want || !strings.Contains(got.Reason, row.Reason):
			t.Errorf("%s: got %s %q, want %s with %q", name, got.Verdict, got.Reason, row.Want, row.Reason)
		case (got.Verdict == evidence.Fail) != (len(got.Findings) > 0) || got.Verdict == evidence.Fail && got.Wanted == "":
			t.Errorf("%s: %s has the findings %+v and wants %q", name, got.Verdict, got.Findings, got.Wanted)
		case got.Verdict == evidence.Error && got.Cause == "":
			t.Errorf("%s: an ERROR does not say whose it is", name)
		}
	}
}

// Named picks a sub-check, or else the first result.
func Named(results []judge.Result, name string) judge.Result {
	if len(results) == 0 {
		return judge.Result{}
	}
	return results[max(0, slices.IndexFunc(results, func(r judge.Result) bool { return r.Name == name }))]
}

// Altered returns a changed copy of a sound observation.
func Altered[T any](sound T, change func(*T)) T {
	change(&sound)
	return sound
}

// Exited is a command that ended with that code and output.
func Exited(code int, stdout string) observation.Command {
	return observation.Command{Command: evidence.Command{Name: "step", RC: code, Stdout: stdout}}
}

// Hung is a command that ran out of time.
var Hung = observation.Command{Command: evidence.Command{Name: "step", RC: -1, TimedOut: true, Seconds: 60}}

// Silence and Exit are troubles of a server.
var (
	Silence = &observation.Trouble{Kind: observation.Silent, Text: "the server stayed silent"}
	Exit    = &observation.Trouble{Kind: observation.Exited, Text: "the server exited 2"}
)

// Run is a run of a subject that has every capability.
func Run(probes ...*observation.Probe) *observation.Run {
	return &observation.Run{OwnNetwork: true, Probes: probes, Subject: subject.Subject{
		Slug: "authy", Version: "1.0.0", Folders: []string{"authy-cli"},
		Variables: []subject.Variable{{Name: "KEY", Kind: subject.Credential}, {Name: "X_CLIENT_ID", Kind: subject.Credential}},
		Profile:   subject.Profile{Hosts: []string{"login.a.invalid", "*.cdn.invalid"}},
		Capabilities: subject.Capabilities{
			Confirms: true, ReadOnly: &subject.Mode{Variables: map[string]string{"RO": "1"}}, CLI: &subject.CLI{Sync: "sync"}, HTTP: &subject.HTTP{TokenVar: "X_BEARER"},
			Installer: &subject.Installer{Script: []byte("#"), SaysImmutable: "(sealed)"},
			Store:     &subject.Store{OffVar: "NO_DATA", Purge: "purge", PurgeFlag: "--yes"},
		},
	}}
}

// Probe is an empty one of that feature.
func Probe(id string) *observation.Probe {
	all := evidence.Features()
	return &observation.Probe{Feature: all[slices.IndexFunc(all, func(f evidence.Feature) bool { return f.ID == id })]}
}
