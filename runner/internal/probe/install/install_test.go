package install

import (
	"os"
	"path/filepath"
	"testing"

	"msp-verify/internal/digest"
)

func TestCompareInstalled(t *testing.T) {
	dir := t.TempDir()
	for name, mode := range map[string]os.FileMode{"program": 0o755, "plain": 0o644} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("built"), mode); err != nil {
			t.Fatal(err)
		}
	}
	built := digest.Bytes([]byte("built"))
	for _, row := range []struct{ name, sum, want string }{
		{"program", built, ""},
		{"program", digest.Bytes(nil), "differs from the build"},
		{"plain", built, "is not executable"},
		{"absent", built, "is missing"},
		{".", built, "is missing"},
	} {
		if got := compareInstalled(filepath.Join(dir, row.name), row.sum); got != row.want {
			t.Errorf("%s: got %q, want %q", row.name, got, row.want)
		}
	}
}
