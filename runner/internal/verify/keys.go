package verify

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"msp-verify/evidence"
	"msp-verify/internal/attest"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/sandbox/seal"
	"msp-verify/runner/internal/subject/standalone"
)

// Keys sign runs, and say whose runs may be reused. The zero value does neither.
type Keys struct {
	signing *attest.PrivateKey
	// path is the signing key's, with no links. It is empty for one that came through a pipe.
	path     string
	demanded []*attest.PublicKey
}

// ReadKeys takes the files of a private and of a public key. Either may be empty.
func ReadKeys(private, public string) (k Keys, err error) {
	if public != "" {
		key, err := attest.ReadPublicKey(public)
		if err != nil {
			return k, fmt.Errorf("--key: %w", err)
		}
		k.demanded = append(k.demanded, key)
	}
	if private == "" {
		return k, nil
	}
	if k.signing, err = attest.ReadPrivateKey(private); err != nil {
		return k, fmt.Errorf("--sign-key: %w", err)
	}
	// Or anyone's file would come out of a reuse with this key's signature.
	k.demanded = append(k.demanded, k.signing.Public())
	if info, err := os.Stat(private); err != nil || !info.Mode().IsRegular() {
		return k, nil //nolint:nilerr // it has been read, and no file holds it now
	}
	if k.path = realPath(private); slices.ContainsFunc(limit.System, k.liesIn) {
		return k, fmt.Errorf("--sign-key: %s lies among the system's files, which every sandbox can read; move it", k.path)
	}
	return k, nil
}

// CheckHidden is for a box with no root of its own, which can read all but the home.
func (k Keys) CheckHidden(guard seal.Guard) error {
	if home := os.Getenv("HOME"); k.path == "" || guard.Private() || len(home) > 1 && k.liesIn(home) {
		return nil
	}
	return fmt.Errorf("--sign-key: this runtime hides only your home from a sandbox; move %s there, or use --runtime docker", k.path)
}

// realPath leaves a path that leads nowhere as it is.
func realPath(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		path = whole
	}
	return standalone.Resolved(path)
}

// Signer is the signing key's fingerprint, or empty.
func (k Keys) Signer() string {
	if k.signing == nil {
		return ""
	}
	return k.signing.Public().Fingerprint()
}

// Sign signs a finished run, if there is a key for that.
func (k Keys) Sign(run *evidence.Run) error {
	if k.signing == nil {
		return nil
	}
	if _, err := attest.Sign(run.RunDir, k.signing); err != nil {
		return fmt.Errorf("sign %s: %w", run.RunDir, err)
	}
	return nil
}

func (k Keys) vouchFor(runDir string) error {
	for _, key := range k.demanded {
		if err := attest.VerifyInPlace(runDir, key); err != nil {
			return err
		}
	}
	return nil
}
