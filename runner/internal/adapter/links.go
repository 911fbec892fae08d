package adapter

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"msp-verify/runner/internal/sandbox"
	"msp-verify/runner/internal/subject/standalone"
)

// link shows a box the links on the way to an interpreter. Nothing can be made in a box's root, so each link comes in a copy of its folder that holds nothing else.
func (st *staging) link(links map[string]string) error {
	if !st.h.Runtime.Info().Guard.Private() {
		return nil
	}
	skeleton, shares := st.stage("links"), slices.Clone(st.Shares)
	var errs []error
	var folders []string
	for _, link := range slices.Sorted(maps.Keys(links)) {
		// These folders hold what every box needs, so what lies behind the link is shown under both names.
		if folder := filepath.Dir(link); folder == "/" || folder == "/usr" || folder == "/etc" {
			target, err := filepath.EvalSymlinks(link)
			for _, share := range shares {
				if errs = append(errs, err); err == nil && standalone.Within(share.Inside, target) {
					st.Shares = append(st.Shares, sandbox.Share{Host: share.Host, Inside: link + strings.TrimPrefix(share.Inside, target)})
				}
			}
		} else {
			errs, folders = append(errs, makeFolder(skeleton+folder), os.Symlink(links[link], skeleton+link)), append(folders, folder)
		}
	}
	slices.Sort(folders)
	for i, folder := range folders {
		if slices.ContainsFunc(folders[:i], func(above string) bool { return standalone.Within(folder, above) }) {
			continue
		}
		for _, share := range st.Shares {
			if standalone.Within(share.Inside, folder) {
				errs = append(errs, mountPoint(share.Host, skeleton+share.Inside))
			}
		}
		st.Shares = append(st.Shares, sandbox.Share{Host: skeleton + folder, Inside: folder})
	}
	return errors.Join(errs...)
}

func mountPoint(host, place string) error {
	if info, err := os.Stat(host); err != nil || info.IsDir() {
		return cmp.Or(err, makeFolder(place))
	}
	return cmp.Or(makeFolder(filepath.Dir(place)), os.WriteFile(place, nil, 0o644))
}

// makeFolder lets the sandbox's user into each folder that it makes, whatever the umask.
func makeFolder(path string) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	return cmp.Or(makeFolder(filepath.Dir(path)), os.Mkdir(path, 0o755), os.Chmod(path, 0o755))
}
