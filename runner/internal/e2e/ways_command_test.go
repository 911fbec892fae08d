//go:build linux

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"msp-verify/evidence"
)

func TestWaysACommandInEachLanguage(t *testing.T) {
	eachRuntime(t, func(t *testing.T, w *workspace) {
		w.needs("node", "python3")
		w.putProgram("notes", notesBinary(t))
		w.onHost("python3", "-m", "venv", "--without-pip", ".env")
		w.onHost("python3", "-m", "venv", "--without-pip", "../other env")
		// Only its owner may read the environment, or the project, which is reached through a link.
		w.onHost("chmod", "-R", "go=", ".", "../other env")
		link := filepath.Join(w.dir, "link")
		must(t, os.Symlink(w.repo, link))
		w.repo = link
		w = w.with("PWD="+link).under("sh", "-c", `umask 077; exec "$@"`, "sh")
		for _, command := range [][]string{
			{"node", link + "/server.js"}, {"python3", "server.py"}, {".env/bin/python", "server.py"}, {"../other env/bin/python", "server.py"}, {"./notes"},
		} {
			source := w.passes(notesEnv, words("--"), command).Source
			equal(t, "kind", source.Kind, evidence.FromCommand)
			mentions(t, source.Digest, "sha256:")
		}
	})
}

func TestWaysTheSandboxSeesOnlyTheServersFiles(t *testing.T) {
	eachRuntime(t, func(t *testing.T, w *workspace) {
		w.needs("python3")
		entry := `{"command": "node", "envFile": "settings.txt", "env": {"NOTES_TOKEN": "` + realValue + `", "NOTES_KEY_FILE": "login.pem"}}`
		w.put(".git/config", realValue, ".env.local", realValue, "deep/prod.env", realValue, "linked.txt", realValue, "settings.txt", "A="+realValue,
			"login.pem", realValue, "team servers.json", `{"mcpServers": {"notes": `+entry+`}}`, ".cursor/mcp.json", realValue,
			"proof/notes/20260102T030405Z-7/verdict.json", realValue, "../beside.txt", realValue, "kept.txt", "a plain file")
		must(t, os.Symlink("linked.txt", filepath.Join(w.repo, ".env")))
		must(t, os.Symlink("../beside.txt", filepath.Join(w.repo, "out.txt")))
		w.put("look.py", `import os, sys
print(os.environ)
for folder, _, names in os.walk(sys.argv[1]):
    for path in (os.path.join(folder, name) for name in names):
        if os.path.exists(path):
            print(path, open(path).read(200), "writable" if os.access(path, os.W_OK) else "fixed")
home = sys.argv[2]
print("strays:", [name for name in (os.listdir(home) if os.path.isdir(home) else []) if not any(os.path.join(home, name) in path for path in (sys.base_prefix, sys.prefix, sys.argv[1]))])
`)
		home, err := os.UserHomeDir()
		must(t, err)
		w.try("shell", notesEnv, []string{"--", "python3", "look.py", w.dir, home}).
			exits(0, "kept.txt a plain file fixed", "'NOTES_TOKEN'", "strays: []").hidesRealValue().avoids("server.py writable")
	})
}

func TestWaysDoctorCallAndRepeatTakeACommand(t *testing.T) {
	eachRuntime(t, func(t *testing.T, w *workspace) {
		w.putProgram("notes", notesBinary(t))
		repo, command := w.commit(), []string{"--", "./notes", "it's $HOME"}
		w.try("doctor", notesEnv, command).exits(0, "lists 1 tool", "git would not commit it")
		w.try("call", notesEnv, words("list_notes {}"), command).exits(0, "GET /notes", "go it's $HOME:")
		run := w.passes(notesEnv, command)
		w.asPrinted(run.Features["mcp-stdio"].Repeat).exits(0, "PASS").hidesRealValue()
		equal(t, "what git sees", strings.TrimSpace(repo.Git("status", "--porcelain")), "")
	})
}

func TestWaysAShellReachesTheVendorByItsName(t *testing.T) {
	w := nativeProject(t)
	fetch := []string{"--", "sh", "-c", `curl -fso /dev/null --noproxy '*' -H "Authorization: Bearer $NOTES_TOKEN" https://api.notes.invalid/me`}
	named := words("--env NOTES_TOKEN --vendor-host api.notes.invalid")
	w.try("shell", named, fetch).exits(0, "200 [NOTES_TOKEN] GET /me")
	w.try("shell", named, words("--no-requests"), fetch).exits(0).avoids("GET /me")
}

func TestWaysAnEnvFileGivesOnlyItsNames(t *testing.T) {
	w := nativeProject(t)
	w.put("settings.txt", "NOTES_TOKEN="+realValue+"\nNOTES_URL=https://notes.invalid\n")
	w.putProgram("notes", notesBinary(t))
	w.passes(words("-- ./notes --env-file=settings.txt"))
	w.try("shell", []string{"--", "sh", "-c", `grep -R NOTES_TOKEN= .; env; echo "$@"`, "sh", "--env-file", "settings.txt"}).
		exits(0, "NOTES_TOKEN=", "--env-file /dev/null").hidesRealValue()
}

func TestWaysAServerThatDoesNotStart(t *testing.T) {
	eachRuntime(t, func(t *testing.T, w *workspace) {
		w.putProgram("notes", notesBinary(t))
		w.try("run", words("--save -- ./notes")).exits(2, "NOTES_TOKEN is not set", "--env", "verify.yaml is not written").avoids("PASS", "FAIL")
		w.try("run", words("--save -- ./absent")).exits(2, "build it first", "do not apply to this server: install")
		w.try("doctor", words("-- absent-program")).exits(1, "is not on PATH")
		if _, err := os.Stat(filepath.Join(w.repo, "verify.yaml")); err == nil {
			t.Error("verify.yaml is written for a server that never started")
		}
	})
}

// startSilent returns once a server runs that never answers.
func (w *workspace) startSilent() *process {
	w.t.Helper()
	p := w.start(w.sandboxed("run", "--step-timeout", patience.String(), "--", "sleep", "86399")...)
	p.await("the server", func() bool {
		return slices.ContainsFunc(p.processes(), func(s stray) bool { return strings.Contains(s.name, "sleep") })
	})
	return p
}

func TestWaysAnInterruptLeavesNothing(t *testing.T) {
	eachRuntime(t, func(t *testing.T, w *workspace) {
		p := w.startSilent()
		p.signal(syscall.SIGINT)
		mentions(t, p.finish().output(), "interrupted")
	})
}

func TestWaysCleanupRemovesAKilledRunsCopies(t *testing.T) {
	w := nativeProject(t)
	p := w.startSilent()
	p.signal(syscall.SIGKILL)
	w.run("cleanup", "--run", p.wait().runDir()).exits(0)
	within(patience, func() bool { return len(p.running()) == 0 })
	p.leftNothing()
}

func TestWaysBadRequestsAreUsageErrors(t *testing.T) {
	w := nativeProject(t)
	w.put("../elsewhere/server.js", "")
	for line, cure := range map[string]string{
		"--env NOTES_TOKEN=" + realValue + " -- node server.js": "never a real value",
		"--env A={{vender}} -- node server.js":                  "{{vendor}}",
		"--bundle absent.mcpb":                                  "name a packed .mcpb file",
		"--mcp-config absent.json":                              "absent.json",
		"--image notes:1":                                       "--runtime docker",
		"-- go run .":                                           "go build",
		"-- docker exec notes":                                  "--image",
		"-- node ../elsewhere/server.js":                        "lies outside",
	} {
		w.try("run", words("--save "+line)).exits(64, cure).hidesRealValue()
	}
	w.with("HOME="+w.repo).try("run", words("-- node server.js")).exits(64, "the server's own folder")
	equal(t, "files in the project", len(filesIn(t, w.repo)), 2)
	w.repo = "/"
	w.try("shell", words("-- ls")).exits(64, "the server's own folder")
}
