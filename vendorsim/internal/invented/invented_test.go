package invented

import (
	"bytes"
	"encoding/json"
	"testing"
)

func TestEachGuessHasItsShape(t *testing.T) {
	for _, row := range []struct {
		guess         Guess
		method, path  string
		status        int
		starts, holds string
	}{
		{Guess{}, "GET", "/tickets", 200, "[", `"id":1001`},
		{Guess{}, "GET", "/tickets/7", 200, "{", `"ok":true`},
		{Guess{}, "GET", "/status", 200, "{", "mark"},
		{Guess{}, "POST", "/tickets", 200, "{", "mark"},
		{Guess{Lists: Never, TextIDs: true}, "GET", "/tags", 200, "{", `"tag_id":"1001"`},
		{Guess{Lists: Always}, "GET", "/starred", 200, "[", "mark"},
		{Guess{Status: ByMethod}, "POST", "/tickets", 201, "{", "mark"},
		{Guess{Status: ByMethod}, "DELETE", "/tickets/7", 204, "", ""},
		{Guess{Status: 202}, "GET", "/tickets/7", 200, "{", "mark"},
	} {
		status, body := row.guess.Answer(Request{Method: row.method, Path: row.path, Marker: "mark"})
		if status != row.status || !bytes.HasPrefix(body, []byte(row.starts)) || !bytes.Contains(body, []byte(row.holds)) || row.starts == "" && body != nil {
			t.Errorf("%+v: got %d %s", row, status, body)
		}
	}
}

func graphQLAnswer(query string) string {
	request, _ := json.Marshal(map[string]string{"query": query})
	_, body := Guess{}.Answer(Request{Method: "POST", Path: "/graphql", Marker: "m", Body: request})
	return string(body)
}

func TestGraphQLGetsWhatItSelects(t *testing.T) {
	got := graphQLAnswer(`query($n: Int) { all: issues(first: $n) { totalCount nodes { __typename ... on Bug { isOpen } ...F } } } fragment F on Issue { number labels { name } }`)
	const want = `{"data":{"all":{"nodes":[{"__typename":"Bug","isOpen":false,"labels":[{"name":"m"}],"number":1}],"totalCount":1}}}`
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAFragmentThatHoldsItselfEnds(t *testing.T) {
	if got := graphQLAnswer(`{ ...F } fragment F on Q { a ...F ...F }`); got != `{"data":{"a":"m"}}` {
		t.Errorf("got %s", got)
	}
}
