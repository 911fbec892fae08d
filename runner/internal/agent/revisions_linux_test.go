package agent

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"msp-verify/internal/testtime"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/standin"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/runner/internal/wire"
	"msp-verify/vendorsim"
)

const statelessRevision = "2026-07-28"

// speaking drives testdata/revisions.py, which is standalone unless "generated" is among the quirks.
func speaking(t *testing.T, revisions, quirks string) *drive.Driver {
	t.Helper()
	python, err := exec.Command("python3", "-c", "import sys; print(sys.executable, end='')").Output()
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	script, _ := filepath.Abs("testdata/revisions.py")
	bin := t.TempDir()
	launcher := fmt.Appendf(nil, "#!/bin/sh\nREVISIONS=%q QUIRKS=%q exec %q %q\n", revisions, quirks, python, script)
	if err := os.WriteFile(filepath.Join(bin, "notes"), launcher, 0o700); err != nil {
		t.Fatal(err)
	}
	s := subject.Subject{Slug: "notes", Server: "notes", Capabilities: subject.Capabilities{HTTP: &subject.HTTP{Path: "/mcp"}}}
	if !strings.Contains(quirks, "generated") {
		s.Launch = &subject.Launch{Command: []string{filepath.Join(bin, "notes")}}
	}
	s, standIns, err := standin.Draw(s)
	if err != nil {
		t.Fatal(err)
	}
	world, err := vendorsim.Start(vendorsim.Config{LogDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { world.Close() })
	d := drive.New(t.Context(), wire.Job{
		Subject: s, StandIns: standIns, StepLimit: time.Minute, Probe: observation.SendNonsense, Paths: wire.Paths{Bin: bin, Home: t.TempDir(), Tmp: t.TempDir()},
	}, &nearby{world: world})
	t.Cleanup(d.Close)
	return d
}

func TestTheNewestCommonRevisionIsAgreed(t *testing.T) {
	testtime.Slow(t)
	for _, c := range []struct{ revisions, quirks, want string }{
		{"2024-11-05", "", "2024-11-05"},
		{"2025-03-26", "crashes", "2025-03-26"},
		{"2025-06-18", "ignores", "2025-06-18"},
		{"2024-11-05 2025-11-25", "", "2025-11-25"},
		{"2024-11-05 2025-03-26", "strict crashes", "2025-03-26"},
		{statelessRevision, "", statelessRevision},
		{statelessRevision, "generated", statelessRevision},
		{"2025-11-25 2026-07-28", "", statelessRevision},
		{"2025-11-25 2026-07-28", "generated", "2025-11-25"},
	} {
		t.Run(c.revisions+" "+c.quirks, func(t *testing.T) {
			d := speaking(t, c.revisions, c.quirks)
			client := d.Session("user", drive.Setup{}).StartMCP("user")
			tools, trouble := client.Connect()
			if trouble != nil || client.Protocol != c.want || len(tools) != 3 || !bytes.Contains(client.Greeting["serverInfo"], []byte("notes")) {
				t.Fatalf("got revision %q, %d tools, the greeting %s and the trouble %v", client.Protocol, len(tools), client.Greeting, trouble)
			}
			client.Listen()
			call, _ := client.Call("change", surface.Route{Tool: "change"})
			if notices := client.Notices(mcp.MethodNotificationToolsListChanged); !call.Succeeded() || notices != 1 || client.Ping() != nil {
				t.Errorf("got the call %+v and %d notices", call, notices)
			}
			d.Close()
			d.Observe(func(p *observation.Probe) {
				if len(p.Servers) != 1 || p.Servers[0].Stray != "" {
					t.Errorf("the trial counts against the server: %+v", p.Servers)
				}
			})
		})
	}
}

func TestTheFirstRefusalIsTheOneReported(t *testing.T) {
	trouble := speaking(t, "2023-01-01", "strict crashes").Session("user", drive.Setup{}).StartMCP("user").Initialize()
	if !trouble.Is(observation.Refused) || !strings.Contains(trouble.Text, "unsupported revision 2025-11-25") {
		t.Errorf("got %v", trouble)
	}
}

func TestAServersQuestionsAreAnswered(t *testing.T) {
	testtime.Slow(t)
	const (
		form   = `"elicitation": {"action": "accept", "content": {"colour": "red", "size": 5, "sure": true, "tags": ["a"]}}, `
		others = `"other": -32601, "ping": {}, `
		rest   = `"roots": {"roots": [{"name": "work", "uri": "file://WORK"}]}, ` +
			`"sampling": {"content": {"text": "This is a sample answer.", "type": "text"}, "model": "msp-verify", "role": "assistant", "stopReason": "endTurn"}`
	)
	for _, c := range []struct {
		revision, quirks, want string
		failed                 bool
	}{
		{"2025-11-25", "", "{" + form + others + rest + "}", false},
		{"2025-11-25", "generated presumes", `{"elicitation": -32601, ` + others + `"roots": -32601, "sampling": -32601}`, false},
		{statelessRevision, "", "{" + form + rest + "}", false},
		{statelessRevision, "insists", "the server still asked for input", true},
		{statelessRevision, "generated presumes", "the server still asked for input", true},
	} {
		t.Run(c.revision+" "+c.quirks, func(t *testing.T) {
			s := speaking(t, c.revision, c.quirks).Session("user", drive.Setup{})
			client := s.StartMCP("user")
			client.Initialize()
			call, answer := client.Call("ask", surface.Route{Tool: "ask"})
			if diff := cmp.Diff(strings.ReplaceAll(answer, s.Work, "WORK"), c.want); diff != "" || call.Failed != c.failed {
				t.Errorf("failed is %t; %s", call.Failed, diff)
			}
		})
	}
}

func TestEitherEraIsGreetedOverHTTP(t *testing.T) {
	notes := server.NewMCPServer("notes", "1")
	notes.AddTool(mcp.NewTool("count"), func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return mcp.NewToolResultText("three"), nil
	})
	handler := server.NewStreamableHTTPServer(notes)
	for _, want := range []string{"2025-11-25", statelessRevision} {
		listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			opens := want != statelessRevision && bytes.Contains(body, []byte(`"initialize"`))
			if r.Body = io.NopCloser(bytes.NewReader(body)); opens || r.Header.Get(mcp.HeaderProtocolVersion) == want {
				handler.ServeHTTP(w, r)
			} else {
				http.Error(w, `{"jsonrpc":"2.0","id":1,"error":{"code":-32022,"message":"unsupported"}}`, http.StatusBadRequest)
			}
		}))
		defer listener.Close()
		s, port := speaking(t, "", "").Session("user", drive.Setup{}), listener.Listener.Addr().(*net.TCPAddr).Port
		opened := s.Greet("answers.json", port, "greeting", nil)
		called := s.Ask("answers.json", port, drive.HTTPRequest{
			Method: mcp.MethodToolsCall, Params: mcp.CallToolParams{Name: "count"}, Revision: opened.Revision, Header: http.Header{drive.SessionHeader: {opened.Session}},
		})
		if opened.Revision != want || !bytes.Contains(called.Result, []byte("three")) {
			t.Errorf("%s: got %+v, and then %+v", want, opened, called)
		}
	}
}
