package dispatch

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"msp-verify/internal/digest"
	"msp-verify/internal/redact"
	"msp-verify/runner/internal/sandbox"
)

func TestCollectTakesOnlyWhatTheAgentWrote(t *testing.T) {
	const secret = "k3Yq7Zw2Lp9Xv4Bn8Rt5"
	written := []byte("key " + secret)
	mount := filepath.Join(t.TempDir(), "mount")
	for _, err := range []error{
		os.Mkdir(mount, 0o755),
		os.WriteFile(filepath.Join(mount, "listed"), written, 0o644),
		os.WriteFile(filepath.Join(mount, "altered"), []byte("other"), 0o644),
		os.WriteFile(filepath.Join(mount, "../outside"), written, 0o644),
		os.Symlink("../outside", filepath.Join(mount, "link")),
		syscall.Mkfifo(filepath.Join(mount, "pipe"), 0o644),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for name, sound := range map[string]bool{"listed": true, "altered": false, "../outside": false, "link": false, "pipe": false, "absent": false} {
		folder := filepath.Join(t.TempDir(), "f1-install")
		err := Collect(mount, map[string]string{name: digest.Bytes(written)}, folder, redact.New(redact.Secret{Name: "key", Value: secret}))
		taken, _ := os.ReadDir(folder)
		copied, _ := os.ReadFile(filepath.Join(folder, name))
		switch {
		case sound && (err != nil || len(taken) != 1 || string(copied) != "key "+redact.Mask):
			t.Errorf("%s: took %v with %q (%v), want it alone, redacted", name, taken, copied, err)
		case !sound && (err == nil || len(taken) > 0):
			t.Errorf("%s: took %v (%v), want an error and nothing", name, taken, err)
		}
	}
}

func TestLastWordsNameTheCause(t *testing.T) {
	const stack = "\n\ngoroutine 1 [running]:\nmain.main()\n"
	for stderr, want := range map[string]string{
		"":                                   "it was killed, or the engine stopped (EOF)",
		"agent: no /proc\nmore\n":            "agent: no /proc",
		"fatal error: out of memory" + stack: "its agent crashed: fatal error: out of memory",
		"o:282 +0x294" + strings.Repeat(stack, 2): "its agent crashed",
	} {
		if got := lastWords(&sandbox.Box{Stderr: func() []byte { return []byte(stderr) }}, io.EOF); got != want {
			t.Errorf("for %q got %q, want %q", stderr, got, want)
		}
	}
}
