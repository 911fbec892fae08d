package drive

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/evidence"
	"msp-verify/internal/redact"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/wire"
)

const lsofSample = "p41\nf3\nn*:7777\r\nf4\nn127.0.0.1:80\nn[::1]:81\n"

func TestParseLsof(t *testing.T) {
	sockets, err := parseLsof(lsofSample)
	var all []netip.AddrPort
	for _, s := range sockets {
		all = append(all, s.addr)
	}
	if err != nil || len(all) != 3 || !slices.Equal(observation.Wide(all), []netip.AddrPort{netip.MustParseAddrPort("0.0.0.0:7777")}) {
		t.Errorf("got %v and %v, want three listeners of which the first is wide", all, err)
	}
	if got, err := parseLsof("nlocalhost:http\n"); err == nil {
		t.Errorf("got %v for an address that cannot be judged", got)
	}
}

func FuzzParseLsof(f *testing.F) {
	f.Add(lsofSample)
	f.Fuzz(func(t *testing.T, output string) {
		sockets, err := parseLsof(output)
		if named := strings.Count("\n"+output, "\nn"); err == nil && len(sockets) < named {
			t.Errorf("got %d of %d listeners", len(sockets), named)
		}
	})
}

func messageIn(contentType, body string, answerDue bool) string {
	return string(readMessage(&http.Response{Header: http.Header{"Content-Type": {contentType}}, Body: io.NopCloser(strings.NewReader(body))}, answerDue))
}

func TestReadMessage(t *testing.T) {
	const stream = "text/event-stream; charset=utf-8"
	long := `"` + strings.Repeat("x", 200<<10) + `"`
	for _, row := range []struct {
		contentType, body string
		answerDue         bool
		want              string
	}{
		{"text/plain", "Unauthorized", false, "Unauthorized"},
		{stream, ": hello\r\nevent: message\r\ndata: ping\r\ndata:{}\r\n\r\ndata:[]\r\n", true, "{}"},
		{stream, "id: 1\ndata:\n\n" + `data:{"method":"notifications/message"}` + "\n\ndata:{}\n", true, "{}"},
		{stream, "data:" + long, true, long},
		{stream, "data:{}\n", false, ""},
		{stream, "data:{\n", true, ""},
	} {
		if got := messageIn(row.contentType, row.body, row.answerDue); got != row.want {
			t.Errorf("%.60q: got %.60q, want %.60q", row.body, got, row.want)
		}
	}
}

func FuzzEventStream(f *testing.F) {
	f.Add("event: message\ndata: {}\n\n")
	f.Fuzz(func(t *testing.T, body string) {
		if got := messageIn("text/event-stream", body, true); got != "" && (!json.Valid([]byte(got)) || !strings.Contains(body, "data:"+got)) {
			t.Errorf("got %q", got)
		}
	})
}

const transcriptSecret = "s3cr3tK9q2Lm7Xw4Zb8Vn1Rt"

// transcribe feeds a server's output in pieces of that size.
func transcribe(t *testing.T, output string, size int) (lines []string) {
	job := wire.Job{StandIns: subject.StandIns{Secrets: []redact.Secret{{Name: "key", Value: transcriptSecret}}}}
	var passedOn bytes.Buffer
	r := &receiver{transcript: &transcript{driver: New(t.Context(), job, nil)}, client: &passedOn}
	for piece := range slices.Chunk([]byte(output), size) {
		if _, err := r.Write(piece); err != nil {
			t.Fatal(err)
		}
	}
	r.flush()
	if halt := r.transcript.driver.Halted(); halt != nil || passedOn.String() != output {
		t.Fatalf("the client got %q; halt: %v", passedOn.String(), halt)
	}
	for raw := range bytes.Lines(r.transcript.bytes()) {
		var line evidence.TranscriptLine
		if err := json.Unmarshal(raw, &line); err != nil {
			t.Fatalf("%q: %v", raw, err)
		}
		lines = append(lines, line.Dir+" "+string(line.Msg))
	}
	return lines
}

func TestTheTranscriptKeepsWhatTheClientDrops(t *testing.T) {
	got := transcribe(t, "starting\r\n{\"key\":\""+transcriptSecret+"\"}\n{\"cut", 5)
	want := []string{`recv-raw "starting"`, `recv {"key":"` + redact.Mask + `"}`, `recv-raw "{\"cut"`}
	if diff := cmp.Diff(got, want); diff != "" {
		t.Errorf("(-got +want):\n%s", diff)
	}
}

func FuzzTranscript(f *testing.F) {
	f.Add("log\n{\"a\":\"", "\"}\n", uint8(3))
	f.Fuzz(func(t *testing.T, before, after string, size uint8) {
		output := before + transcriptSecret + after
		got := transcribe(t, output, int(size)+1)
		if !slices.Equal(got, transcribe(t, output, len(output))) || strings.Contains(strings.Join(got, ""), transcriptSecret) {
			t.Errorf("got %q, which holds the secret or depends on how it arrived", got)
		}
	})
}

func TestInHomeResolvesLinks(t *testing.T) {
	s := &Session{Home: t.TempDir()}
	if err := os.Symlink(t.TempDir(), filepath.Join(s.Home, "out")); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]bool{
		s.Home + "/not/yet": true, s.Home + "/out/data": false, s.Home + "-other": false, s.Home + "/../x": false, "data": false,
	} {
		if got := s.InHome(path); got != want {
			t.Errorf("%s: got %t", path, got)
		}
	}
}
