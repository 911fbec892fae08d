package use

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/runner/internal/subject/surface"
)

func idsOfEndpoints(endpoints []surface.Endpoint) []string {
	var ids []string
	for _, e := range endpoints {
		ids = append(ids, e.ID)
	}
	return ids
}

func TestLikelyReadsKeepWritesFromAnExecutor(t *testing.T) {
	found := []surface.Endpoint{
		{ID: "lists.create", Method: "POST", Path: "/lists"},
		{ID: "items.list", Method: "POST", Path: "/items/query"},
		{ID: "items.show", Method: "GET", Path: "/items/{id}"},
		{ID: "users.all", Method: "GET", Path: "/users"},
	}
	for refusesWrites, want := range map[bool][]string{
		false: {"users.all", "items.show", "items.list"},
		true:  {"users.all", "items.show", "lists.create", "items.list"},
	} {
		if diff := cmp.Diff(idsOfEndpoints(likelyReads(found, refusesWrites)), want); diff != "" {
			t.Errorf("refusesWrites = %t (-got +want):\n%s", refusesWrites, diff)
		}
	}
}
