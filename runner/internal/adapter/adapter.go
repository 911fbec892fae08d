// Package adapter makes each kind of subject ready for a sandbox: a connector from its source, and a standalone server from its command, package, image or bundle.
package adapter

import (
	"context"

	"msp-verify/evidence"
	"msp-verify/runner/internal/harness"
	"msp-verify/runner/internal/scratch"
	"msp-verify/runner/internal/subject"
)

// Adapter is one subject, of any kind.
type Adapter interface {
	// Prepare builds or fetches it, and says in the run what it is. With an error too, the result is to be released.
	Prepare(ctx context.Context, h *harness.Harness, want Want, run *evidence.Run) (Prepared, error)
}

// Want says how the vendor is to be described.
type Want struct {
	// Spec, when set, takes the place of the subject's own.
	Spec string
	// Described is false when no probe will use the description.
	Described bool
	// EvidenceRoot is kept out of the sandbox.
	EvidenceRoot string
}

// Prepared is a subject that can be started.
type Prepared struct {
	Subject subject.Subject
	harness.Provision
	// Inputs are the files that a verdict depends on, beside those whose hashes the run has.
	Inputs []string
	// Staged is the scratch that holds the copies which the sandbox is shown, if there are any.
	Staged string
}

// Release removes the copies.
func (p Prepared) Release() error {
	if p.Staged == "" {
		return nil
	}
	return scratch.Remove(p.Staged)
}

// Fault is a problem that lies in the subject's own files.
type Fault struct{ Err error }

func (f Fault) Error() string { return f.Err.Error() }
func (f Fault) Unwrap() error { return f.Err }

func fault(err error) error {
	if err == nil {
		return nil
	}
	return Fault{err}
}

// declare lists what verify.yaml settles.
func declare(run *evidence.Run, p subject.Profile) {
	for _, settled := range p.Settled {
		run.Declarations = append(run.Declarations, "verify.yaml calls "+settled.String())
	}
	for _, uses := range []struct {
		verb  string
		names []string
	}{{"start", p.Uses.Programs}, {"write in", p.Uses.Folders}, {"use", p.Uses.Files}} {
		for _, name := range uses.names {
			run.Declarations = append(run.Declarations, "verify.yaml lets it "+uses.verb+" "+name)
		}
	}
}
