package surface

import (
	"fmt"
	"strings"
	"testing"

	"msp-verify/vendorsim"
)

func TestATopicNamesTheRecordsAndNoID(t *testing.T) {
	for request, want := range map[string]string{
		"POST /api/v2/tickets?x=1":                      "POST /api/v2/tickets|tickets||adds",
		"POST /tickets/70707/close":                     "POST /tickets/{id}/close|tickets|close|",
		"POST /tickets/7":                               "POST /tickets/{id}|tickets||",
		"DELETE /repos/alice/probe2/wiki/page/probe3":   "DELETE /repos/{id}/{id}/wiki/page/{id}|repos|wiki page|",
		"POST /repos/alice/wiki/new":                    "POST /repos/{id}/wiki/new|repos|wiki|adds",
		"PATCH /organizations/1/relationships/contacts": "PATCH /organizations/{id}/relationships/contacts|contacts||replaces",
		"POST /api/chat.postMessage":                    "POST /api/chat.postMessage|chat|postMessage|",
		"POST /api/usergroups.update":                   "POST /api/usergroups.update|usergroups||replaces",
		"GET /oauth2/users.json":                        "GET /oauth2/users.json|users||",
		"POST /probe1":                                  "POST /{id}|whatever is at /{id}||",
		"POST /graphql":                                 "POST /graphql#createIssue|createIssue||adds",
	} {
		method, target, _ := strings.Cut(request, " ")
		r := vendorsim.Request{Method: method, Target: target}
		if target == "/graphql" {
			r.Body = []byte(`{"query":"mutation { createIssue { id } }"}`)
		}
		topic, does := TopicOf(r, nil, Arguments{"owner": "alice"}), ""
		if topic.Replaces() {
			does = "replaces"
		} else if topic.Adds() {
			does = "adds"
		}
		if got := fmt.Sprintf("%s|%s|%s|%s", topic.Request, topic.Kind, topic.Detail, does); got != want {
			t.Errorf("%s: got %s, want %s", request, got, want)
		}
	}
}
