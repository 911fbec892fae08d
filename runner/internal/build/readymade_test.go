package build

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"msp-verify/internal/digest"
)

func TestAProgramThatDidNotOfferItselfIsNoAgent(t *testing.T) {
	t.Parallel()
	if own := thisInstallation().own; own != "" {
		t.Errorf("the test's own binary %s would be taken for the agent", own)
	}
}

func TestAStaticProgramIsItsOwnAgentAndIsLeftAsItWas(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux")
	}
	_, p := lay(t, tinyModule("itself"))
	dir := t.TempDir()
	own := filepath.Join(dir, "msp-verify")
	must(t, copyExecutable(buildOne(t, newBuilder(t, t.TempDir()), p).Path, own))
	must(t, os.Chmod(own, 0o700))
	t.Setenv("PATH", t.TempDir())
	b := newBuilder(t, t.TempDir())
	b.installed = installation{own: own, dir: dir}
	sources := agentSources(mainSaying("built"))

	for _, wantCached := range []bool{false, true} {
		binary, err := b.Agent(t.Context(), sources, here, nil)
		must(t, err)
		if got := output(t, binary); got != "itself" || binary.Cached != wantCached {
			t.Errorf("got %q, cached %t; want itself, cached %t", got, binary.Cached, wantCached)
		}
	}
	if info, err := os.Stat(own); err != nil || info.Mode() != 0o700 {
		t.Errorf("the program was changed: %v, %v", info, err)
	}

	_, err := b.Agent(t.Context(), sources, Target{"linux", "riscv64"}, nil)
	wantError(t, err, "no agent for linux/riscv64", "msp-verify-agent-linux-riscv64", "install Go")

	b.installed.own = "/bin/sh" // which is linked dynamically
	_, err = b.Agent(t.Context(), sources, here, nil)
	wantError(t, err, "CGO_ENABLED=0")
}

func TestOnlyTheAgentThatWasReleasedWithTheProgramIsUsed(t *testing.T) {
	const released = "#!/bin/sh\nprintf released\n"
	dir, platform, path := t.TempDir(), here.OS+"-"+here.Arch, os.Getenv("PATH")
	name := "msp-verify-agent-" + platform
	b := newBuilder(t, t.TempDir())
	b.installed = installation{dir: dir, released: "plan9-arm:0," + platform + ":" + digest.Bytes([]byte(released))}
	var said []string
	agent := func() (Binary, error) {
		return b.Agent(t.Context(), agentSources(mainSaying("built")), here, func(line string) { said = append(said, line) })
	}

	t.Setenv("PATH", t.TempDir())
	files{name: released}.write(t, dir)
	binary, err := agent()
	if must(t, err); output(t, binary) != "released" || len(said) > 0 {
		t.Errorf("got %q and the lines %q, want the released agent", output(t, binary), said)
	}

	files{name: "#!/bin/sh\nprintf stale\n"}.write(t, dir)
	_, err = agent()
	wantError(t, err, name+" is not used", "release archive", "install Go")

	t.Setenv("PATH", path)
	said = nil
	binary, err = agent()
	if must(t, err); output(t, binary) != "built" || !strings.Contains(strings.Join(said, "\n"), "not released with this msp-verify") {
		t.Errorf("got %q and the lines %q, want a build and its reason", output(t, binary), said)
	}
}
