// Package attest signs run folders and checks their signatures. A signature is an in-toto
// statement in a DSSE envelope, and covers every file of the folder through the manifest's hash.
package attest

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"
)

// PublicKey checks signatures.
type PublicKey struct {
	key         crypto.PublicKey
	fingerprint string
}

// PrivateKey makes them.
type PrivateKey struct {
	key    crypto.Signer
	public *PublicKey
	// line is the first of its PEM text, which in each form holds some of the secret.
	line []byte
}

// Fingerprint names the key as ssh-keygen -l and DSSE's libraries do: "SHA256:" and 43 characters.
func (k *PublicKey) Fingerprint() string { return k.fingerprint }

// Public is the key's other half.
func (k *PrivateKey) Public() *PublicKey { return k.public }

func newPublicKey(key crypto.PublicKey) (*PublicKey, error) {
	switch key := key.(type) {
	case ed25519.PublicKey:
	case *ecdsa.PublicKey:
		if key.Curve != elliptic.P256() {
			return nil, unsupported("a key on the curve " + key.Params().Name)
		}
	case *rsa.PublicKey:
		return nil, unsupported("an RSA key")
	default:
		return nil, unsupported("a key that cannot sign")
	}
	fingerprint, err := dsse.SHA256KeyID(key)
	return &PublicKey{key, fingerprint}, err
}

func unsupported(what string) error {
	return fmt.Errorf("holds %s; use P-256 or Ed25519, as from `openssl genpkey -algorithm ed25519`", what)
}

// verifier and signer keep the library's interfaces out of the keys' own methods.
type (
	verifier struct{ *PublicKey }
	signer   struct{ *PrivateKey }
)

func (v verifier) KeyID() (string, error)   { return v.fingerprint, nil }
func (v verifier) Public() crypto.PublicKey { return v.key }

func (v verifier) Verify(_ context.Context, data, signature []byte) error {
	var valid bool
	switch key := v.key.(type) {
	case ed25519.PublicKey:
		valid = ed25519.Verify(key, data, signature)
	case *ecdsa.PublicKey:
		sum := sha256.Sum256(data)
		valid = ecdsa.VerifyASN1(key, sum[:], signature)
	}
	if !valid {
		return errors.New("invalid signature")
	}
	return nil
}

func (s signer) KeyID() (string, error) { return s.public.fingerprint, nil }

func (s signer) Sign(_ context.Context, data []byte) ([]byte, error) {
	hash := crypto.SHA256
	if _, whole := s.key.(ed25519.PrivateKey); whole {
		hash = 0
	}
	return crypto.SignMessage(s.key, rand.Reader, data, hash)
}
