package described

import (
	"maps"
	"regexp"
	"strconv"

	"msp-verify/internal/apispec"
)

// short is how many records a collection holds unless it is long: below any client's page size, so that the first page is the last.
const short = 3

// collection is the records at one path. They are made when they are served, so only changes are kept.
type collection struct {
	path apispec.Collection
	// name is Page.Name, once it was listed.
	name string
	// numbered gives the records their ids. It is path, unless other collections share them.
	numbered apispec.Collection
	held     int
	served   map[string]int
	changes  map[string]object
	deleted  map[int]bool
	// asked counts the requests for each page, and first is what its first page is called.
	asked map[int]int
	first *int
}

func (v *Vendor) collection(path apispec.Collection) *collection {
	if v.collections[path] == nil {
		v.collections[path] = &collection{
			path: path, numbered: path, held: short,
			served: map[string]int{}, changes: map[string]object{}, deleted: map[int]bool{}, asked: map[int]int{},
		}
	}
	return v.collections[path]
}

// record is the nth of a collection, counted from 1. The 0th stands for whatever other id is asked for.
type record struct {
	*collection
	n  int
	id string
}

var lastDigits = regexp.MustCompile(`\d{1,12}$`)

// find knows an id by its number too, so that one which another session was served works here.
func (c *collection) find(id string) record {
	if n, served := c.served[id]; served {
		return record{collection: c, n: n}
	}
	number, _ := strconv.Atoi(lastDigits.FindString(id)) // with no digits it is no record's
	if n := number - c.numbered.Number(0); 0 < n && n <= c.held {
		return record{collection: c, n: n}
	}
	return record{collection: c, id: id}
}

func (c *collection) create() record {
	c.held = min(c.held+1, apispec.MaxRecords)
	return record{collection: c, n: c.held}
}

// living lists the records that were not deleted.
func (c *collection) living() (all []int) {
	for n := 1; n <= c.held; n++ {
		if !c.deleted[n] {
			all = append(all, n)
		}
	}
	return all
}

func (r record) key() string { return strconv.Itoa(r.n) + " " + r.id }

func (r record) tag(marker string) string {
	if r.collection == nil {
		return marker
	}
	return r.path.Tag(marker, r.n)
}

func (r record) change(fields object) {
	if r.changes[r.key()] == nil {
		r.changes[r.key()] = object{}
	}
	maps.Copy(r.changes[r.key()], fields)
}
