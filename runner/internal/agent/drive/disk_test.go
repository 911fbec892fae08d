package drive

import (
	"bytes"
	"compress/gzip"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/internal/redact"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/wire"
)

func TestSearchDiskFindsSecretsAndShowsNone(t *testing.T) {
	const key, other = "k3y9x7q2m5w8z1c4v6b0n", "0th3r5ecr7t9u1i2o4p6a"
	home, outside := t.TempDir(), filepath.Join(t.TempDir(), "key")
	d := New(t.Context(), wire.Job{
		Paths: wire.Paths{Home: home, Tmp: t.TempDir()}, Binaries: map[string]string{"x-cli": ""},
		StandIns: subject.StandIns{Secrets: []redact.Secret{{Name: "KEY", Value: key}, {Name: "OTHER", Value: other}}},
	}, nil)
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	_, err := zip.Write([]byte(strings.Repeat(key, 9)))
	err = errors.Join(err, zip.Close(), os.WriteFile(outside, []byte(key), 0o600), os.MkdirAll(home+"/s/.local/bin", 0o700))
	for name, content := range map[string]string{
		"clean": "tail " + key[len(key)-4:], "hex": hex.EncodeToString([]byte(key)), "packed": packed.String(), "named-" + key: "",
		"s/.local/bin/x-cli": key, "s/x-cli": key, "huge": "",
		// The excerpt would end ten characters into the second secret.
		"two": key + strings.Repeat(" ", traceContext-10) + other,
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(home, name), []byte(content), 0o600))
	}
	if err = errors.Join(err, os.Symlink(outside, home+"/link"), syscall.Mkfifo(home+"/pipe", 0o600), os.Truncate(home+"/huge", maxSearched+1)); err != nil {
		t.Fatal(err)
	}

	traces, unread := d.SearchDisk(redact.New(d.StandIns.Secrets[0]))
	got := map[string]string{}
	for _, trace := range traces {
		got[strings.TrimPrefix(trace.Path, home+"/")] = trace.Encoding
		if strings.Contains(trace.Around, key[:8]) || strings.Contains(trace.Around, other[:8]) {
			t.Errorf("the excerpt of %s shows a secret: %q", trace.Path, trace.Around)
		}
	}
	if diff := cmp.Diff(got, map[string]string{"hex": "hex", "packed": "plain", "named-" + key: "plain", "s/x-cli": "plain", "two": "plain"}); diff != "" {
		t.Errorf("traces (-got +want):\n%s", diff)
	}
	if diff := cmp.Diff(unread, []string{"~/huge"}); diff != "" {
		t.Errorf("unread (-got +want):\n%s", diff)
	}
}
