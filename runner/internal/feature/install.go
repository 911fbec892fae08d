package feature

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/digest"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/vendorsim"
)

// installSteps, times the step limit, is the installer's time.
const installSteps = 3

// installation is what one run of install.sh did.
type installation struct {
	script evidence.Command
	// requests are the release server's log lines.
	requests []string
	// wrong says how the installed files differ from the build.
	wrong []string
}

func install(b *drive.Driver) []Check {
	if !b.Installer.Expected {
		s := b.Session("install", drive.Setup{})
		return append(checkFirstUse(s, b.Paths.Bin), skip("a freshly generated connector has no installer").as("install.sh"))
	}
	if !b.Installer.Found {
		return []Check{unjudged("the connector has no install.sh")}
	}
	s := b.Session("install", drive.Setup{Release: release(b)})
	done := runInstaller(s, "install-sh")
	b.Keep("fake-github.log", []byte(strings.Join(append(done.requests, ""), "\n")))
	check := judgeInstallation(done, b.Excerpt(done.script.Stderr))
	if check.Name == "" {
		return []Check{check}
	}
	if name := b.Connector.CLIPathVar; name != "" {
		s.Env[name] = filepath.Join(s.InstallDir(), b.Connector.CLI)
	}
	return append([]Check{check}, checkFirstUse(s, s.InstallDir())...)
}

// release offers the built binaries.
func release(b *drive.Driver) *vendorsim.Release {
	c := b.Connector
	r := &vendorsim.Release{Owner: c.Owner, Repo: c.Repo, Slug: c.Slug, Version: c.Version}
	for _, name := range []string{c.CLI, c.MCP} {
		r.Assets = append(r.Assets, vendorsim.Asset{
			Name: fmt.Sprintf("%s-%s-%s", name, runtime.GOOS, runtime.GOARCH), Path: filepath.Join(b.Paths.Bin, name), SHA256: b.Binaries[name],
		})
	}
	return r
}

// runInstaller needs a session that has a release server.
func runInstaller(s *drive.Session, step string) installation {
	script := s.WriteFile(filepath.Join(s.Tmp, "install.sh"), s.Installer.Script, 0o700)
	s.Env["MSP_SKILLS_API_BASE"] = "http://" + drive.Loopback(s.Ports.Release)
	done := installation{script: s.RunWithin(installSteps*s.StepLimit, step, "/bin/bash", script)}
	delete(s.Env, "MSP_SKILLS_API_BASE")
	done.requests = s.Log(step).Releases
	for _, name := range []string{s.Connector.CLI, s.Connector.MCP} {
		if fault := compareInstalled(filepath.Join(s.InstallDir(), name), s.Binaries[name]); fault != "" {
			done.wrong = append(done.wrong, name+" "+fault)
		}
	}
	return done
}

func compareInstalled(path, wantSum string) (fault string) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return "is missing"
	}
	if sum, err := digest.File(path); err != nil || sum != wantSum {
		return "differs from the build"
	}
	if info.Mode()&0o100 == 0 {
		return "is not executable"
	}
	return ""
}

// judgeInstallation gives a check with no name when nothing sound was installed.
func judgeInstallation(done installation, complaint string) Check {
	const wanted = "an installer that exits 0 and leaves both built binaries in ~/.local/bin"
	file := fileOf(done.script)
	switch {
	case len(done.requests) == 0:
		return unjudged("install.sh %s and never asked the release server at MSP_SKILLS_API_BASE: %s", ending(done.script), cmp.Or(complaint, "it gave no reason")).in(file)
	case !succeeded(done.script):
		return fail(wanted, "install.sh %s: %s", ending(done.script), complaint).in(file)
	case len(done.wrong) > 0:
		return fail(wanted, "after install.sh, %s", strings.Join(done.wrong, " and ")).in(file)
	case !strings.Contains(done.script.Stdout, "(sealed)"):
		return fail("a line that calls the release (sealed)", "it did not report a sealed release").in(file).as("install.sh")
	}
	return pass("installed both binaries from a sealed release").in(file).as("install.sh")
}

func checkFirstUse(s *drive.Session, dir string) []Check {
	cli, mcp := filepath.Join(dir, s.Connector.CLI), filepath.Join(dir, s.Connector.MCP)
	version := s.Run("cli-version", cli, "--version")
	if succeeded(version) && !strings.Contains(version.Stdout+version.Stderr, s.Connector.Version) {
		s.Note("--version printed %q, which lacks the manifest's version %s", s.Excerpt(version.Stdout), s.Connector.Version)
	}
	return []Check{
		judgeExit(version).as("--version"),
		judgeExit(s.Run("mcp-help", mcp, "--help")).as("mcp --help"),
		judgeDoctor(s.Run("cli-doctor", cli, "doctor", "--json")).as("doctor"),
	}
}

func judgeExit(c evidence.Command) Check {
	if !succeeded(c) {
		return fail("exit 0", "it %s", ending(c)).in(fileOf(c))
	}
	return pass("exited 0").in(fileOf(c))
}

func judgeDoctor(c evidence.Command) Check {
	const wanted = "exit 0 and one JSON object"
	var report map[string]json.RawMessage
	switch {
	case !succeeded(c):
		return fail(wanted, "doctor --json %s", ending(c)).in(fileOf(c))
	case json.Unmarshal([]byte(c.Stdout), &report) != nil || report == nil:
		return fail(wanted, "doctor --json printed no JSON object").in(fileOf(c))
	}
	return pass("printed a JSON object").in(fileOf(c))
}
