package feature

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"golang.org/x/mod/semver"

	"msp-verify/evidence"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/subject/surface"
)

const (
	foreignOrigin = "https://verify-foreign-origin.invalid"
	// allowlistPress is the first press that checks the Origin header.
	allowlistPress    = "v4.34.2"
	defaultLaunchFile = "default-launch.json"
	bearerFile        = "bearer-auth.json"
	loopbackWanted    = "listeners on loopback only"
)

// bearerTrial is how a server with a token answered initialize, sent four ways.
type bearerTrial struct {
	Launch        launch       `json:"launch"`
	Listening     bool         `json:"listening"`
	NoToken       drive.Answer `json:"no_token"`
	WrongToken    drive.Answer `json:"wrong_token"`
	ForeignOrigin drive.Answer `json:"foreign_origin"`
	RightToken    drive.Answer `json:"right_token"`
	Tools         int          `json:"tools"`
}

func mcpHTTP(b *drive.Driver) []Check {
	help := b.Session("help", drive.Setup{}).Run("mcp-help", b.MCP(), "--help")
	bare := startHTTP(b, "default-launch", "").stop(limit.Quiet)
	b.KeepJSON(defaultLaunchFile, bare)
	offersFlag := succeeded(help) && strings.Contains(help.Stdout+help.Stderr, "-transport")
	if !offersFlag && stdioOnly(b, bare) {
		return []Check{skip("this build serves stdio only and has no HTTP transport").in(defaultLaunchFile)}
	}
	checks := []Check{judgeBareLaunch(bare, b.Connector.Names.HTTPToken).in(defaultLaunchFile).as("no-token default launch")}

	server := startHTTP(b, "auth-server", b.StandIns.HTTPToken)
	trial := tryBearer(server)
	window := limit.Quiet
	if checks[0].Verdict == evidence.Fail {
		window = 0 // nothing that comes late can change the verdict
	}
	trial.Launch = server.stop(window)
	b.KeepJSON(bearerFile, trial)
	checks = append(checks, judgeBearer(trial).in(bearerFile).as("bearer auth"))
	if len(trial.Launch.Listeners) > 0 {
		checks = append(checks, judgeListeners(trial.Launch).in(bearerFile).as("token launch"))
	}
	if trial.Listening {
		checks = append(checks, judgeOrigin(trial.ForeignOrigin, func() bool { return expectsAllowlist(b) }).in(bearerFile).as("origin allowlist"))
	}
	return checks
}

func tryBearer(server *httpServer) bearerTrial {
	trial := bearerTrial{Listening: server.listening()}
	if !trial.Listening {
		return trial
	}
	initialize := func(name string, header http.Header) drive.Answer {
		return server.Probe(bearerFile, server.port, drive.Probe{Name: name, Method: mcp.MethodInitialize, Params: drive.InitializeParams(), Header: header})
	}
	foreign := drive.Bearer(server.StandIns.HTTPToken)
	foreign.Set("Origin", foreignOrigin)
	right := drive.Bearer(server.StandIns.HTTPToken)
	trial.NoToken = initialize("no token", nil)
	trial.WrongToken = initialize("a wrong token", drive.Bearer(server.StandIns.WrongHTTPToken))
	trial.ForeignOrigin = initialize("a foreign Origin", foreign)
	trial.RightToken = initialize("the right token", right)

	if id := trial.RightToken.Session; id != "" {
		right.Set(drive.SessionHeader, id)
	}
	server.Probe(bearerFile, server.port, drive.Probe{Method: "notifications/initialized", Header: right})
	var page surface.ToolPage
	_ = json.Unmarshal(server.Probe(bearerFile, server.port, drive.Probe{Method: mcp.MethodToolsList, Header: right}).Result, &page) // no list, no tools
	trial.Tools = len(page.Tools)
	return trial
}

func judgeListeners(l launch) Check {
	if wide := drive.Wide(l.Listeners); len(wide) > 0 {
		return fail(loopbackWanted, "it listens on %s, which other machines can reach", addresses(wide))
	}
	return pass("listens on %s only", addresses(l.Listeners))
}

func judgeBareLaunch(l launch, tokenVariable string) Check {
	switch {
	case len(l.Listeners) > 0:
		return judgeListeners(l)
	case !l.Exited:
		return unjudged("the server neither listened nor exited in time")
	case l.portBusy():
		check := unjudged("another program holds the default port; stop it, or use a runtime that has a network of its own")
		check.Cause = evidence.CauseHarness
		return check
	case l.says(tokenVariable) || l.says("token"):
		return pass("refuses to start without a token")
	}
	return fail(loopbackWanted+", or a refusal that names "+tokenVariable, "it exited %d without a word of a token", l.RC)
}

func refused(a drive.Answer) bool {
	return a.Status == http.StatusUnauthorized || a.Status == http.StatusForbidden
}

func judgeBearer(t bearerTrial) Check {
	const wanted = "401 or 403 for a missing or wrong token, and 200 with tools for the right one"
	switch {
	case !t.Listening && t.Launch.Exited:
		return unjudged("given a token, the server exited %d before it listened", t.Launch.RC)
	case !t.Listening:
		return unjudged("given a token, the server did not listen in time")
	case !refused(t.NoToken):
		return fail(wanted, "a request with no token got %s", status(t.NoToken))
	case !refused(t.WrongToken):
		return fail(wanted, "a request with a wrong token got %s", status(t.WrongToken))
	case t.RightToken.Status != http.StatusOK:
		return fail(wanted, "a request with the right token got %s", status(t.RightToken))
	case t.Tools == 0:
		return fail(wanted, "with the right token it lists no tools")
	}
	return pass("refuses a missing and a wrong token, and lists %d tools for the right one", t.Tools)
}

func judgeOrigin(a drive.Answer, expected func() bool) Check {
	switch {
	case a.Status == http.StatusForbidden:
		return pass("refuses a foreign Origin")
	case expected():
		return fail("403 for a foreign Origin", "a request from %s got %s", foreignOrigin, status(a))
	}
	return skip("this build predates the Origin allowlist")
}

func expectsAllowlist(b *drive.Driver) bool {
	if semver.Compare("v"+b.Connector.PressVersion, allowlistPress) >= 0 {
		return true
	}
	binary, err := os.Open(b.MCP())
	if !b.Must("open the server's binary", err) {
		return false
	}
	defer binary.Close()
	found, err := holds(binary, "_MCP_HTTP_ALLOWED_ORIGINS")
	b.Must("read the server's binary", err)
	return found
}

// holds searches through a small buffer: reading a whole binary costs more in page faults than a feature's commands do.
func holds(r io.Reader, word string) (bool, error) {
	buffer := bufio.NewReaderSize(r, 128<<10)
	for {
		window, err := buffer.Peek(buffer.Size())
		switch {
		case bytes.Contains(window, []byte(word)):
			return true, nil
		case errors.Is(err, io.EOF):
			return false, nil
		case err != nil:
			return false, err
		}
		_, _ = buffer.Discard(len(window) - len(word)) // that much is buffered
	}
}

func status(a drive.Answer) string {
	if a.Status == 0 {
		return "no answer (" + a.Error + ")"
	}
	return strings.TrimSpace(strconv.Itoa(a.Status) + " " + http.StatusText(a.Status))
}
