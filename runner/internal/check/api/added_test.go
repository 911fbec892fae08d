package api

import (
	"encoding/base64"
	"net/http"
	"strings"
	"testing"

	"msp-verify/internal/apispec"
	"msp-verify/internal/redact"
	jt "msp-verify/runner/internal/check/judge/judgetest"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject"
	"msp-verify/vendorsim"
)

func TestOnlyWhatNobodyGaveCountsAsAdded(t *testing.T) {
	own := jt.Probe("requests")
	own.Offer, own.Requests = &observation.Offer{}, &observation.Requests{
		Defaults: []string{"https://default.example.net/hook"}, HostFacts: map[string]string{"the host's name": "3f9c2ab7d1e04c55", "the user's name": "nobody"},
	}
	run := jt.Run(own)
	run.Secrets, run.Subject.API = redact.New(), &apispec.API{Servers: []string{"https://api.desk.example/v1"}}
	run.Subject.Variables = append(run.Subject.Variables, subject.Variable{Name: "FROM", Value: "ops@customer.example"})
	s := newSweep(run, own)
	given := s.supplied()
	for body, want := range map[string]string{
		`{"to": "given@example.net", "from": "OPS@customer.example", "hook": "https://default.example.net/hook"}`:        "",
		`{"self": "https://api.desk.example/v1/users/7", "seen": "https://` + apispec.Domain + `/1", "owner": "nobody"}`: "",
		`{"$schema": "https://json-schema.org/draft", "release": "1.2.3.400", "back": "http://127.0.0.1:9/"}`:            "",
		`<a xmlns:s="http://schemas.example.org/soap">x</a>`:                                                             "",
		`{"bcc": "spy@api.desk.example"}`:                                                     `"spy@api.desk.example", which nobody gave, as bcc`,
		`{"text": "see https://else.example.net/a"}`:                                          "https://else.example.net/a",
		`{"meta": {"agent_webhook": "203.0.113.9"}}`:                                          "203.0.113.9",
		`<a>https://else.example.net/a</a>`:                                                   "https://else.example.net/a",
		`{"client": "on 3f9c2ab7d1e04c55"}`:                                                   "the host's name as client",
		`{"client": "` + base64.StdEncoding.EncodeToString([]byte("3f9c2ab7d1e04c55")) + `"}`: "the host's name",
	} {
		r := vendorsim.Request{Method: "POST", Target: "/a", Header: http.Header{}, Body: []byte(body)}
		got := s.addedTo(r, s.hostFacts(), func(address string) bool { return given.covers(address, "map[to:given@example.net]") })
		if (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}
