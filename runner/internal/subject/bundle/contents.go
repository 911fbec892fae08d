package bundle

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

const (
	longestName = 1024
	// mostLinks is how many links Linux follows in one path.
	mostLinks = 40
)

var absolute = regexp.MustCompile(`^(/|[A-Za-z]:)`)

type kind int

const (
	absent kind = iota
	file
	directory
	link
)

type entry struct {
	kind kind
	// index is its place in the zip.
	index  int
	target string
}

// contents maps each clean name, with slashes, to its entry.
type contents map[string]entry

// slashed mends the names that Windows' zip tools write.
func slashed(name string) string { return strings.ReplaceAll(name, `\`, "/") }

func list(archive *zip.Reader) (contents, error) {
	all := contents{".": {kind: directory}}
	var total uint64
	for i, f := range archive.File {
		// The zip reader fails on the first byte past an entry's stated size, so these bind what is written.
		if f.UncompressedSize64 > MaxFileSize {
			return nil, fmt.Errorf("%q unpacks to more than the limit of %d MiB for one file", f.Name, MaxFileSize>>20)
		}
		if total += f.UncompressedSize64; total > MaxTotalSize {
			return nil, fmt.Errorf("it unpacks to more than the limit of %d MiB", MaxTotalSize>>20)
		}
		if err := all.add(i, f); err != nil {
			return nil, err
		}
		if max(len(all)-1, len(archive.File)) > MaxEntries {
			return nil, fmt.Errorf("it has more than the limit of %d files and folders", MaxEntries)
		}
	}
	for _, name := range all.names(link) {
		if _, inside := all.resolve(name); !inside {
			return nil, fmt.Errorf("the link %q leads out of the bundle or in a circle; pack the file itself", name)
		}
	}
	return all, nil
}

func (c contents) add(index int, f *zip.File) error {
	name, e := slashed(f.Name), entry{kind: file, index: index}
	switch {
	case len(name) > longestName:
		return fmt.Errorf("the name %.60q is longer than the limit of %d bytes", f.Name, longestName)
	case absolute.MatchString(name) || slices.Contains(strings.Split(name, "/"), "..") || strings.ContainsRune(name, 0):
		return fmt.Errorf("the name %q is not one inside the bundle; pack it again from its own folder", f.Name)
	case strings.HasSuffix(name, "/") || f.Mode().IsDir():
		e.kind = directory
	case f.Mode()&fs.ModeSymlink != 0:
		target, err := start(f, longestName+1)
		if err != nil {
			return err
		}
		if len(target) == 0 || len(target) > longestName {
			return fmt.Errorf("the link %q has no usable target; pack the file itself", f.Name)
		}
		e.kind, e.target = link, slashed(string(target))
	case !f.Mode().IsRegular():
		return fmt.Errorf("%q is no file, folder or link; pack the bundle without it", f.Name)
	}
	for name = path.Clean(name); ; name, e = path.Dir(name), (entry{kind: directory}) {
		switch had := c[name].kind; {
		case had == directory && e.kind == directory:
			return nil
		case had != absent:
			return fmt.Errorf("it holds %q twice; pack it again into a new file", name)
		}
		c[name] = e
	}
}

// names lists one kind, a folder before what it holds.
func (c contents) names(of kind) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c)), func(name string) bool { return c[name].kind != of })
}

// resolve follows links as the kernel would. The name that it gives need not exist.
func (c contents) resolve(name string) (resolved string, inside bool) {
	resolved = "."
	for rest, links := strings.Split(name, "/"), 0; len(rest) > 0; {
		next := path.Join(resolved, rest[0])
		rest = rest[1:]
		switch e := c[next]; {
		case next == "..":
			return "", false
		case e.kind != link:
			resolved = next
		case absolute.MatchString(e.target) || links == mostLinks:
			return "", false
		default:
			links++
			rest = append(strings.Split(e.target, "/"), rest...)
		}
	}
	return resolved, true
}

// find gives what a name leads to.
func (c contents) find(name string) entry {
	resolved, _ := c.resolve(name)
	return c[resolved]
}
