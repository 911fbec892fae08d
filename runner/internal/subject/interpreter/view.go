package interpreter

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"msp-verify/internal/pick"
	"msp-verify/runner/internal/limit"
)

// mostLinks is the kernel's own limit for one path.
const mostLinks = 40

// view is what a sandbox is shown.
type view struct {
	shares map[string]bool
	links  map[string]string
}

func newView() view { return view{map[string]bool{}, map[string]string{}} }

// show makes a path work in the sandbox if it does on the host, and returns where it leads.
func (v view) show(path string) string {
	end, links, err := resolve(path)
	if err != nil {
		return ""
	}
	v.shares[end] = true
	maps.Copy(v.links, links)
	return end
}

// least leaves out what the system's folders or another share bring along.
func (v view) least() ([]string, map[string]string) {
	brought := func(path string) bool {
		for dir := path; dir != "/"; {
			if dir = filepath.Dir(dir); v.shares[dir] {
				return true
			}
		}
		return inSystem(path)
	}
	links := maps.Clone(v.links)
	maps.DeleteFunc(links, func(path, _ string) bool { return brought(path) })
	return pick.Only(slices.Sorted(maps.Keys(v.shares)), func(path string) bool { return !brought(path) }), links
}

// resolve is filepath.EvalSymlinks for an absolute path, and also gives each link on the way.
func resolve(path string) (end string, links map[string]string, err error) {
	end, links = "/", map[string]string{}
	rest := strings.Split(path, "/")
	for followed := 0; len(rest) > 0; {
		next := filepath.Join(end, rest[0])
		rest = rest[1:]
		info, err := os.Lstat(next)
		if err != nil {
			return "", nil, err
		}
		if info.Mode()&os.ModeSymlink == 0 {
			end = next
			continue
		}
		if followed++; followed > mostLinks {
			return "", nil, fmt.Errorf("the links of %s go round in a circle", path)
		}
		if links[next], err = os.Readlink(next); err != nil {
			return "", nil, err
		}
		if filepath.IsAbs(links[next]) {
			end = "/"
		}
		rest = append(strings.Split(links[next], "/"), rest...)
	}
	return end, links, nil
}

// checkPrivate refuses a share that would bring the user's own files.
func checkPrivate(shares []string, workDir string) error {
	private := []string{workDir}
	if home, err := os.UserHomeDir(); err == nil {
		for _, dir := range []string{"", ".local", ".local/bin", ".local/share", ".config"} {
			if end, _, err := resolve(filepath.Join(home, dir)); err == nil {
				private = append(private, end)
			}
		}
	}
	for _, share := range shares {
		if slices.ContainsFunc(private, func(dir string) bool { return within(dir, share) }) {
			return fmt.Errorf("its installation is %s, which holds your own files too; install it in a folder of its own", share)
		}
	}
	return nil
}

func inSystem(path string) bool {
	return slices.ContainsFunc(limit.System, func(dir string) bool { return within(path, dir) })
}

func within(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}
