package observation

import "msp-verify/runner/internal/subject/surface"

// Completeness is sync and the lists that offer all pages under each scenario, and reads after writes.
type Completeness struct {
	Fetches []Fetch
	Rereads []Reread
	// Paged are the endpoints for which some tool takes a page, an offset or a cursor.
	Paged []surface.Endpoint
	// Untried names the lists that were not given a large page, since the evidence or the home would not hold them all.
	Untried []string
}

// Scenario is how the vendor behaves during a fetch.
type Scenario string

// OnePage is the control, in which every list is short. The others bear the names of their sub-checks.
const (
	OnePage        Scenario = "one page"
	ManyPages      Scenario = "pages"
	CappedSize     Scenario = "capped size"
	RepeatedCursor Scenario = "repeated cursor"
	SharedIDs      Scenario = "shared ids"
	RateLimit      Scenario = "rate limit"
	ExpiredToken   Scenario = "expired token"
)

// Fetch is one run of sync, or of a list that offers all pages. It is also the evidence record.
type Fetch struct {
	Name     string   `json:"name"`
	Scenario Scenario `json:"scenario"`
	// Stores says that its records were looked for on disk, and not in its output.
	Stores bool `json:"stores"`
	// Failed says that it did not end as a success, and Said is the start of its words then.
	Failed   bool   `json:"failed"`
	TimedOut bool   `json:"timed_out,omitempty"`
	Said     string `json:"said,omitempty"`
	File     string `json:"file"`
	Lists    []List `json:"lists"`
}

// List sums up what a fetch asked of the collections of one name.
type List struct {
	Name   string `json:"name"`
	Parent string `json:"parent,omitempty"`
	// Staged says that the scenario befell it.
	Staged bool `json:"staged"`
	// The vendor Held so many records and Served so many, of which so many were Kept.
	Held   int `json:"held"`
	Served int `json:"served"`
	Kept   int `json:"kept"`
	// Pages is the most that one collection was served in, and Repeats the most that one of them was asked for again.
	Requests int `json:"requests"`
	Pages    int `json:"pages"`
	Repeats  int `json:"repeats,omitempty"`
	Refused  int `json:"refused,omitempty"`
	// The rest is as in vendorsim.Page.
	Asked    int  `json:"page_size_asked,omitempty"`
	Size     int  `json:"page_size"`
	Paged    bool `json:"paged"`
	Whole    bool `json:"comes_whole,omitempty"`
	SaysMore bool `json:"says_more,omitempty"`
	Full     bool `json:"full,omitempty"`
}

// Complete reports whether every record was kept.
func (l List) Complete() bool { return l.Kept == l.Held }

// List is the one of that name, or the zero value.
func (f Fetch) List(name string) List {
	for _, l := range f.Lists {
		if l.Name == name {
			return l
		}
	}
	return List{}
}

// Reread is a read, a write to what it showed, and the read again. It is also the evidence record.
type Reread struct {
	Read  string `json:"read"`
	Write string `json:"write"`
	// Skipped, when set, is the call that did not work.
	Skipped *Call `json:"skipped,omitempty"`
	// Asked says that the second read asked the vendor, and Changed that its answer shows the write.
	Asked   bool   `json:"asked_again"`
	Changed bool   `json:"shows_the_write"`
	File    string `json:"file"`
}

// A page of LargePageBytes must not become an answer of more than MaxAnswerBytes.
const (
	LargePageBytes = 2 << 20
	MaxAnswerBytes = 100 << 10
)
