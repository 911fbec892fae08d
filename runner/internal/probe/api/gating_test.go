package api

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

func TestLikelyWritesLeaveOutReadingPosts(t *testing.T) {
	report := surface.Endpoint{ID: "report", Method: "POST", Path: "/reports"}
	found := []surface.Endpoint{
		report,
		{ID: "get", Method: "GET", Path: "/items"},
		{ID: "rpc read", Method: "POST", Path: "/rpc#getItems"},
		{ID: "post by id", Method: "POST", Path: "/items/{id}"},
		{ID: "delete", Method: "DELETE", Path: "/items"},
		{ID: "put", Method: "PUT", Path: "/items"},
	}
	got := likelyWrites(found, surface.Declared{Reads: []surface.Endpoint{report}})
	if diff := cmp.Diff(idsOfEndpoints(got), []string{"put", "delete", "post by id"}); diff != "" {
		t.Errorf("(-got +want):\n%s", diff)
	}
}
