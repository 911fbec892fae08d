package bundle

import (
	"archive/zip"
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"msp-verify/runner/internal/subject"
)

// Launch gives the command and the variables, sorted by name, of a bundle that lies unpacked in dir.
// What a user would be asked for is a placeholder.
//
// The manifest need not list goos: most list only where desktop clients run, and their scripts run anywhere.
// It is an error that the command's file is missing or is built for another machine.
func (b *Bundle) Launch(goos, goarch, dir string) (command []string, variables []subject.Setting, err error) {
	platform := goos
	if goos == "windows" {
		platform = windows
	}
	c := b.manifest.on(platform)
	if c.Command == "" {
		return nil, nil, fmt.Errorf("%s has no command for %s; use a bundle that is made for it", b.path, platform)
	}
	words := append([]string{c.Command}, c.Args...)
	for _, t := range b.targets(platform) {
		if t.word < 0 {
			continue
		}
		name, found := b.locate(t, platform)
		if !found {
			return nil, nil, fmt.Errorf("%s lacks %q, which its manifest launches on %s", b.path, t.name, platform)
		}
		if t.word == 0 && goos == "linux" {
			if err := b.checkRunsOnLinux(name, goarch); err != nil {
				return nil, nil, err
			}
		}
		words[t.word] = path.Join(dir, name)
	}
	f := filler{options: b.manifest.Options, dir: dir}
	program, given := f.fill(words[0])
	if !given || strings.Contains(program, "{{") {
		return nil, nil, fmt.Errorf("%s starts a program of the user's own, %q; verify that program as a command", b.path, c.Command)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		if value, given := f.variable(name, c.Env[name]); given {
			variables = append(variables, subject.Setting{Name: name, Value: value})
		}
	}
	return append([]string{program}, f.arguments(words[1:])...), variables, nil
}

var (
	machines = map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}
	// foreignMagic has the first bytes of Windows' programs, and of macOS's thin and universal ones.
	foreignMagic = []string{"MZ", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"}
)

// checkRunsOnLinux reads the program's header, since a manifest cannot name an architecture.
func (b *Bundle) checkRunsOnLinux(name, goarch string) error {
	const machineAt = 18
	return b.reread(func(archive *zip.Reader) error {
		head, err := start(archive.File[b.contents.find(name).index], machineAt+2)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(foreignMagic, func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }) {
			return fmt.Errorf("%q is a program for macOS or Windows; use a bundle that has one for Linux", name)
		}
		if want, known := machines[goarch]; known && len(head) == machineAt+2 && bytes.HasPrefix(head, []byte(elf.ELFMAG)) {
			if got := elf.Machine(binary.LittleEndian.Uint16(head[machineAt:])); got != want {
				return fmt.Errorf("%q is built for %s, and not for %s; verify it on such a machine", name, strings.TrimPrefix(got.String(), "EM_"), goarch)
			}
		}
		return nil
	})
}
