// Package packagestest serves packages that a test describes, on loopback, as an npm
// registry and as a Python index.
package packagestest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Package is one version of a package. The last one of a name is npm's latest.
type Package struct {
	Name, Version string
	// Files maps a path in the package to its content.
	Files map[string]string
	// Bins maps a program's name to its file for npm, and to "module:function" for Python.
	Bins map[string]string
	// Dependencies maps a name to what follows it: "^1.0.0" for npm, and ">=1" or " @ address"
	// for Python. In it, {{server}} stands for the server's address.
	Dependencies map[string]string
	// Scripts are npm's, such as postinstall.
	Scripts map[string]string
	// Source serves Files as /files/NAME-VERSION.tar.gz, in the place of a wheel.
	Source bool
	// WrongDigest announces a digest that the archive does not have.
	WrongDigest bool
}

// Setenv puts entries in the test's own environment.
func Setenv(t testing.TB, entries []string) {
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
}

// page is what a server has at one path.
type page struct {
	contentType string
	body        []byte
}

// serve starts a server of the pages that are made for its address.
func serve(t testing.TB, pages func(address string) map[string]page) string {
	server := httptest.NewUnstartedServer(nil)
	all := pages("http://" + server.Listener.Addr().String())
	server.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		found, ok := all[r.URL.Path]
		if !ok {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", found.contentType)
		_, _ = w.Write(found.body) // the client says what it missed
	})
	server.Start()
	t.Cleanup(server.Close)
	return server.URL
}

// blank empties the caller's settings with these prefixes, and its proxies.
func blank(prefixes ...string) []string {
	var entries []string
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		lower := strings.ToLower(name)
		if strings.HasSuffix(lower, "_proxy") || slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(lower, p) }) {
			entries = append(entries, name+"=")
		}
	}
	return entries
}

func need(t testing.TB, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("%s is not installed", program)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// announced is the content whose digest the server gives.
func (p Package) announced(archive []byte) []byte {
	if p.WrongDigest {
		return nil
	}
	return archive
}

func tarball(t testing.TB, top string, files map[string]string) []byte {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		must(t, archive.WriteHeader(&tar.Header{Name: top + "/" + name, Mode: 0o644, Size: int64(len(files[name]))}))
		_, err := archive.Write([]byte(files[name]))
		must(t, err)
	}
	must(t, archive.Close())
	must(t, zipped.Close())
	return out.Bytes()
}
