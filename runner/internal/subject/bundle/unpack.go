package bundle

import (
	"archive/zip"
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Unpack writes the bundle into dir, an empty folder, and nowhere else. Anyone may read what it
// writes, whatever the umask; dir keeps its own mode. After an error the caller removes what is there.
func (b *Bundle) Unpack(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	present, err := fs.ReadDir(root.FS(), ".")
	if err != nil {
		return err
	}
	if len(present) > 0 {
		return fmt.Errorf("unpack %s: %s is not empty", b.path, dir)
	}
	return b.reread(func(archive *zip.Reader) error {
		for _, name := range b.contents.names(directory) {
			if name == "." {
				continue
			}
			if err := errors.Join(root.MkdirAll(name, 0o755), root.Chmod(name, 0o755)); err != nil {
				return err
			}
		}
		launched := b.launched()
		for _, name := range b.contents.names(file) {
			if err := write(root, name, archive.File[b.contents[name].index], launched[name]); err != nil {
				return fmt.Errorf("unpack %q: %w", name, err)
			}
		}
		return b.makeLinks(root)
	})
}

// launched has the files that any platform starts.
func (b *Bundle) launched() map[string]bool {
	names := map[string]bool{}
	for _, platform := range append(b.manifest.platforms(), AnyPlatform) {
		for _, t := range b.targets(platform) {
			if name, found := b.locate(t, platform); found {
				resolved, _ := b.contents.resolve(name)
				names[resolved] = true
			}
		}
	}
	return names
}

func write(root *os.Root, name string, f *zip.File, launched bool) error {
	in, err := f.Open()
	if err != nil {
		return err
	}
	defer in.Close()
	head, err := io.ReadAll(io.LimitReader(in, int64(len(elf.ELFMAG))))
	if err != nil {
		return err
	}
	// Zip tools often drop the exec bit.
	mode := fs.FileMode(0o644)
	if launched || f.Mode()&0o111 != 0 || bytes.HasPrefix(head, []byte("#!")) || string(head) == elf.ELFMAG {
		mode = 0o755
	}
	out, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, io.MultiReader(bytes.NewReader(head), in))
	return errors.Join(err, out.Chmod(mode), out.Close())
}

// makeLinks comes last, so that nothing is written through a link.
func (b *Bundle) makeLinks(root *os.Root) error {
	links := b.contents.names(link)
	for _, name := range links {
		if err := root.Symlink(b.contents[name].target, name); err != nil {
			return err
		}
	}
	// Where the disk ignores letter case, a link can lead elsewhere than the list of names says.
	for _, name := range links {
		if _, err := root.Stat(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return errors.Join(fmt.Errorf("follow the link %q: %w", name, err), root.Remove(name))
		}
	}
	return nil
}
