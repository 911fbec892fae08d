package sweep

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/internal/pick"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/use"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// stock is what a user has after some use: the files of a sync and of the tools that stay local, and the ids that those showed.
// Sessions get a copy of the files, since a sync in each would take long.
type stock struct {
	files []storedFile
	// synced has an id and the name of a synced collection, and shown the ids in each tool's answer.
	synced []string
	shown  []shownID
}

type storedFile struct {
	path    string
	mode    fs.FileMode
	content []byte
}

type shownID struct {
	tool []string
	id   string
}

// mostLocal bounds the calls that make the stock.
const mostLocal = 60

var idInAnswer = regexp.MustCompile(`"(?:id|slug|key|name|\w+_id|model)"\s*:\s*"?([\w./:-]+)`)

// Storing lists the calls of a standalone server that may keep something in its files.
func (v *Survey) Storing() (routes []surface.Route) {
	for _, c := range v.Fitted {
		if c.Succeeded() && len(c.Requests)+len(c.Attempts) == 0 && !c.ReadOnly && !surface.NamedAsRemoval(c.String()) && !surface.NamedAsRead(c.String()) {
			routes = append(routes, c.Route)
		}
	}
	return routes
}

func (v *Survey) takeStock(tasks []*task) *stock {
	var local []surface.Route
	for _, t := range tasks {
		if c := t.call; c != nil && c.Succeeded() && c.Operation == nil && c.Argv == nil && len(c.Requests)+len(c.Attempts) == 0 && !v.Gateway.Has(c.Tool) {
			local = append(local, c.Route)
		}
	}
	local = append(local, v.Storing()...)
	// What lists comes after what makes.
	lists := func(r surface.Route) bool { return r.ReadOnly || slices.Contains(apispec.Words(r.Tool), "list") }
	slices.SortStableFunc(local, func(a, b surface.Route) int { return surface.FalseFirst(lists(a), lists(b)) })

	stored := &stock{}
	v.Allow(3 * v.StepLimit)
	s := Session(v.Driver, "stock", drive.Setup{Behaviour: MarkedRecords(v.Driver)})
	if cli := v.Subject.CLI; cli != nil && v.Commands.Has(cli.Sync) {
		stored.synced = served(s.Run("stock-sync", use.Argv(v.Driver, cli.Sync, cli.JSONFlag)...).Requests)
	}
	if len(local) > 0 {
		stored.fill(s, pick.First(local, mostLocal))
	}
	s.Finish()
	for _, path := range s.StoreFiles() {
		info, err := os.Lstat(path)
		if content, whole := drive.Searchable(path); err == nil && whole && int64(len(content)) >= info.Size() {
			stored.files = append(stored.files, storedFile{strings.TrimPrefix(path, s.Home), info.Mode().Perm(), content[:info.Size()]})
		}
	}
	return stored
}

// fill makes the calls. If one of a standalone server's takes something away, those that added are made again.
func (stored *stock) fill(s *drive.Session, routes []surface.Route) {
	client := s.StartMCP("stock")
	client.Initialize()
	var adding []surface.Route
	held, lost := 0, false
	for _, r := range routes {
		call, answer := client.Call(r.String(), r)
		if call.Trouble != nil {
			return
		}
		for _, match := range idInAnswer.FindAllStringSubmatch(answer, 2) {
			stored.shown = append(stored.shown, shownID{apispec.Words(r.Tool), match[1]})
		}
		if before := held; s.Subject.Standalone() {
			if held = s.Holdings().Size(); held > before {
				adding = append(adding, r)
			}
			lost = lost || held < before
		}
	}
	for i := 0; lost && i < len(adding); i++ {
		client.Call(adding[i].String(), adding[i])
	}
}

// Stock has a sync made, unless a refused call has, and returns the content of all that it stored.
func (v *Survey) Stock() (content []byte) {
	if v.stock == nil {
		v.stock = v.takeStock(nil)
	}
	for _, file := range v.stock.files {
		content = append(content, file.content...)
	}
	return content
}

func (stored *stock) plant(s *drive.Session) {
	for _, file := range stored.files {
		s.WriteFile(filepath.Join(s.Home, file.path), file.content, file.mode)
	}
}

// served has the id of the first record that was listed and the name of its collection, or nothing.
func served(requests []vendorsim.Request) []string {
	for _, r := range requests {
		if r.Page != nil && len(r.Page.Records) > 0 {
			return []string{strconv.Itoa(r.Page.Collection.Number(r.Page.Records[0])), path.Base(string(r.Page.Collection))}
		}
	}
	return nil
}

// known lists what a refused call may have meant: what the vendor served it, what a tool showed whose name or answer is about the same thing, and what was synced.
func (stored *stock) known(c *observation.Call) []string {
	own, said := apispec.Words(c.Tool), apispec.Words(c.Text)
	kinship := func(other shownID) (shared int) {
		for _, word := range other.tool {
			if slices.Contains(own, word) || slices.Contains(said, word) || slices.Contains(said, word+"s") {
				shared++
			}
		}
		return shared
	}
	kin := pick.Only(stored.shown, func(other shownID) bool { return kinship(other) > 0 })
	slices.SortStableFunc(kin, func(a, b shownID) int { return kinship(b) - kinship(a) })
	values := pick.First(served(c.Requests), 1)
	for _, other := range pick.First(kin, 2) {
		values = append(values, other.id)
	}
	return slices.Concat(values, stored.synced)
}
