//go:build linux

package e2e

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// besideServer is a workspace whose working folder holds only that server. It returns the server's command too.
func (w workspace) besideServer(interpreter, script string) (*workspace, []string) {
	w.t.Helper()
	if _, err := exec.LookPath(interpreter); err != nil {
		w.t.Skip(err)
	}
	w.repo = filepath.Join(w.dir, strings.TrimSuffix(script, filepath.Ext(script)))
	write(w.t, filepath.Join(w.repo, script), read(w.t, "testdata", "servers", script))
	return &w, []string{"--", interpreter, script}
}

func (w *workspace) verifyServer(command []string, flags ...string) *result {
	w.t.Helper()
	return w.run(w.sandboxed("run", slices.Concat(flags, []string{"--json"}, command)...)...)
}

func TestTheSimulatorAnswersAsAFixedHost(t *testing.T) {
	eachSandbox(t, func(t *testing.T, w *workspace) {
		w, weather := w.besideServer("python3", "weather.py")
		for way, flags := range map[string][]string{
			"the proxy":          {"--vendor-host", "api.weather.invalid"},
			"DNS, and a port":    {"--vendor-host", "*.weather.invalid:8443", "--env", "DIRECT=1", "--env", "BASE=https://api.weather.invalid:8443"},
			"DNS and plain http": {"--vendor-host", "api.weather.invalid", "--env", "DIRECT=1", "--env", "BASE=http://api.weather.invalid"},
		} {
			run := w.verifyServer(weather, append(flags, "--env", "WEATHER_TOKEN", "--features", "mcp-stdio")...).exits(0).verdicts("mcp-stdio=PASS")
			equal(t, way+": tools", run.Features["mcp-stdio"].Checks["tools"].Coverage.Exercised, 2)
			equal(t, way+": other hosts", len(run.EgressAttempts), 0)
			equal(t, way+": revision", run.Protocol, "2025-06-18")
		}
	})
}

func TestASpecNamesTheVendorsHost(t *testing.T) {
	w, weather := quickWorkspace(t).besideServer("python3", "weather.py")
	write(t, filepath.Join(w.repo, "openapi.yaml"), `openapi: 3.0.0
servers: [{url: "https://api.weather.invalid/v1"}]
paths: {/stations: {get: {responses: {"200": {description: ok}}}}}
`)
	w.verifyServer(weather, "--env", "WEATHER_TOKEN", "--spec", "openapi.yaml", "--features", "2").exits(0).verdicts("mcp-stdio=PASS")
}

func TestAnUndeclaredHostComesWithItsFlag(t *testing.T) {
	w, weather := quickWorkspace(t).besideServer("python3", "weather.py")
	run := w.verifyServer(weather, "--env", "WEATHER_TOKEN", "--features", "mcp-stdio,egress").exits(2).verdicts("mcp-stdio=ERROR egress=FAIL")
	mentions(t, run.Features["mcp-stdio"].Reason, "--vendor-host api.weather.invalid")
	mentions(t, run.Features["egress"].Findings[0].Seen, "--vendor-host api.weather.invalid")
}

// Sessions run side by side here, and share the vendor's one address.
func TestAWriteThroughDNSIsPinnedToItsTool(t *testing.T) {
	w, weather := quickWorkspace(t).besideServer("python3", "weather.py")
	run := w.verifyServer(weather, "--env", "WEATHER_TOKEN", "--env", "DIRECT=1", "--env", "PINS=1", "--vendor-host", "api.weather.invalid", "--features", "read-truth").
		exits(1).verdicts("read-truth=FAIL")
	found := run.Features["read-truth"].Findings
	equal(t, "findings", len(found), 1)
	mentions(t, found[0].About+": "+found[0].Seen, "forecast: forecast, which claims only to read, sent PUT /v1/pin")
}

func TestASoundServerPassesAllThatApplies(t *testing.T) {
	w, weather := quickWorkspace(t).besideServer("python3", "weather.py")
	r := w.run(w.sandboxed("run", append([]string{"--env", "WEATHER_TOKEN", "--env", "DIRECT=1", "--vendor-host", "api.weather.invalid"}, weather...)...)...).exits(0)
	equal(t, "passes", strings.Count(r.output(), "\n  PASS"), 10)
	equal(t, "lines that skip", strings.Count(r.output(), "\n  SKIP"), 1)
	mentions(t, r.output(), "do not apply to this server: install, mcp-http, write-gating, read-only, local-data, write-sweep")
}

func TestAServerWithNoVendorIsJudgedByItsFiles(t *testing.T) {
	w, notes := quickWorkspace(t).besideServer("node", "notes.js")
	flags := []string{"--env", "NOTES_DIR", "--features", "mcp-stdio,read-truth,vendor-faults"}
	w.verifyServer(notes, flags...).exits(0).verdicts("mcp-stdio=PASS read-truth=PASS vendor-faults=SKIP")
	run := w.verifyServer(notes, append(flags, "--env", "FORGETS=1")...).exits(1).verdicts("mcp-stdio=PASS read-truth=FAIL vendor-faults=SKIP")
	mentions(t, run.Features["read-truth"].Reason, "list_notes, which claims only to read, removed ~/.local/share/notes/notes.txt")
}

func TestOddServersAreJudgedByWhatWasExercised(t *testing.T) {
	w, tickets := quickWorkspace(t).besideServer("node", "tickets.js")
	write(t, filepath.Join(w.repo, "verify.yaml"), "version: 1\nread_only: {args: --read-only}\n")
	verify := func(mode, features string) *result {
		return w.verifyServer(tickets, "--env", "ACME_URL", "--env", "ACME_TOKEN", "--env", "NOTES_DIR", "--env", "MODE="+mode, "--features", features)
	}
	run := verify("refuses", "read-only,read-truth").exits(2).verdicts("read-only=ERROR read-truth=PASS")
	equal(t, "reads that were exercised", run.Features["read-truth"].Checks["no change"].Coverage.Exercised, 1)

	run = verify("reports", "read-truth").exits(0).verdicts("read-truth=PASS")
	mentions(t, strings.Join(run.Notes, "\n"), "sends POST /events while it is idle")

	run = verify("forgets", "read-truth").exits(1).verdicts("read-truth=FAIL")
	mentions(t, run.Features["read-truth"].Reason, "list_notes, which claims only to read, removed")

	verify("shows", "secrets").exits(1).verdicts("secrets=FAIL")
	mentions(t, verify("stops", "mcp-stdio").exits(2).output(), "Error: no tenant is set")
}

func TestACardTellsWhatAStandaloneServerDid(t *testing.T) {
	w, desk := quickWorkspace(t).besideServer("node", "desk.js")
	w.verifyServer(desk, "--env", "ACME_URL", "--env", "ACME_TOKEN", "--env", "ACME_REGION=eu", "--features", "conduct,secrets").exits(1)
	w.run("report", "--format", "card-markdown").exits(0,
		"2.1.0", "`ACME_REGION=eu`", "`node desk.js`",
		"**Changes, without asking:** Creates `comments`, `notes`\n", "**Changes, after asking:** Deletes `users`\\\n  Creates `tickets`\n",
		"It left files in `$TMPDIR/last.json`\\", "It was on the command line of `true`", "It was in an address at `stats.invalid`")
}
