package drive

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"msp-verify/internal/redact"
	"msp-verify/runner/internal/wire"
)

const (
	// maxSearched is far above what a connector makes of a few served records.
	maxSearched  = 64 << 20
	traceContext = 60
)

// Trace is a file that holds something looked for. It is also the evidence record.
type Trace struct {
	Path string      `json:"path"`
	Mode fs.FileMode `json:"-"`
	// Permissions is Mode as chmod takes it.
	Permissions string `json:"mode"`
	Name        string `json:"holds"`
	Encoding    string `json:"encoding"`
	// Around is the text at the first place, redacted.
	Around string `json:"around"`
}

// Written lists the files wherever a connector can write, in any session.
func (d *Driver) Written() []string { return append(Walk(d.Paths.Home), Walk(d.Paths.Tmp)...) }

// SearchDisk looks in the name and content of each written file. unread are those that it could not search to their end.
func (d *Driver) SearchDisk(wanted *redact.Redactor) (traces []Trace, unread []string) {
	for _, file := range d.Written() {
		info, err := os.Lstat(file)
		if err != nil || !info.Mode().IsRegular() || d.isInstalledBinary(file) {
			continue
		}
		content, whole := searchable(file)
		if !whole {
			unread = append(unread, file)
		}
		named, permissions := map[string]bool{}, fmt.Sprintf("%04o", info.Mode().Perm())
		for _, text := range [][]byte{content, []byte(file)} {
			for _, match := range wanted.Find(text) {
				if !named[match.Name] {
					named[match.Name] = true
					traces = append(traces, Trace{file, info.Mode(), permissions, match.Name, match.Encoding, d.around(text, match)})
				}
			}
		}
	}
	return traces, unread
}

// isInstalledBinary spares the search tens of megabytes that the release server wrote.
func (d *Driver) isInstalledBinary(file string) bool {
	_, built := d.Binaries[filepath.Base(file)]
	inInstallDir, _ := filepath.Match("*/.local/bin", filepath.Dir(file[min(len(d.Paths.Home)+1, len(file)):])) // the pattern is sound
	return built && inInstallDir
}

// searchable follows no link and waits on no pipe, since another session may still be at work.
func searchable(name string) (content []byte, whole bool) {
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, os.IsNotExist(err)
	}
	defer file.Close()
	content, err = io.ReadAll(io.LimitReader(file, maxSearched))
	if packed, notGzip := gzip.NewReader(bytes.NewReader(content)); notGzip == nil {
		unpacked, _ := io.ReadAll(io.LimitReader(packed, maxSearched)) // a damaged archive is searched as far as it goes
		content = append(content, unpacked...)
	}
	return content, err == nil && len(content) < maxSearched
}

// around widens the cut past any secret that it would split, since a short piece is not recognised.
func (d *Driver) around(content []byte, match redact.Match) string {
	start, end := max(0, match.Start-traceContext), min(len(content), match.End+traceContext)
	for _, secret := range d.Secrets.Find(content) {
		if secret.Start < end && start < secret.End {
			start, end = min(start, secret.Start), max(end, secret.End)
		}
	}
	return d.Head(string(bytes.ToValidUTF8(content[start:end], []byte("?"))), 4*traceContext)
}

// KeepStoredLeaks keeps traces of secrets as file, and adds them to Leaks.
func (d *Driver) KeepStoredLeaks(file string, traces []Trace) {
	const most = 100 // a result must fit in one message
	traces = traces[:min(len(traces), most)]
	d.KeepJSON(file, traces)
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, trace := range traces {
		leak := wire.Leak{File: path.Join(d.folder, file), Secret: trace.Name, Encoding: trace.Encoding, Stored: d.Head(trace.Path, 500)}
		if !slices.Contains(d.leaks, leak) {
			d.leaks = append(d.leaks, leak)
		}
	}
}
