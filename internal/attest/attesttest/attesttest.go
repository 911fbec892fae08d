// Package attesttest makes keys for tests, so that none is committed.
package attesttest

import (
	"crypto"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"msp-verify/internal/attest"
)

// Pair is a key and its two files.
type Pair struct {
	*attest.PrivateKey
	PrivateFile, PublicFile string
}

// New makes an Ed25519 pair in a temporary folder.
func New(t testing.TB) Pair {
	t.Helper()
	pair, err := Write(filepath.Join(t.TempDir(), "key"))
	if err != nil {
		t.Fatal(err)
	}
	return pair
}

// Write makes an Ed25519 pair as stem.pem and stem.pub.
func Write(stem string) (Pair, error) {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return Pair{}, err
	}
	return WriteKey(stem, key)
}

// WriteKey is Write for a given key. It writes the files also for one that attest refuses.
func WriteKey(stem string, key crypto.Signer) (Pair, error) {
	pair := Pair{PrivateFile: stem + ".pem", PublicFile: stem + ".pub"}
	private, privateErr := x509.MarshalPKCS8PrivateKey(key)
	public, publicErr := x509.MarshalPKIXPublicKey(key.Public())
	err := errors.Join(privateErr, publicErr,
		os.WriteFile(pair.PrivateFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600),
		os.WriteFile(pair.PublicFile, pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public}), 0o644))
	if err == nil {
		pair.PrivateKey, err = attest.ReadPrivateKey(pair.PrivateFile)
	}
	return pair, err
}
