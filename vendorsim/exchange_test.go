package vendorsim_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"msp-verify/vendorsim"
)

func TestTakeGivesEachEventOnceAndNoSecret(t *testing.T) {
	s := start(t, vendorsim.SessionSpec{})
	s.send("GET", "/a?key="+tokens.Access, "")
	s.send("GET", origin("http", s.ports.Proxy)+"/"+strings.ToLower(tokens.Access), "")
	// The secret lies across the end of the body's head.
	s.send("PUT", "/b", strings.Repeat(" ", 290)+tokens.Refresh, "Authorization", "Bearer other")
	whole := s.settled().Exchanges(s.config.Secrets)
	taken, err := s.Take(s.ports.ID)
	must(t, err)
	want := []vendorsim.Exchange{
		{Method: "GET", Status: 200, Credentials: []string{"access"}},
		{Method: "GET", Refused: true},
		{Method: "PUT", Status: 200, Credentials: []string{"refresh"}, Authorized: true},
	}
	if diff := cmp.Diff(taken.Exchanges, want, cmpopts.IgnoreFields(want[0], "Time", "Target", "BodyHead")) + cmp.Diff(whole, taken.Exchanges); diff != "" {
		t.Error(diff)
	}
	for _, secret := range []string{tokens.Access, tokens.Refresh} {
		if text := strings.ToLower(fmt.Sprint(taken)); strings.Contains(text, strings.ToLower(secret[:8])) {
			t.Errorf("a secret shows in %s", text)
		}
	}
	if again, err := s.Take(s.ports.ID); len(again.Exchanges) > 0 || err != nil {
		t.Errorf("got %v and %v the second time, want nothing", again, err)
	}
}

func TestTakeCountsWhatWasMissedAndMakesRoom(t *testing.T) {
	s := start(t, vendorsim.SessionSpec{})
	const sent = 600
	for range sent {
		s.send("PUT", "/large", strings.Repeat(" ", 64<<10))
	}
	shown, missed := 0, 0
	for more := true; more; {
		taken, err := s.Take(s.ports.ID)
		must(t, err)
		shown, missed, more = shown+len(taken.Exchanges), missed+taken.Missed, taken.More
	}
	if missed == 0 || shown+missed != sent {
		t.Errorf("got %d shown and %d missed, want %d in all with some missed", shown, missed, sent)
	}
	if s.send("GET", "/later", ""); s.last().Target != "/later" {
		t.Errorf("got %s last, want /later", s.last().Target)
	}
}
