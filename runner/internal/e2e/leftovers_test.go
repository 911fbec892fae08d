//go:build linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/network"

	"msp-verify/internal/enginetest"
	"msp-verify/internal/proc"
)

// stray is something that a run has outside its evidence. Others share the
// machine and the engine, so only what bears the process's mark is ever listed.
type stray struct {
	kind, name string
	running    bool
}

// processes finds the sandboxes' processes by the scratch folder among their mounts or arguments.
func (p *process) processes() (found []stray) {
	for _, row := range proc.Table() {
		// Either is gone when the process is.
		argv, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", row.PID))
		mounts, _ := os.ReadFile(fmt.Sprintf("/proc/%d/mountinfo", row.PID))
		if !row.Zombie && strings.Contains(string(argv)+string(mounts), p.mark) {
			// Podman gives a container its first process on attaching. Until the start that only waits, as a created container does under Docker.
			started := !strings.HasSuffix(string(argv), "runc\x00init\x00")
			found = append(found, stray{"process", fmt.Sprintf("%d %q", row.PID, argv), started})
		}
	}
	return found
}

func (p *process) onEngine() (found []stray) {
	p.t.Helper()
	if p.sandbox.runtime != "docker" {
		return nil
	}
	engine := enginetest.Need(p.t)
	ours := func(labels map[string]string) bool { return strings.Contains(labels["msp-verify.run"], p.mark) }
	containers, err := engine.ContainerList(p.t.Context(), container.ListOptions{All: true})
	must(p.t, err)
	for _, c := range containers {
		if ours(c.Labels) {
			found = append(found, stray{"container", c.ID, c.State == container.StateRunning})
		}
	}
	networks, err := engine.NetworkList(p.t.Context(), network.ListOptions{})
	must(p.t, err)
	for _, n := range networks {
		if ours(n.Labels) {
			found = append(found, stray{"network", n.ID, false})
		}
	}
	return found
}

func (p *process) strays() []stray {
	p.t.Helper()
	found := append(p.processes(), p.onEngine()...)
	for _, dir := range []string{p.tmp, "/tmp"} {
		paths, err := filepath.Glob(filepath.Join(dir, "msp-verify-*"+p.mark+"*"))
		must(p.t, err)
		for _, path := range paths {
			found = append(found, stray{"file", path, false})
		}
	}
	return found
}

func (p *process) running() []stray {
	p.t.Helper()
	return slices.DeleteFunc(p.strays(), func(s stray) bool { return !s.running })
}

func (p *process) leftNothing() {
	p.t.Helper()
	if left := p.strays(); len(left) > 0 {
		p.t.Errorf("%q left %v\n%s", p.cmd.Args[1:], left, p.output())
	}
}

func count(strays []stray, kind string) (n int) {
	for _, s := range strays {
		if s.kind == kind {
			n++
		}
	}
	return n
}
