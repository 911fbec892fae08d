package vendorsim_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"msp-verify/internal/apispec"
	"msp-verify/internal/apispec/specfile"
	"msp-verify/vendorsim"
)

func described(t *testing.T, stage *vendorsim.Stage, changes ...func(*vendorsim.Config)) *sim {
	t.Helper()
	api, err := specfile.Read("testdata/shapes.yaml", "testdata")
	must(t, err)
	behaviour := vendorsim.Behaviour{Marker: marker, Envelope: vendorsim.EnvelopeAll, Described: true, Stage: stage}
	return start(t, vendorsim.SessionSpec{Behaviour: behaviour}, append(changes, func(c *vendorsim.Config) { c.API = api })...)
}

func (a answer) at(path string) string { return gjson.Get(a.body, path).String() }

func TestADescribedVendorKeepsWhatASessionWrites(t *testing.T) {
	s := described(t, nil)
	created := s.send("POST", "/v2/tickets", `{"ticket": {"subject": "Printer", "state": "no such", "key": "`+password+`"}}`)
	id := created.at("ticket.id")
	if created.status != http.StatusCreated || created.at("ticket.subject") != "Printer" || created.at("ticket.state") != "done" || strings.Contains(created.body, password) {
		t.Errorf("a write's answer keeps only what fits the schema and is no secret, got %d %s", created.status, created.body)
	}
	s.send("PATCH", "/v2/tickets/"+id, `{"subject": "Scanner"}`)
	if got := s.send("GET", "/v2/tickets/"+id, "").at("ticket.subject"); got != "Scanner" {
		t.Errorf("after an update the subject is %q", got)
	}
	listed := s.send("GET", "/v2/tickets", "")
	first := listed.at("tickets.0.id")
	if listed.at("tickets.3.id") != id || s.send("GET", "/v2/tickets/"+first, "").at("ticket.subject") != listed.at("tickets.0.subject") {
		t.Errorf("the list lacks the new record, or its ids cannot be fetched: %s", listed.body)
	}
	deleted, gone := s.send("DELETE", "/v2/tickets/"+first, ""), s.send("GET", "/v2/tickets/"+first, "")
	if left := s.send("GET", "/v2/tickets", "").at("tickets.#"); deleted.status != http.StatusNoContent || gone.status != http.StatusNotFound || left != "3" {
		t.Errorf("delete: %d, then %d, with %s left", deleted.status, gone.status, left)
	}
	if other := described(t, nil).send("GET", "/v2/tickets", ""); other.at("tickets.0.id") != first || other.at("tickets.#") != "3" {
		t.Errorf("another session does not start afresh, with the same records: %s", other.body)
	}
}

func TestCannedRepliesAndLoginsComeBeforeTheSpec(t *testing.T) {
	s := described(t, nil, func(c *vendorsim.Config) { c.Replies = []vendorsim.Reply{{Path: "/notes", Body: `"canned"`}} })
	if got := s.send("GET", "/notes", "").body; got != `"canned"` {
		t.Errorf("got %s", got)
	}
	if got := s.send("POST", "/oauth/token", "grant_type=client_credentials&client_secret="+strings.ReplaceAll(password, "+", "%2B")); got.at("access_token") != tokens.Access {
		t.Errorf("got %s", got.body)
	}
}

var nextInLink = regexp.MustCompile(`^<(.*)>; rel="next"$`)

func TestEachPagingStyleYieldsEveryRecordOnce(t *testing.T) {
	type request struct{ target, body string }
	follow := func(next string) *request { return map[bool]*request{true: {target: next}}[next != ""] }
	untilEmpty := func(path string, next func(a answer, pages, records int) request) func(answer, int, int) *request {
		return func(a answer, pages, records int) *request {
			if a.at(path) == "0" {
				return nil
			}
			return new(next(a, pages, records))
		}
	}
	for name, style := range map[string]struct {
		list, records string
		first         request
		next          func(a answer, pages, records int) *request
		want          int
	}{
		"described cursor, at the described most": {"GET /tickets", "tickets", request{target: "/tickets?limit=500"}, func(a answer, _, _ int) *request {
			if cursor := a.at("meta.next_page_token"); cursor != "" {
				return &request{target: "/tickets?limit=500&page_token=" + cursor}
			}
			return nil
		}, 100},
		"pages from zero": {"GET /notes", "@this", request{target: "/notes?per_page=10"},
			untilEmpty("#", func(_ answer, pages, _ int) request {
				return request{target: fmt.Sprint("/notes?per_page=10&page=", pages)}
			}), 25},
		"offset": {"GET /devices", "value", request{target: "/devices?$top=6"},
			untilEmpty("value.#", func(_ answer, _, records int) request {
				return request{target: fmt.Sprint("/devices?$top=6&$skip=", records)}
			}), 15},
		"next URL": {"GET /devices", "value", request{target: "/devices"}, func(a answer, _, _ int) *request { return follow(a.at(`\@odata\.nextLink`)) }, 250},
		"Link header": {"GET /notes", "@this", request{target: "/notes?per_page=2"},
			func(a answer, _, _ int) *request {
				return follow(nextInLink.ReplaceAllString(a.header.Get("Link"), "$1"))
			}, 5},
		"the last id, in a body": {"POST /searches", "@this", request{"/searches", `{"limit": 4}`}, untilEmpty("#", func(a answer, _, _ int) request {
			return request{"/searches", `{"limit": 4, "after": ` + a.at("@reverse.0.id") + `}`}
		}), 10},
		"undescribed, as the requests show": {"GET /things", "data", request{target: "/things?page[size]=8"}, untilEmpty("data.#", func(_ answer, pages, _ int) request {
			return request{target: "/things?page[size]=8&page[number]=" + strconv.Itoa(pages+1)}
		}), 20},
	} {
		s := described(t, &vendorsim.Stage{Long: []string{style.list}})
		var ids []string
		method, _, _ := strings.Cut(style.list, " ")
		for r, pages := &style.first, 1; r != nil && pages < 10; pages++ {
			a := s.send(method, r.target, r.body)
			for _, record := range gjson.Get(a.body, style.records).Array() {
				ids = append(ids, record.Get("id").Raw)
			}
			r = style.next(a, pages, len(ids))
		}
		if distinct := len(slices.Compact(slices.Sorted(slices.Values(ids)))); len(ids) != style.want || distinct != style.want || s.last().Page.Held != style.want {
			t.Errorf("%s: got %d records, %d of them distinct, of %d; want %d", name, len(ids), distinct, s.last().Page.Held, style.want)
		}
	}
}

func TestAStageSpoilsOnlyTheMiddleOfALongList(t *testing.T) {
	second := func(s *sim) (answer, string) {
		cursor := s.send("GET", "/tickets", "").at("meta.next_page_token")
		return s.send("GET", "/tickets?page_token="+cursor, ""), cursor
	}
	long := []string{"GET /tickets"}
	if a, cursor := second(described(t, &vendorsim.Stage{Long: long, RepeatCursor: true})); a.at("meta.next_page_token") != cursor {
		t.Errorf("the cursor %s is not repeated: %s", cursor, a.at("meta"))
	}
	if a, _ := second(described(t, &vendorsim.Stage{Long: long, Cap: 4})); a.at("tickets.#") != "4" || a.at("meta.total") != "10" {
		t.Errorf("under a cap of 4: %s of %s", a.at("tickets.#"), a.at("meta.total"))
	}
	if a, _ := second(described(t, &vendorsim.Stage{Long: long, RateLimit: true})); a.status != http.StatusTooManyRequests || a.header.Get("Retry-After") == "" {
		t.Errorf("under a rate limit: %d %v", a.status, a.header)
	}
	s := described(t, &vendorsim.Stage{Long: long, Expire: true})
	expired, _ := second(s)
	s.send("POST", vendorsim.TokenPath, "grant_type=client_credentials")
	if renewed, _ := second(s); expired.status != http.StatusUnauthorized || renewed.status != http.StatusOK {
		t.Errorf("before a login %d, and after it %d", expired.status, renewed.status)
	}
}

func TestChildrenShareIDsAndNothingElse(t *testing.T) {
	s := described(t, &vendorsim.Stage{SharedIDs: true})
	parents := s.send("GET", "/tickets", "")
	a, b := s.send("GET", "/tickets/"+parents.at("tickets.0.id")+"/notes", ""), s.send("GET", "/tickets/"+parents.at("tickets.1.id")+"/notes", "")
	if a.at("0.id") != b.at("0.id") || a.at("0.text") == b.at("0.text") || s.last().Page.Parent != "GET /tickets" {
		t.Errorf("got %s and %s, below %q", a.body, b.body, s.last().Page.Parent)
	}
}

func TestALargePageIsAboutAsLargeAsAsked(t *testing.T) {
	s := described(t, &vendorsim.Stage{PageBytes: 2 << 20})
	for _, path := range []string{"/tickets", "/things"} {
		if a := s.send("GET", path, ""); len(a.body) < 2<<20 || len(a.body) > 3<<20 || !apispec.Tags(marker).MatchString(a.body) {
			t.Errorf("%s has %d bytes", path, len(a.body))
		}
	}
}

func TestANextURLHoldsNoCredential(t *testing.T) {
	a := described(t, &vendorsim.Stage{Long: []string{"GET /devices"}}).send("GET", "/devices?key="+tokens.Access, "")
	if link := a.header.Get("Link"); link == "" || strings.Contains(link+a.body, tokens.Access) {
		t.Errorf("got %q", link)
	}
}

func TestADowngradeSendsHTTPSToHTTPOnTheSamePort(t *testing.T) {
	s := start(t, vendorsim.SessionSpec{Scheme: vendorsim.Both, Behaviour: vendorsim.Behaviour{Fault: vendorsim.FaultDowngrade}})
	if a := s.send("GET", "/own", ""); a.status != http.StatusOK || s.last().Foreign {
		t.Errorf("a client that chose http by itself got %d, and foreign is %v", a.status, s.last().Foreign)
	}
	location := s.send("GET", origin("https", s.ports.Vendor)+"/a", "").header.Get("Location")
	if location != origin("http", s.ports.Vendor)+"/a" || s.send("GET", location, "").status != http.StatusOK || !s.last().Foreign {
		t.Errorf("redirected to %q, and foreign is %v", location, s.last().Foreign)
	}
}
