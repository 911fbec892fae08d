package attest

import (
	"bytes"
	"errors"
	"io"
	"io/fs"

	"msp-verify/internal/textfile"
)

// A key's file is within these sizes, also as UTF-16 or with openssl's description after it.
const minKeyFile, maxKeyFile = 100, 4096

// IsKeyFile reports whether a file is a key that could sign. A program with one in its text is not.
func IsKeyFile(path string, info fs.FileInfo) bool {
	if !info.Mode().IsRegular() || info.Size() < minKeyFile || info.Size() > maxKeyFile {
		return false
	}
	text, err := textfile.Read(path)
	if err != nil || !bytes.HasPrefix(bytes.TrimSpace(text), []byte("-----BEGIN ")) {
		return false
	}
	block, err := keyBlock(text)
	if err == nil {
		_, err = parsePrivateKey(block)
	}
	return err == nil
}

// In reports whether the key's text is anywhere in r, as in a binary that embeds its file.
func (k *PrivateKey) In(r io.Reader) (bool, error) {
	window, kept := make([]byte, 32<<10), 0
	for {
		n, err := r.Read(window[kept:])
		seen := window[:kept+n]
		switch {
		case bytes.Contains(seen, k.line):
			return true, nil
		case errors.Is(err, io.EOF):
			return false, nil
		case err != nil:
			return false, err
		}
		kept = copy(window, seen[max(0, len(seen)-len(k.line)):])
	}
}
