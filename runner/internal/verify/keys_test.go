package verify

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"msp-verify/internal/attest/attesttest"
	"msp-verify/runner/internal/adapter"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/sandbox"
	"msp-verify/runner/internal/sandbox/seal"
)

func wantRefusal(t *testing.T, err error, text string) {
	t.Helper()
	if (err == nil) != (text == "") || err != nil && !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want %q", err, text)
	}
}

func TestAMountMustNotShowTheSigningKey(t *testing.T) {
	file, other := attesttest.New(t).PrivateFile, t.TempDir()
	link := filepath.Join(other, "link.pem")
	wantRefusal(t, os.Symlink(file, link), "")
	keys, err := ReadKeys(link, "")
	wantRefusal(t, err, "")
	mounting := func(dir string) (p adapter.Prepared) {
		p.Shares = []sandbox.Share{{Host: dir, Inside: "/venv"}}
		return p
	}
	wantRefusal(t, keys.checkUnseen(mounting(filepath.Dir(file))), "signing key, in /venv;")
	wantRefusal(t, keys.checkUnseen(mounting(other)), "")
	wantRefusal(t, os.Link(file, filepath.Join(other, "hard")), "")
	wantRefusal(t, keys.checkUnseen(mounting(other)), "signing key, in /venv/hard;")
}

func TestASigningKeyAmongTheSystemsFilesIsRefused(t *testing.T) {
	file, system := attesttest.New(t).PrivateFile, limit.System
	t.Cleanup(func() { limit.System = system })
	limit.System = []string{filepath.Dir(file)}
	_, err := ReadKeys(file, "")
	wantRefusal(t, err, "every sandbox can read")
}

func TestABoxWithNoRootOfItsOwnNeedsTheSigningKeyInTheHome(t *testing.T) {
	file := attesttest.New(t).PrivateFile
	keys, err := ReadKeys(file, "")
	wantRefusal(t, err, "")
	t.Setenv("HOME", t.TempDir())
	wantRefusal(t, keys.CheckHidden(seal.Loopback), "")
	wantRefusal(t, keys.CheckHidden(seal.Seatbelt), "hides only your home")
	t.Setenv("HOME", filepath.Dir(file))
	wantRefusal(t, keys.CheckHidden(seal.Seatbelt), "")
}
