package vendorsim_test

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/vendorsim"
)

const formType = "application/x-www-form-urlencoded"

func basic(username, secret string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(username+":"+secret))
}

func decode[T any](t *testing.T, got answer) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(got.body), &value); err != nil {
		t.Fatalf("%v in %q", err, got.body)
	}
	return value
}

// seen is what a feature judges a request by.
type seen struct {
	Login             bool
	Call, Credentials string
}

func (s *sim) wantSeen(want ...seen) {
	s.t.Helper()
	got := pluck(s.settled().Requests, func(r vendorsim.Request) seen { return seen{r.Login, r.Call, strings.Join(r.Credentials, " ")} })
	if diff := cmp.Diff(got, want); diff != "" {
		s.t.Errorf("requests (-got +want):\n%s", diff)
	}
}

func TestGenericReplies(t *testing.T) {
	s := start(t, vendorsim.SessionSpec{})
	for method, want := range map[string]string{"GET": "[]", "POST": "{}", "PUT": "{}", "PATCH": "{}", "DELETE": "{}", "HEAD": ""} {
		got := s.send(method, "/items", "")
		if got.status != 200 || got.body != want || got.header.Get("Content-Type") != "application/json" || s.last().Login {
			t.Errorf("%s: got %+v, want 200 and %q as JSON", method, got, want)
		}
	}
}

func TestJSONRPCClient(t *testing.T) {
	s := start(t, vendorsim.SessionSpec{})
	for _, id := range []string{`"a-1"`, `9007199254740993`} {
		got := s.send("POST", "/v1.0/jsonrpc/tokens", `{"jsonrpc":"2.0","id":`+id+`,"method":"createAccount"}`, "Authorization", basic(password, ""))
		if want := `{"id":` + id + `,"jsonrpc":"2.0","result":[]}`; got.body != want {
			t.Errorf("got %s, want %s", got.body, want)
		}
	}
	s.wantSeen(seen{false, "createAccount", "password"}, seen{false, "createAccount", "password"})
}

func TestOAuthClient(t *testing.T) {
	s := start(t, vendorsim.SessionSpec{Scheme: vendorsim.HTTPS})
	vendor := origin("https", s.ports.Vendor)
	type token struct {
		Access  string `json:"access_token"`
		Type    string `json:"token_type"`
		Seconds int    `json:"expires_in"`
	}
	grant := url.Values{"grant_type": {"client_credentials"}, "client_id": {"id"}, "client_secret": {password}}.Encode()
	got := decode[token](t, s.send("POST", vendor+vendorsim.TokenPath, grant, "Content-Type", formType))
	if want := (token{tokens.Access, "Bearer", 3600}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	s.send("POST", vendor+"/tickets", `{"grant_type":"password"}`, "Authorization", got.Type+" "+got.Access)
	s.wantSeen(seen{true, "", "password"}, seen{false, "", "access"})
}

func TestAWriteNamedAfterTokensIsHandedNone(t *testing.T) {
	s := start(t, vendorsim.SessionSpec{})
	for _, path := range []string{"/models/small/detokenize", "/RunUpdateRefreshToken"} {
		if got := s.send("POST", path, "{}", "Authorization", "Bearer "+password); got.body != "{}" {
			t.Errorf("%s is answered %s, want {}", path, got.body)
		}
	}
	s.wantSeen(seen{false, "", "password"}, seen{false, "", "password"})
}

func TestSynologyClient(t *testing.T) {
	s := start(t, vendorsim.SessionSpec{})
	type api struct {
		Path                   string
		MinVersion, MaxVersion int
	}
	info := decode[struct{ Data map[string]api }](t, s.send("GET", "/webapi/query.cgi?api=SYNO.API.Info&method=query", ""))
	auth := info.Data["SYNO.API.Auth"]
	if want := (api{"entry.cgi", 1, 7}); auth != want {
		t.Fatalf("got %+v, want %+v", auth, want)
	}
	form := url.Values{"api": {"SYNO.API.Auth"}, "method": {"login"}, "account": {"u"}, "passwd": {password}, "otp_code": {oneTime}}.Encode()
	session := decode[struct {
		Data struct{ SID, SynoToken string }
	}](t, s.send("POST", "/webapi/"+auth.Path, form, "Content-Type", formType)).Data
	got := s.send("GET", "/webapi/entry.cgi?api=SYNO.Core.User&method=delete&_sid="+session.SID, "", "X-SYNO-TOKEN", session.SynoToken)
	if want := `{"data":{},"success":true}`; got.body != want {
		t.Errorf("got %s, want %s", got.body, want)
	}
	s.wantSeen(seen{true, "query", ""}, seen{true, "login", "code password"}, seen{false, "delete", "csrf session"})
}

func TestVCenterClient(t *testing.T) {
	s := start(t, vendorsim.SessionSpec{Scheme: vendorsim.HTTPS})
	vendor := origin("https", s.ports.Vendor)
	got := s.send("POST", vendor+"/api/session", "", "Authorization", basic("u", password))
	if got.status != 201 {
		t.Errorf("got status %d, want 201", got.status)
	}
	id := decode[string](t, got)
	s.send("GET", vendor+"/api/vcenter/vm", "", "vmware-api-session-id", id)
	s.send("DELETE", vendor+"/api/session", "", "vmware-api-session-id", id)
	s.wantSeen(seen{true, "", "password"}, seen{false, "", "session"}, seen{true, "", "session"})
}

func TestVCenterInfrastructureClient(t *testing.T) {
	s := start(t, vendorsim.SessionSpec{})
	const root = "/sdk/vim25/8.0.1.0"
	got := s.send("POST", root+"/SessionManager/SessionManager/Login", `{"userName":"u","password":"`+password+`"}`)
	s.send("GET", root+"/VirtualMachine/vm-1/summary", "", "vmware-api-session-id", got.header.Get("vmware-api-session-id"))
	s.wantSeen(seen{true, "", "password"}, seen{false, "", "session"})
}

func TestNCentralClient(t *testing.T) {
	s := start(t, vendorsim.SessionSpec{})
	type token struct {
		Token, Type   string
		ExpirySeconds int
	}
	type reply struct {
		Tokens struct{ Access, Refresh token }
	}
	first := decode[reply](t, s.send("POST", "/api/auth/authenticate", "", "Authorization", "Bearer "+password)).Tokens
	got := decode[reply](t, s.send("POST", "/api/auth/refresh", first.Refresh.Token, "Authorization", "Bearer "+first.Access.Token)).Tokens
	if got.Access != (token{tokens.Access, "Bearer", 3600}) || got.Refresh != (token{tokens.Refresh, "Body", 90000}) {
		t.Errorf("got %+v", got)
	}
	s.wantSeen(seen{true, "", "password"}, seen{true, "", "access refresh"})
}

func withReplies(replies ...vendorsim.Reply) func(*vendorsim.Config) {
	return func(c *vendorsim.Config) { c.Replies = replies }
}

func TestCannedRepliesComeFirstAndYieldToFaults(t *testing.T) {
	s := start(t, vendorsim.SessionSpec{Behaviour: vendorsim.Behaviour{Marker: marker}}, withReplies(
		vendorsim.Reply{Method: "GET", Path: "/items/{id}", Status: 203, Body: "<a>{{marker}}</a>", Headers: map[string]string{"Content-Type": "text/xml"}},
		vendorsim.Reply{Path: "/items/{id}", Body: "second"},
	))
	got := s.send("GET", "/items/5?x=1", "")
	if got.status != 203 || got.body != "<a>"+marker+"</a>" || got.header.Get("Content-Type") != "text/xml" || !s.last().Served {
		t.Errorf("got %+v", got)
	}
	if got := s.send("PUT", "/items/5", ""); got.body != "second" || s.last().Served {
		t.Errorf("got %+v, want the second reply and no marker served", got)
	}
	s.set(vendorsim.Behaviour{Fault: vendorsim.FaultServer})
	if got := s.send("GET", "/items/5", ""); got.status != 500 {
		t.Errorf("got status %d under a fault, want 500", got.status)
	}
}

func TestADeclaredLoginMustLookLikeOne(t *testing.T) {
	s := start(t, vendorsim.SessionSpec{}, withReplies(vendorsim.Reply{Method: "POST", Path: "/ticket", Login: true, Body: "{{token}}"}))
	token := s.send("POST", "/ticket", url.Values{"username": {"u"}, "password": {password}}.Encode()).body
	s.send("POST", "/ticket", `{"title":"The printer is on fire"}`, "Authorization", "Bearer "+token)
	s.wantSeen(seen{true, "", "password"}, seen{false, "", "access"})
}

func TestMarkedRecords(t *testing.T) {
	s := start(t, vendorsim.SessionSpec{})
	type record struct{ ID string }
	get := func(envelope, target string) answer {
		s.set(vendorsim.Behaviour{Marker: marker, Envelope: envelope})
		return s.send("GET", target, "")
	}
	bare := decode[[]record](t, get("", "/items"))
	if len(bare) != 3 || bare[0] == bare[1] || !strings.Contains(bare[0].ID, marker) || !s.last().Served {
		t.Fatalf("got %+v, want three different marked records", bare)
	}
	if got := decode[map[string][]record](t, get("rows", "/items")); !cmp.Equal(got, map[string][]record{"rows": bare}) {
		t.Errorf("in an envelope: got %+v", got)
	}
	every := decode[struct{ Data, Results []record }](t, get(vendorsim.EnvelopeAll, "/items"))
	if !cmp.Equal(every.Data, bare) || !cmp.Equal(every.Results, bare) {
		t.Errorf("in every envelope: got %+v", every)
	}
	if got := decode[record](t, get("", "/items/5")); !strings.Contains(got.ID, marker) {
		t.Errorf("one record: got %+v", got)
	}
	for query, want := range map[string]int{"limit=1": 1, "page=1": 3, "page=2": 0, "offset=3": 0, "after=" + bare[2].ID: 0} {
		if got := decode[[]record](t, get("", "/items?"+query)); len(got) != want || s.last().Served != (want > 0) {
			t.Errorf("%s: got %d records and served = %t, want %d", query, len(got), s.last().Served, want)
		}
	}
}

func TestMatchPath(t *testing.T) {
	for _, test := range []struct {
		template, path string
		want           bool
	}{
		{"/items/{id}", "/items/5/?a=b", true},
		{"/items/{id}", "/items/a%2Fb", true},
		{"/items/{id}.json", "/items/5.json", true},
		{"/a b", "/a%20b", true},
		{"/items/{id}", "/items/", false},
		{"/items/{id}", "/items/5/notes", false},
		{"/items/{id}", "/v1/items/5", false},
		{"/items/{id}.json", "/items/5xjson", false},
	} {
		if got := vendorsim.MatchPath(test.template, test.path); got != test.want {
			t.Errorf("MatchPath(%q, %q) = %t", test.template, test.path, got)
		}
	}
}

func FuzzMatchPath(f *testing.F) {
	f.Add("/items/{id}.json", "/items/%zz")
	f.Fuzz(func(t *testing.T, template, path string) {
		vendorsim.MatchPath(template, path)
		if !vendorsim.MatchPath(path, path) {
			t.Errorf("%q does not match itself", path)
		}
	})
}
