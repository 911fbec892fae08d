package records

import (
	"cmp"
	"maps"
	"net/http"
	"path/filepath"
	"slices"

	"msp-verify/internal/apispec"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/observation"
	"msp-verify/vendorsim"
)

func tags(marker string, texts ...[]byte) map[string]bool {
	found := map[string]bool{}
	for _, text := range texts {
		for _, tag := range apispec.Tags(marker).FindAll(text, -1) {
			found[string(tag)] = true
		}
	}
	return found
}

// stored finds the tags in the store, and if that has none, in the subject's other files.
func stored(s *drive.Session) map[string]bool {
	inStore, elsewhere := map[string]bool{}, map[string]bool{}
	for _, path := range s.StoreFiles() {
		_, rows := drive.Rows(path)
		found := elsewhere
		if store := s.Subject.Store; store != nil && filepath.Base(path) == store.File {
			found = inStore
		}
		maps.Copy(found, tags(s.StandIns.Marker, rows...))
	}
	if len(inStore) > 0 {
		return inStore
	}
	return elsewhere
}

func sumUp(requests []vendorsim.Request, stage vendorsim.Stage, isKept func(apispec.Collection, int) bool) (lists []observation.List) {
	type collection struct {
		name          string
		held          int
		pages, served map[int]bool
	}
	byName, collections := map[string]*observation.List{}, map[apispec.Collection]*collection{}
	for _, r := range requests {
		p := r.Page
		if p == nil {
			continue
		}
		l := cmp.Or(byName[p.Name], &observation.List{Name: p.Name})
		c := cmp.Or(collections[p.Collection], &collection{name: p.Name, pages: map[int]bool{}, served: map[int]bool{}})
		byName[p.Name], collections[p.Collection], c.held = l, c, max(c.held, p.Held)
		l.Parent, l.Requests, l.Repeats, l.Asked, l.Size = cmp.Or(l.Parent, p.Parent), l.Requests+1, max(l.Repeats, p.Repeats), max(l.Asked, p.Asked), min(cmp.Or(l.Size, p.Size), p.Size)
		l.Paged, l.Whole, l.SaysMore, l.Full = l.Paged || p.Paged || p.From > 0, p.Whole, l.SaysMore || p.SaysMore, l.Full || p.Full
		if l.Staged = l.Staged || p.SharesIDs || slices.Contains(stage.Long, p.Name); r.Status >= http.StatusBadRequest {
			l.Refused++
		}
		for _, n := range p.Records {
			c.pages[p.From], c.served[n] = true, true
		}
	}
	for path, c := range collections {
		l := byName[c.name]
		l.Held, l.Served, l.Pages = l.Held+c.held, l.Served+len(c.served), max(l.Pages, len(c.pages))
		for n := range c.served {
			if isKept(path, n) {
				l.Kept++
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		lists = append(lists, *byName[name])
	}
	return lists
}
