package bundle

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
)

func TestUnpackModes(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o077))
	b := open(t, plainManifest, item{name: `bin\`}, linkTo("bin/acme", "../lib/real"), item{name: `lib\real`, text: "a"},
		item{name: "script", text: "#!/bin/sh"}, item{name: "elf", text: "\x7fELF."}, item{name: "marked", mode: 0o100 | fs.ModeSetuid},
		item{name: "./a/b/data", text: "some data"}, linkTo("dangling", "nothing"))
	dir := t.TempDir()
	must(t, b.Unpack(dir))
	for name, want := range map[string]fs.FileMode{
		"bin/acme": 0o755, "script": 0o755, "elf": 0o755, "marked": 0o755, "a/b/data": 0o644, "a": fs.ModeDir | 0o755, "a/b": fs.ModeDir | 0o755,
	} {
		info, err := os.Stat(filepath.Join(dir, name))
		must(t, err)
		if info.Mode() != want {
			t.Errorf("%s has mode %s, want %s", name, info.Mode(), want)
		}
	}
	wantError(t, b.Unpack(dir), "not empty")
}

func TestUnpackedBundleStarts(t *testing.T) {
	b, dir := open(t, plainManifest, item{name: "bin/acme", text: "#!/bin/sh\necho started"}), t.TempDir()
	must(t, b.Unpack(dir))
	command, _, err := b.Launch(runtime.GOOS, runtime.GOARCH, dir)
	must(t, err)
	if out, err := exec.Command(command[0], command[1:]...).Output(); string(out) != "started\n" {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestUnpackWritesNoMoreThanWasStated(t *testing.T) {
	b, dir := open(t, plainManifest, item{name: "a", text: string(make([]byte, 1<<20)), size: 10}), t.TempDir()
	wantError(t, b.Unpack(dir), `unpack "a"`)
	if info, err := os.Stat(filepath.Join(dir, "a")); err == nil && info.Size() > 10 {
		t.Errorf("wrote %d bytes", info.Size())
	}
}

func TestUnpackRefusesAChangedFile(t *testing.T) {
	b := open(t, plainManifest, item{name: "a"})
	must(t, os.WriteFile(b.path, zipped(t), 0o644))
	wantError(t, b.Unpack(t.TempDir()), "has changed")
}
