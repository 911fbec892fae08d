package dialect

import (
	"fmt"
	"hash/crc32"
	"net/http"
	"path"
	"regexp"
	"strconv"
	"strings"

	"msp-verify/internal/apispec"
)

const (
	// pageSize is below any client's default, so that the first page is short and thus the last.
	pageSize  = 3
	timestamp = "2024-01-02T03:04:05Z"
)

var (
	readVerbs = wordSet(`get list search query find filter lookup read fetch describe enum info`)

	// cls-test is what a connector is given for a required id.
	idPattern = regexp.MustCompile(`^(\d+|[0-9a-f-]{16,}|.*[-_:]\d+|.*\d{4}.*|.+@.+|cls-test|me)(\.json)?$`)
	word      = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
)

func looksLikeID(segment string) bool { return idPattern.MatchString(segment) }

// shape says whether a reply holds a page of records or a single one.
type shape bool

const (
	page   shape = true
	single shape = false
)

func (p parsed) shape() shape {
	switch p.Method {
	case http.MethodGet, http.MethodHead:
		return shape(!looksLikeID(p.fromEnd(0)))
	case http.MethodPost:
		return shapeOfCall(path.Base(p.URL.Path))
	}
	return single
}

// shapeOfCall gives a page to names such as getEndpointsList, host.get and search.
func shapeOfCall(name string) shape {
	words := word.FindAllString(name, -1)
	if len(words) == 0 {
		return single
	}
	return shape(readVerbs[strings.ToLower(words[0])] || readVerbs[strings.ToLower(words[len(words)-1])])
}

// marked serves the records of one collection. Its name makes their ids stable and unlike any other's.
func (v Vendor) marked(p parsed, collection string, s shape) any {
	record := func(n int) object {
		id := fmt.Sprintf("%s-%08x-%d", v.Marker, crc32.ChecksumIEEE([]byte(collection)), n)
		return object{"id": id, "name": id, "title": id, "description": v.Marker, "created_at": timestamp, "updated_at": timestamp}
	}
	if s == single {
		one := record(1)
		if v.Envelope != "" && v.Envelope != EveryKey {
			one[v.Envelope] = record(1)
		}
		return one
	}
	records := []object{}
	for n := range v.pageLength(p) {
		records = append(records, record(n+1))
	}
	switch v.Envelope {
	case "":
		return records
	case EveryKey:
		all := record(0)
		for _, key := range apispec.Envelopes {
			all[key] = records
		}
		return all
	}
	return object{v.Envelope: records}
}

// pageLength is 0 past the first page, which ends the paging of a client that asks for tiny pages.
func (v Vendor) pageLength(p parsed) int {
	length := pageSize
	for _, f := range p.fields() {
		n, _ := strconv.Atoi(f.value) // what is no number counts as 0
		// Beside a size, the words that may mean other things count too.
		switch style := apispec.PagingOf([]string{f.name, "limit"}).Style; {
		case style == apispec.ByPage && n > 1, style == apispec.ByCursor && strings.Contains(f.value, v.Marker):
			return 0
		case apispec.PagingOf([]string{f.name}).Style == apispec.ByOffset && (n > 1 || n == 1 && f.name != "startindex"):
			return 0
		case apispec.PagingOf([]string{f.name}).Size != "" && n > 0:
			length = min(length, n)
		}
	}
	return length
}
