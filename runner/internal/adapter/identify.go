package adapter

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"path/filepath"

	"msp-verify/internal/digest"
	"msp-verify/runner/internal/subject/interpreter"
)

// identify hashes a host's program, and its interpreter if it is a script. With no folder, the program is the server's source.
func (st *staging) identify(found interpreter.Program) (err error) {
	var sum string
	for _, path := range []string{found.Argv[0], found.Argv[len(found.Argv)-1]} {
		if sum, err = digest.File(path); err != nil {
			return err
		}
		if st.run.Binaries[filepath.Base(path)] = sum; len(found.Argv) == 1 {
			break
		}
	}
	if st.run.Source.Digest == "" {
		st.run.Source.Digest = "sha256:" + sum
	}
	return nil
}

// fingerprint changes when a package is installed in one of the paths, since the server may be such a package.
// It goes by sizes and times: an installation is large.
func fingerprint(paths []string) string {
	all := sha256.New()
	for _, root := range paths {
		// What cannot be read here cannot be loaded in a box.
		_ = filepath.Walk(root, func(path string, info fs.FileInfo, _ error) error {
			switch {
			case info == nil:
			case info.IsDir() && info.Name() == "__pycache__":
				return fs.SkipDir
			case !info.IsDir():
				fmt.Fprintf(all, "%q %d %d\n", path, info.Size(), info.ModTime().UnixNano())
			}
			return nil
		})
	}
	return hex.EncodeToString(all.Sum(nil))
}
