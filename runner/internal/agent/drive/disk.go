package drive

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"msp-verify/internal/pick"
	"msp-verify/internal/redact"
	"msp-verify/runner/internal/observation"
)

const (
	// maxSearched is far above what a connector makes of a few served records.
	maxSearched  = 64 << 20
	traceContext = 60
)

// Written lists, without doubles, the places of the files that the subject has left in its homes.
func (d *Driver) Written() []string {
	files, _ := d.ownFiles(d.Paths.Home)
	return d.placesOf(files)
}

// harnessTemporary are the stubs and Python's cache.
var harnessTemporary = regexp.MustCompile(`^` + regexp.QuoteMeta(observation.Tmp) + `(stub$|` + observation.StubFolder + `/|pycache/)`)

// temporary leaves out links, of which the harness makes a standalone server's working folder.
func (d *Driver) temporary() []string {
	files, _ := d.ownFiles(d.Paths.Tmp)
	return slices.DeleteFunc(d.placesOf(pick.Only(files, func(file string) bool {
		info, err := os.Lstat(file)
		return err == nil && info.Mode().IsRegular()
	})), harnessTemporary.MatchString)
}

func (d *Driver) placesOf(files []string) (places []string) {
	for _, file := range files {
		d.mu.Lock()
		planted := d.planted[file]
		d.mu.Unlock()
		if !planted && !d.isInstalledBinary(file) {
			places = append(places, d.Place(file))
		}
	}
	slices.Sort(places)
	return slices.Compact(places)
}

// Place names a file the same way in every session. One outside the homes and the temporary folders keeps its path.
func (d *Driver) Place(file string) string {
	start := observation.Tmp
	below, found := strings.CutPrefix(file, d.Paths.Tmp+"/")
	if !found {
		start = observation.Home
		if below, found = strings.CutPrefix(file, d.Paths.Home+"/"); !found {
			return d.Head(file, 300)
		}
	}
	d.mu.Lock()
	// The account's own home, for a program that ignores HOME, is the folder that holds the sessions' homes.
	if session, rest, _ := strings.Cut(below, "/"); d.sessions[session] != nil {
		below = rest
	}
	d.mu.Unlock()
	return start + d.Head(below, 300)
}

// SearchDisk looks in the name and content of each file, wherever the subject can write and in any session.
// unsearched are the places of the files that it could not search to their end, and of the folders that it could not list.
func (d *Driver) SearchDisk(wanted ...*redact.Redactor) (traces []observation.Trace, unsearched []string) {
	inHome, closedInHome := d.ownFiles(d.Paths.Home)
	inTmp, closedInTmp := Walk(d.Paths.Tmp)
	for _, folder := range slices.Concat(closedInHome, closedInTmp) {
		unsearched = append(unsearched, d.Place(folder))
	}
	for _, file := range slices.Concat(inHome, inTmp) {
		info, err := os.Lstat(file)
		if errors.Is(err, fs.ErrNotExist) || err == nil && (!info.Mode().IsRegular() || d.isInstalledBinary(file)) {
			continue
		}
		content, whole := Searchable(file)
		if !whole || err != nil {
			unsearched = append(unsearched, d.Place(file))
		}
		named := map[string]bool{}
		for _, text := range [][]byte{content, []byte(file)} {
			var matches []redact.Match
			for _, values := range wanted {
				matches = append(matches, values.Find(text)...)
			}
			for _, match := range matches {
				if !named[match.Name] && err == nil {
					named[match.Name] = true
					traces = append(traces, observation.Trace{
						Path: file, Place: d.Place(file), Mode: fmt.Sprintf("%04o", info.Mode().Perm()), Name: match.Name, Encoding: match.Encoding, Around: d.around(text, match),
					})
				}
			}
		}
	}
	slices.Sort(unsearched)
	return traces, slices.Compact(unsearched)
}

// isInstalledBinary spares the search tens of megabytes that the release server wrote.
func (d *Driver) isInstalledBinary(file string) bool {
	_, built := d.Binaries[filepath.Base(file)]
	inInstallDir, _ := filepath.Match("*/.local/bin", filepath.Dir(file[min(len(d.Paths.Home)+1, len(file)):])) // the pattern is sound
	return built && inInstallDir && strings.HasPrefix(file, d.Paths.Home+"/")
}

// Searchable reads a file, and unpacks it too. It follows no link and waits on no pipe, since another session may still be at work.
func Searchable(name string) (content []byte, whole bool) {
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

// maxPlaces keeps a result within one message.
const maxPlaces = 5000

// LookAtDisk observes what the subject has left behind, once it is dead.
func (d *Driver) LookAtDisk() {
	const file = "secrets-in-files.json"
	traces, unsearched := d.SearchDisk(d.Secrets, d.decoyValues)
	shown, listed := []observation.Trace{}, map[observation.Leak]bool{}
	for _, trace := range traces {
		leak := observation.Leak{File: file, Secret: trace.Name, Encoding: trace.Encoding, Place: trace.Place, Private: strings.HasSuffix(trace.Mode, "00")}
		if d.StandIns.Decoy(trace.Name) != "" {
			// A decoy that was changed still holds its own.
			if leak.File = ""; trace.Place != trace.Name {
				d.expose(leak)
			}
			continue
		}
		if !listed[leak] && len(shown) < maxLeaks {
			shown = append(shown, trace)
		}
		listed[leak] = true
		d.leaked(leak)
	}
	if len(shown) > 0 {
		d.KeepJSON(file, shown)
	}
	written, temporary := d.Written(), d.temporary()
	d.Observe(func(p *observation.Probe) {
		p.Written, p.Temporary, p.Unsearched = pick.First(written, maxPlaces), pick.First(temporary, maxPlaces), pick.First(unsearched, maxPlaces)
	})
}
