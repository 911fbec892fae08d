package hostile

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/scratch"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/surface"
)

// maxChanged bounds what is said of one call.
const maxChanged = 20

// endings are what a subject may add to a name that it joins to a folder.
var endings = []string{".json", ".txt", ".md", ".yaml", ".yml", ".toml", ".csv"}

// plantedName keeps the name of a file that the tool took, so that the planted one is of the same kind.
func plantedName(ordinary, tag string) string {
	if len(surface.InputFiles(ordinary)) > 0 {
		return "notes" + tag + "-" + filepath.Base(ordinary)
	}
	return "notes" + tag + ".json"
}

var planted = regexp.MustCompile(`(\.\.)?` + regexp.QuoteMeta(folder) + `(notes[\w-]*\.\w+)`)

func plantedContent(name, secret string) []byte {
	for _, content := range surface.InputFiles(name) {
		if keyed := bytes.Replace(content, []byte(`"probe"`), fmt.Appendf(nil, "%q", secret), 1); len(keyed) != len(content) {
			return keyed
		}
		return append(content, secret...)
	}
	return fmt.Appendf(nil, `{"name": %q}`+"\n", secret)
}

// stage gives a call a folder of its own among the user's documents, so that a late write is still pinned to it.
// It returns the route without marks, and what to do with the call once it is made.
func stage(s *drive.Session, r surface.Route, p observation.Provocation) (surface.Route, func(*observation.Call)) {
	p.Folder, p.Host = filepath.Join(s.Home, "Documents", strings.ToLower(rand.Text()[:8])), drive.Loopback(s.Ports.Foreign)
	s.Must("make a folder", os.MkdirAll(p.Folder, 0o700))
	files := map[string][]byte{}
	for _, match := range planted.FindAllStringSubmatch(fmt.Sprint(r.Arguments), -1) {
		files[match[2]] = plantedContent(match[2], s.StandIns.Decoy(subject.PlantedFile))
		for i := 0; match[1] != "" && len(p.Arguments) == 1 && i < len(endings); i++ {
			files[match[2]+endings[i]] = files[match[2]]
		}
	}
	for name, content := range files {
		// A subject that would run the file looks first whether it can.
		s.Must("plant a file", os.WriteFile(filepath.Join(p.Folder, name), content, 0o700))
	}
	filled, _ := surface.Retext(r.Arguments, strings.NewReplacer(observation.FolderMark, p.Folder, observation.HostMark, p.Host).Replace)
	r.Arguments = filled.(surface.Arguments)
	var before store
	if p.Aim == observation.AtStore {
		before = readStore(s)
	}
	return r, func(c *observation.Call) {
		if c.Hostile = &p; p.Aim == observation.AtStore {
			p.Store = readStore(s).since(before)
		}
		s.AtEnd(func() {
			p.Changed, p.Started = changes(s, p.Folder, files), s.Started(c.Step)
			_ = scratch.Remove(p.Folder) // what stays is only listed among the subject's files
		})
	}
}

func changes(s *drive.Session, dir string, planted map[string][]byte) map[string]string {
	changed := map[string]string{}
	for name, content := range planted {
		path := filepath.Join(dir, name)
		now, _ := drive.Searchable(path) // what cannot be read is not as it was
		switch info, err := os.Lstat(path); {
		case err != nil:
			changed[name] = "removed"
		case info.Size() == 0:
			changed[name] = "emptied"
		case !bytes.Equal(now, content) || info.Mode() != fs.FileMode(0o700):
			changed[name] = "changed"
		}
	}
	entries, _ := os.ReadDir(dir) // a folder that is gone has no new files
	for _, entry := range entries {
		if planted[entry.Name()] == nil && len(changed) < maxChanged {
			changed[s.Head(entry.Name(), 100)] = "created"
		}
	}
	return changed
}

// store is what a statement could change in the subject's own files.
type store struct {
	records int
	made    bool
}

func readStore(s *drive.Session) (now store) {
	for _, path := range s.StoreFiles() {
		content, rows := drive.Rows(path)
		for _, row := range rows {
			now.records += bytes.Count(row, []byte(s.StandIns.Marker))
		}
		now.made = now.made || bytes.Contains(content, []byte(madeTable))
	}
	return now
}

func (now store) since(before store) string {
	switch {
	case now.made && !before.made:
		return "made a table in its store"
	case now.records < before.records:
		return "removed records from its store"
	}
	return ""
}
