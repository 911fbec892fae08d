package images

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"msp-verify/internal/testtime"
)

// refusedBase names an image in a registry on loopback that gives nothing out.
func refusedBase(t *testing.T) string {
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusForbidden)
		_, _ = w.Write([]byte(`{"errors":[{"code":"DENIED","message":"closed\u001b[2J"}]}`))
	}))
	t.Cleanup(registry.Close)
	return registry.Listener.Addr().String() + "/debian:slim"
}

func TestAFailedPullFallsBackAndSaysSo(t *testing.T) {
	testtime.Slow(t)
	engine := realEngine(t)
	ownLock(t)
	s, err := newStore(engine, Options{Dockerfile: ownDockerfile(t)})
	must(t, err)
	s.usualBase = refusedBase(t)
	ensure := func(wantPull bool) Image {
		t.Helper()
		pulled := false
		s.Progress = func(line string) { pulled = pulled || line == "pulling "+s.usualBase }
		got, err := s.ensure(t.Context())
		must(t, err)
		if got.Base != hostBase || !strings.Contains(got.Note, s.usualBase+" failed") || strings.ContainsAny(got.Note, "\x1b\n") {
			t.Errorf("got %+v, want the host base and one plain line that says why", got)
		}
		if pulled != wantPull {
			t.Errorf("asked the registry: %t, want %t", pulled, wantPull)
		}
		return got
	}
	first := ensure(true)
	if again := ensure(false); again.ID != first.ID {
		t.Errorf("got %s, then %s", first.ID, again.ID)
	}

	anotherDay := first.Tag + fallbackMark + "20000101"
	must(t, engine.ImageTag(t.Context(), first.ID, anotherDay))
	s.discard(t.Context(), todaysMark(first.Tag))
	ensure(true)
	if engine.builds != 1 || engine.has(t, anotherDay) {
		t.Errorf("got %d builds, old mark kept %t; want one build and no old mark", engine.builds, engine.has(t, anotherDay))
	}
}

func TestANamedBaseIsNeverReplaced(t *testing.T) {
	engine := realEngine(t)
	ownLock(t)
	base := refusedBase(t)
	_, err := Ensure(t.Context(), engine, Options{Dockerfile: ownDockerfile(t), Base: base})
	wantError(t, err, "`docker pull "+base+"`", "--base-image")
	if engine.builds > 0 || strings.Contains(fmt.Sprint(err), "\x1b") {
		t.Errorf("got %d builds and %q, want none and plain text", engine.builds, err)
	}
}

func TestThereIsNoFallbackForAnotherCPU(t *testing.T) {
	engine := realEngine(t)
	ownLock(t)
	s, err := newStore(engine, Options{Dockerfile: ownDockerfile(t), Arch: "s390x"})
	must(t, err)
	s.usualBase = refusedBase(t)
	_, err = s.ensure(t.Context())
	wantError(t, err, "pull "+s.usualBase)
}
