// Package bundle reads MCPB bundles, and the older DXT ones: a zip with a manifest.json and a server.
// See https://github.com/modelcontextprotocol/mcpb/blob/main/MANIFEST.md.
// A signature is passed over, and not verified.
package bundle

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"os"

	"msp-verify/internal/digest"
)

// The limits of a bundle. MaxEntries counts files, links and folders, also folders that are only implied.
const (
	MaxEntries   = 200_000
	MaxFileSize  = 1 << 30
	MaxTotalSize = 2 << 30
)

// Bundle is a file whose manifest and names have been checked. It holds nothing open.
type Bundle struct {
	// Name and Version are the manifest's, and may hold any text.
	Name, Version string
	// SHA256 is the whole file's, with its signature.
	SHA256 string

	path     string
	manifest manifest
	contents contents
}

// Open reads a bundle's manifest and its list of files, and refuses one that Unpack could not write safely.
func Open(path string) (*Bundle, error) {
	b := &Bundle{path: path}
	err := b.read(func(archive *zip.Reader) (err error) {
		if b.contents, err = list(archive); err != nil {
			return err
		}
		if b.manifest, err = readManifest(archive, b.contents); err != nil {
			return err
		}
		b.SHA256, err = digest.File(path)
		return err
	})
	if err != nil {
		return nil, err
	}
	b.Name, b.Version = b.manifest.Name, b.manifest.Version
	return b, nil
}

// read opens the zip for use, and names the bundle in any error.
func (b *Bundle) read(use func(*zip.Reader) error) error {
	info, err := os.Stat(b.path)
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a file; give the .mcpb or .dxt file itself", b.path)
	case info.Size() > MaxTotalSize:
		return fmt.Errorf("%s is larger than the limit of %d MiB", b.path, MaxTotalSize>>20)
	}
	archive, err := zip.OpenReader(b.path)
	if errors.Is(err, zip.ErrFormat) {
		return fmt.Errorf("%s is no bundle, or is cut short: %w; download it again", b.path, err)
	}
	if err != nil {
		return fmt.Errorf("open %s: %w", b.path, err)
	}
	defer archive.Close()
	if err := use(&archive.Reader); err != nil {
		return fmt.Errorf("%s: %w", b.path, err)
	}
	return nil
}

// start gives the first bytes of an entry.
func start(f *zip.File, most int64) ([]byte, error) {
	r, err := f.Open()
	if err != nil {
		return nil, fmt.Errorf("read %q: %w", f.Name, err)
	}
	defer r.Close()
	data, err := io.ReadAll(io.LimitReader(r, most))
	if err != nil {
		return nil, fmt.Errorf("read %q: %w", f.Name, err)
	}
	return data, nil
}

// reread is read for a bundle that must still be the one that was hashed.
func (b *Bundle) reread(use func(*zip.Reader) error) error {
	return b.read(func(archive *zip.Reader) error {
		sum, err := digest.File(b.path)
		if err != nil {
			return err
		}
		if sum != b.SHA256 {
			return errors.New("the file has changed since it was opened; run again")
		}
		return use(archive)
	})
}
