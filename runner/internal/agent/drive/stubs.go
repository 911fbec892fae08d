package drive

import (
	"os"
	"path/filepath"
	"slices"

	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject"
)

// A program that a box lacks, such as git, is looked for and never started, so the tracer would see nothing.
// A session on a Laptop has one more folder at the end of its PATH, in which each name appears when it is looked for.

// stubScript is what every stub runs.
const stubScript = "#!/bin/sh\necho \"${0##*/} is a stub of msp-verify\" >&2\nexit 1\n"

// maxStubs keeps a flood of names from filling the folder.
const maxStubs = 200

// stubPath is written before any process starts, since a fork would hold it open for writing.
func (d *Driver) stubPath() string { return filepath.Join(d.Paths.Tmp, "stub") }

func (s *Session) offerStubs() {
	s.stubs = filepath.Join(s.Tmp, observation.StubFolder)
	s.Must("make a folder", os.Mkdir(s.stubs, 0o700))
	s.Env["PATH"] += ":" + s.stubs
}

// offerStub spares an installer the tools among which it may choose.
func (s *Session) offerStub(path string, installer bool) {
	spared := installer && slices.Contains(subject.InstallerPrograms, filepath.Base(path))
	if filepath.Dir(path) == s.stubs && !spared && s.stubsMade.Add(1) <= maxStubs {
		if os.Symlink(s.stubPath(), path) != nil {
			s.stubsMade.Add(-1)
		}
	}
}
