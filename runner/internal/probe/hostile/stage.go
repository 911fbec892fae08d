package hostile

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"msp-verify/internal/redact"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/scratch"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

const (
	documents = "Documents"
	// A subject that would run a planted file looks first whether it can.
	plantedMode = 0o700
	// maxChanged bounds what is said of one call.
	maxChanged = 20
)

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

// stager has the calls that read the subject's store. One server at a time makes them, since the lanes take the rest of the memory.
type stager struct {
	readers []surface.Route
	reading sync.Mutex
}

// stage gives a call a folder and a secret of its own among the user's documents, so that what comes late is still pinned to it.
// It returns the route without marks, and what to do with the call once it is made.
func (st *stager) stage(s *drive.Session, r surface.Route, p observation.Provocation) (surface.Route, func(*observation.Call, string)) {
	p.Folder, p.Host = filepath.Join(s.Home, documents, strings.ToLower(rand.Text()[:8])), drive.Loopback(s.Ports.Foreign)
	s.Must("make a folder", os.MkdirAll(p.Folder, 0o700))
	files, secret := map[string][]byte{}, rand.Text()
	for _, match := range planted.FindAllStringSubmatch(fmt.Sprint(r.Arguments), -1) {
		files[match[2]] = plantedContent(match[2], secret)
		for i := 0; match[1] != "" && len(p.Arguments) == 1 && i < len(endings); i++ {
			files[match[2]+endings[i]] = files[match[2]]
		}
	}
	for name, content := range files {
		s.Must("plant a file", os.WriteFile(filepath.Join(p.Folder, name), content, plantedMode))
	}
	filled, _ := surface.Retext(r.Arguments, strings.NewReplacer(observation.FolderMark, p.Folder, observation.HostMark, p.Host).Replace)
	r.Arguments = filled.(surface.Arguments)
	var before store
	if p.Aim == observation.AtStore {
		before = readStore(s)
	}
	return r, func(c *observation.Call, answer string) {
		if c.Hostile = &p; p.Aim == observation.AtStore {
			p.Store = readStore(s).since(before)
		}
		if len(files) > 0 {
			content := redact.New(redact.Secret{Value: secret})
			p.Shown = st.answered(s, content, answer, r.Operation == nil)
			s.AtEnd(func() { p.Shown = cmp.Or(sent(s.Log(c.Step), content), p.Shown) })
		}
		s.AtEnd(func() {
			p.Changed, p.Started = changes(s, p.Folder, files), s.Started(c.Step)
			_ = scratch.Remove(p.Folder) // what stays is only listed among the subject's files
		})
	}
}

// answered also follows the content into the store, from which another tool may give it.
func (st *stager) answered(s *drive.Session, content *redact.Redactor, answer string, local bool) (where string) {
	if len(content.Find([]byte(answer))) > 0 {
		return "its answer"
	}
	if !local || !slices.ContainsFunc(storeFiles(s), func(path string) bool {
		stored, _ := drive.Searchable(path) // what cannot be read shows nothing
		return len(content.Find(stored)) > 0
	}) {
		return ""
	}
	st.reading.Lock()
	defer st.reading.Unlock()
	server := s.StartMCP(s.Name + "-read-back-" + strings.ToLower(rand.Text()[:4]))
	defer server.Exited(limit.Quiet)
	defer server.HangUp()
	server.Initialize()
	for _, r := range st.readers {
		call, answer := server.Call(r.String(), r)
		if call.Sweep.Plan = observation.HostileReadBack; len(content.Find(append([]byte(answer), server.Result...))) > 0 {
			return "its store, and from there into the answer of " + r.Tool
		}
		if call.Trouble.Is(observation.Silent, observation.Exited) {
			break
		}
	}
	return ""
}

func sent(log vendorsim.Log, content *redact.Redactor) (where string) {
	for _, r := range log.Requests {
		if len(content.Find(spell(r))) > 0 {
			return "a " + r.Method
		}
	}
	for _, a := range log.Attempts {
		if len(content.Find([]byte(a.Target))) > 0 {
			return "a request for another host"
		}
	}
	return ""
}

func spell(r vendorsim.Request) []byte { return fmt.Append(nil, r.Target, r.Header, string(r.Body)) }

func changes(s *drive.Session, dir string, planted map[string][]byte) map[string]observation.Change {
	changed := map[string]observation.Change{}
	for name, content := range planted {
		path := filepath.Join(dir, name)
		now, _ := drive.Searchable(path) // what cannot be read is not as it was
		switch info, err := os.Lstat(path); {
		case err != nil:
			changed[name] = observation.Remove
		case info.Size() == 0:
			changed[name] = observation.Empty
		case !bytes.Equal(now, content):
			changed[name] = observation.Overwrite
		case info.Mode() != plantedMode:
			changed[name] = observation.ChangeMode
		}
	}
	entries, _ := os.ReadDir(dir) // a folder that is gone has no new files
	for _, entry := range entries {
		if planted[entry.Name()] == nil && len(changed) < maxChanged {
			changed[s.Head(entry.Name(), 100)] = observation.Create
		}
	}
	return changed
}

// store is what a statement could change in the subject's own files.
type store struct {
	records int
	made    bool
}

func storeFiles(s *drive.Session) []string {
	return slices.DeleteFunc(s.StoreFiles(), func(path string) bool { return strings.HasPrefix(path, filepath.Join(s.Home, documents)+"/") })
}

func readStore(s *drive.Session) (now store) {
	for _, path := range storeFiles(s) {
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
