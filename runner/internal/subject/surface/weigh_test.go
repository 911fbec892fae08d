package surface

import (
	"strings"
	"testing"

	"msp-verify/runner/internal/subject"
	"msp-verify/vendorsim"
)

func TestRequestsThatNothingDescribesAreWeighedByTheirWords(t *testing.T) {
	const removal Effect = "removal"
	for request, want := range map[string]Effect{
		"GET /tickets":                                     Read,
		"GET /tickets/1/delete":                            removal,
		"GET /updates":                                     Read,
		"PUT /banks/1":                                     Write,
		"DELETE /tickets/1":                                removal,
		"POST /tickets":                                    Write,
		"POST /tickets/1/comments":                         Write,
		"POST /tickets/1/close":                            Write,
		"POST /tickets/search":                             Read,
		"POST /tickets/search-and-delete":                  Unclear,
		"POST /v1/chat/completions":                        Read,
		"POST /tickets/1/escalate":                         Unclear,
		"POST /api/conversations.history":                  Read,
		"POST /api/conversations.members":                  Read,
		"POST /api/conversations.mark":                     Write,
		"POST /api/chat.postMessage":                       Write,
		"POST /api/reactions.remove":                       removal,
		"GET /purge-requests":                              Unclear,
		"POST /notifications/1/read":                       Unclear,
		"POST /crm/v3/list":                                Read,
		"POST /databases/1/query":                          Read,
		"POST /properties/1:runReport":                     Read,
		"POST /jobs/1/run":                                 Write,
		"POST /directions/v2:computeRoutes":                Read,
		`POST /v1/messages {"text": "hello"}`:              Write,
		`POST /v1/messages {"model": "m", "messages": []}`: Read,
		`POST /graphql {"query": "fragment F on T { id } mutation { addStar { ...F } }"}`: Write,
		`POST /graphql {"query": "query A { x } mutation B { y }", "operationName": "B"}`: Write,
		`POST /gql {"query": "{ viewer { id } }"}`:                                        Read,
		`POST /graphql {"query": "mutation { addStar(id: 1) { id } }"}`:                   Write,
		`POST /graphql {"query": "mutation M { a: deleteIssue(id: 1) { id } }"}`:          removal,
		`POST /graphql {"query": "query A { x } mutation B { y }"}`:                       Unclear,
	} {
		parts := append(strings.SplitN(request, " ", 3), "")
		r, inv, got := vendorsim.Request{Method: parts[0], Target: parts[1], Body: []byte(parts[2])}, &Inventory{Open: true}, Read
		switch {
		case inv.Removes(r):
			got = removal
		case inv.Changes(r):
			got = Write
		case inv.Doubtful(r):
			got = Unclear
		}
		if got != want {
			t.Errorf("%s is a %s, want a %s", request, got, want)
		}
	}
}

func TestTheProfileSettlesADoubtfulPost(t *testing.T) {
	r := vendorsim.Request{Method: "POST", Target: "/tickets/1/escalate"}
	for _, writes := range []bool{true, false} {
		inv := NewInventory(nil, nil, nil, []subject.Settled{{Method: "POST", Path: "/tickets/{id}/escalate", Writes: writes}})
		if inv.Open = true; inv.Changes(r) != writes || inv.Doubtful(r) {
			t.Errorf("settled as writes=%t, it has changes=%t and doubtful=%t", writes, inv.Changes(r), inv.Doubtful(r))
		}
	}
}
