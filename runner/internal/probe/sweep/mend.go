package sweep

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/use"
	"msp-verify/runner/internal/subject/press"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// mendings bounds the further tries of one call. A refusal most often names one argument at a time.
const mendings = 5

// refused picks the tasks that are worth another try, and gives them their new routes.
func (w *Sweeper) refused(tasks [][]*task, round int) (again [][]*task) {
	for _, own := range tasks {
		var some []*task
		for _, t := range own {
			c := t.call
			if round == mendings || !t.plan.Mend || c == nil || !c.Failed || c.Trouble != nil || t.suspect || c.Arguments[c.Confirm] != nil && c.AsksToConfirm() {
				continue
			}
			route, mended := w.mend(t.plan.Routes[t.index], c)
			if mended || round == 0 && len(w.stock().files) > 0 {
				t.plan.Routes[t.index], t.plan.stocked, t.before, some = route, true, nil, append(some, t)
			}
		}
		again = append(again, some)
	}
	return again
}

func (v *Survey) mendCall(r surface.Route, c *observation.Call) (surface.Route, bool) {
	tool, _ := v.Tools.Find(r.Tool)
	var command surface.Command
	if i := slices.IndexFunc(v.Commands, func(c surface.Command) bool { return surface.Spelling(c.Name()) == surface.Spelling(r.Tool) }); i >= 0 && r.Operation == nil {
		command = v.Commands[i]
	}
	id := servedID(c.Requests)
	if id == "" {
		id = v.stock().id
	}
	return press.Mend(tool, command, r, c.Text, id)
}

// servedID is that of the first record that was listed, or empty.
func servedID(requests []vendorsim.Request) string {
	for _, r := range requests {
		if r.Page != nil && len(r.Page.Records) > 0 {
			return strconv.Itoa(r.Page.Collection.Number(r.Page.Records[0]))
		}
	}
	return ""
}

// stock is what one sync has stored. Sessions get a copy, since a sync in each would take long.
type stock struct {
	files []storedFile
	// id is that of one of its records.
	id string
}

type storedFile struct {
	path    string
	mode    fs.FileMode
	content []byte
}

func (v *Survey) sync() *stock {
	stored := &stock{}
	if v.Subject.CLI == nil || !v.Commands.Has(v.Subject.CLI.Sync) {
		return stored
	}
	v.Allow(v.StepLimit)
	u := use.New(v.Driver, "stock", v.Commands, MarkedRecords(v.Driver))
	u.Run("stock-sync", use.Argv(v.Driver, v.Subject.CLI.Sync, v.Subject.CLI.JSONFlag)...)
	stored.id = servedID(u.Finish().Requests)
	for _, path := range u.StoreFiles() {
		info, err := os.Lstat(path)
		if content, whole := drive.Searchable(path); err == nil && whole && int64(len(content)) >= info.Size() {
			stored.files = append(stored.files, storedFile{strings.TrimPrefix(path, u.Home), info.Mode().Perm(), content[:info.Size()]})
		}
	}
	return stored
}

func (stored *stock) plant(s *drive.Session) {
	for _, file := range stored.files {
		s.WriteFile(filepath.Join(s.Home, file.path), file.content, file.mode)
	}
}
