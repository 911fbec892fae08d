package adapter

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"msp-verify/evidence"
	"msp-verify/runner/internal/harness"
	"msp-verify/runner/internal/sandbox/native"
	"msp-verify/runner/internal/subject/standalone"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// prepare takes a command in a new working folder, which has the script `serve`.
func prepare(t *testing.T, command ...string) (Prepared, *evidence.Run, error) {
	t.Helper()
	sealed, err := native.New(t.Context())
	if err != nil {
		t.Skip(err)
	}
	t.Chdir(t.TempDir())
	t.Setenv("TMPDIR", t.TempDir())
	must(t, os.WriteFile("serve", []byte("#!/bin/sh\n"), 0o700))
	choice, err := standalone.Open(standalone.Request{Command: command})
	must(t, err)
	run := &evidence.Run{Binaries: map[string]string{}}
	p, err := Server{choice.Servers[0]}.Prepare(t.Context(), &harness.Harness{Runtime: sealed}, Want{}, run)
	t.Cleanup(func() {
		must(t, p.Release())
		if left, _ := os.ReadDir(os.TempDir()); len(left) > 0 {
			t.Errorf("%v is left once it is released", left)
		}
	})
	return p, run, err
}

func TestABoxIsShownACopyAtTheFoldersPath(t *testing.T) {
	p, run, err := prepare(t, "./serve", "--token", "{{secret}}")
	must(t, err)
	folder := p.Subject.Launch.Folder
	if len(p.Shares) != 1 || p.Shares[0].Inside != folder || p.Shares[0].Host == folder {
		t.Fatalf("got the shares %v, want one copy at %s", p.Shares, folder)
	}
	if info, err := os.Stat(filepath.Join(p.Shares[0].Host, "serve")); err != nil || info.Mode() != 0o755 {
		t.Errorf("the copy of the script: %v, %v; want mode 0755", info, err)
	}
	if !slices.Contains(run.Source.Command, filepath.Join(folder, "serve")) || run.Source.Digest != "sha256:"+run.Binaries[filepath.Base(folder)+"/"] {
		t.Errorf("got the source %+v, want the script and the folder's digest", run.Source)
	}
}

func TestAMissingProgramIsTheServersFault(t *testing.T) {
	p, _, err := prepare(t, "./absent")
	if _, theirs := errors.AsType[Fault](err); !theirs || !strings.Contains(err.Error(), "build it first") {
		t.Errorf("got %v, want a fault that names the cure", err)
	}
	if !p.Subject.Standalone() || p.Subject.NoVendor {
		t.Errorf("got %+v, want a standalone server that may have a vendor", p.Subject)
	}
}

func TestTheFingerprintIgnoresOnlyCompiledModules(t *testing.T) {
	dir := t.TempDir()
	first := fingerprint([]string{dir})
	for _, folder := range []string{"__pycache__", "acme"} {
		must(t, os.Mkdir(filepath.Join(dir, folder), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, folder, "a"), nil, 0o644))
		if same := fingerprint([]string{dir}) == first; same != (folder == "__pycache__") {
			t.Errorf("with a file in %s, the fingerprint is the same: %t", folder, same)
		}
	}
}
