package build

import (
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"msp-verify/internal/digest"
	"msp-verify/internal/term"
	"msp-verify/runner/internal/agent/self"
)

// releasedAgents is set by `make dist` to the agents in this program's archive, as OS-ARCH:SHA256 with commas between.
var releasedAgents string

// installation is where agents lie that need no build.
type installation struct {
	// own is the running program if it acts as an agent, and else empty.
	own string
	// dir holds the running program, and released is as releasedAgents.
	dir, released string
}

func thisInstallation() installation {
	in := installation{released: releasedAgents}
	if runtime.GOOS == "linux" && self.Offered.Load() {
		in.own = "/proc/self/exe" // its path may name a newer version by now
	}
	if path, err := os.Executable(); err == nil {
		if path, err = filepath.EvalSymlinks(path); err == nil {
			in.dir = filepath.Dir(path)
		}
	}
	return in
}

// isAgentFor asks for a static program, since a sandbox's image may lack the host's libraries.
func (in installation) isAgentFor(target Target) bool {
	if in.own == "" || !target.isHost() {
		return false
	}
	file, err := elf.Open(in.own)
	if err != nil {
		return false
	}
	defer file.Close()
	return !slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP })
}

// releasedAgent finds the target's agent beside the program. With no path and no error, there is none.
func (in installation) releasedAgent(target Target) (path, sum string, err error) {
	platform := target.OS + "-" + target.Arch
	path = filepath.Join(in.dir, self.Name+"-"+platform)
	if info, err := os.Stat(path); in.dir == "" || errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return "", "", nil
	}
	if sum, err = digest.File(path); err != nil {
		return "", "", fmt.Errorf("the agent beside this program cannot be read: %w", err)
	}
	// Host and agent change their messages together.
	if !slices.Contains(strings.Split(in.released, ","), platform+":"+sum) {
		return "", "", fmt.Errorf("%s is not used, since it was not released with this msp-verify", term.Line(path))
	}
	return path, sum, nil
}

// adopt serves a ready agent from a copy in the cache. Place links its file and sets the mode, which the original must be spared.
func (b *Builder) adopt(path, key string) (Binary, error) {
	binary, found := b.cache.open(key)
	if !found {
		dir, err := b.cache.scratch()
		if err != nil {
			return Binary{}, err
		}
		defer os.RemoveAll(dir)
		staged := filepath.Join(dir, "entry")
		if err := errors.Join(os.Mkdir(staged, 0o755), copyExecutable(path, filepath.Join(staged, binaryFile))); err != nil {
			return Binary{}, cacheError(err)
		}
		if binary, err = b.cache.store(key, staged); err != nil {
			return Binary{}, err
		}
	}
	binary.Name, binary.Cached = self.Name, found
	return binary, nil
}
