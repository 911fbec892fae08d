package attest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"msp-verify/evidence"
	"msp-verify/internal/digest"
	"msp-verify/internal/term"
	"msp-verify/internal/textfile"
)

// Why a run is not what a key has signed. Each reads after "the run is".
var (
	ErrUnsigned = errors.New("unsigned")
	ErrOtherKey = errors.New("signed by another key")
	ErrChanged  = errors.New("changed since it was signed")
)

// maxSignatures bounds the work that a stranger's envelope can ask for.
const maxSignatures = 32

// Verify returns the statement if key has signed the run folder as it is now. Its errors do not name the folder.
// The folder may have been moved or renamed; see Statement.Renamed.
func Verify(runDir string, key *PublicKey) (*Statement, error) {
	envelope, err := readEnvelope(runDir)
	if err != nil {
		return nil, err
	}
	payload, err := signedPayload(envelope, key)
	if err != nil {
		return nil, err
	}
	var s Statement
	if json.Unmarshal(payload, &s) != nil || envelope.PayloadType != payloadType || s.Type != statementType || s.PredicateType != PredicateType {
		return nil, fmt.Errorf("signed with a statement of the type %q, and this msp-verify reads only %s", term.Cut(s.PredicateType, 100), PredicateType)
	}
	switch sum, err := manifestSum(runDir); {
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrChanged, err)
	case sum != s.Predicate.Manifest:
		return nil, fmt.Errorf("%w: %s is not the one that was signed, for %s", ErrChanged, evidence.ManifestFile, term.Line(s.Predicate.Slug+"/"+s.Predicate.Run))
	}
	switch damage, err := evidence.VerifySeal(runDir); {
	case err != nil:
		return nil, err
	case len(damage) > 0:
		return nil, fmt.Errorf("%w: %s", ErrChanged, listDamage(damage))
	}
	return &s, nil
}

// VerifyInPlace is Verify for a run that counts by its place among others, and so must have its own name.
func VerifyInPlace(runDir string, key *PublicKey) error {
	s, err := Verify(runDir, key)
	if err == nil && s.Renamed(runDir) {
		return fmt.Errorf("%w: its folder was named %s", ErrChanged, term.Line(s.Predicate.Run))
	}
	return err
}

func readEnvelope(runDir string) (*dsse.Envelope, error) {
	if _, err := os.Stat(runDir); err != nil {
		return nil, err
	}
	path := filepath.Join(runDir, evidence.SignatureFile)
	switch info, err := os.Lstat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%w: it has no %s", ErrUnsigned, evidence.SignatureFile)
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%w: %s is not a regular file", ErrChanged, evidence.SignatureFile)
	}
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	var envelope dsse.Envelope
	if err := textfile.ParseJSON(evidence.SignatureFile, text, &envelope); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrChanged, err)
	}
	if n := len(envelope.Signatures); n == 0 || n > maxSignatures {
		return nil, fmt.Errorf("%w: %s holds %d signatures, and not 1 to %d", ErrChanged, evidence.SignatureFile, n, maxSignatures)
	}
	return &envelope, nil
}

// signedPayload goes by the envelope's key ids only to word its error, since nothing vouches for them.
func signedPayload(envelope *dsse.Envelope, key *PublicKey) ([]byte, error) {
	check, err := dsse.NewEnvelopeVerifier(verifier{key})
	if err != nil {
		return nil, err
	}
	if _, payload, err := check.VerifyAndDecode(context.Background(), envelope); err == nil {
		return payload, nil
	}
	var signers []string
	for _, signature := range envelope.Signatures {
		signers = append(signers, term.Line(term.Cut(signature.KeyID, 60)))
	}
	if slices.Contains(signers, key.fingerprint) {
		return nil, fmt.Errorf("%w: the signature in %s does not fit its statement", ErrChanged, evidence.SignatureFile)
	}
	return nil, fmt.Errorf("%w: it names %s, and not %s", ErrOtherKey, term.Some(signers, 3), key.fingerprint)
}

func manifestSum(runDir string) (string, error) {
	path := filepath.Join(runDir, evidence.ManifestFile)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return "", evidence.ErrUnsealed
	}
	return digest.File(path)
}

func listDamage(damage []evidence.Damage) string {
	var files []string
	for _, d := range damage {
		files = append(files, fmt.Sprintf("%s (%s)", term.Line(term.Cut(d.File, 200)), d.Change))
	}
	return term.Some(files, 5)
}
