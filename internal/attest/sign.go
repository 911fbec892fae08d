package attest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"

	"github.com/gofrs/flock"
	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"msp-verify/evidence"
	"msp-verify/internal/atomicfile"
	"msp-verify/internal/tempdir"
	"msp-verify/internal/term"
	"msp-verify/internal/textfile"
)

// Sign adds key's signature to a run folder that is intact, and keeps those of other keys. Signing twice changes nothing.
func Sign(runDir string, key *PrivateKey) (*Statement, error) {
	if _, err := os.Stat(runDir); err != nil {
		return nil, err
	}
	sum, err := manifestSum(runDir)
	if err != nil {
		return nil, err
	}
	// Of two signers at once, one would drop the other's signature.
	lock := flock.New(filepath.Join(runDir, evidence.ManifestFile), flock.SetFlag(os.O_RDONLY))
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer lock.Close()
	tempdir.Sweep(runDir, tempdir.Staging) // what a killed signer left would count as an added file

	run, err := intactRun(runDir)
	if err != nil {
		return nil, err
	}
	s := newStatement(run, sum)
	if run.ReusedFrom != "" {
		if s.Predicate.ReusedFrom, err = original(runDir, run, s, key.public); err != nil {
			return nil, err
		}
	}
	return s, addSignature(runDir, s, key)
}

// intactRun reads the verdict with the RunDir that it records, so that a folder cannot be signed into another place in the order.
func intactRun(runDir string) (*evidence.Run, error) {
	switch damage, err := evidence.VerifySeal(runDir); {
	case err != nil:
		return nil, err
	case len(damage) > 0:
		return nil, fmt.Errorf("the evidence is damaged: %s", listDamage(damage))
	}
	err := fs.WalkDir(os.DirFS(runDir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !entry.Type().IsRegular() {
			return fmt.Errorf("%s is not a regular file, so no hash covers what it holds", term.Line(name))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	run, err := evidence.Open(runDir)
	if err != nil {
		return nil, err
	}
	return run, textfile.ReadJSON(filepath.Join(runDir, evidence.VerdictFile), run)
}

// original checks that key has signed the run whose result s repeats. It lies beside runDir, wherever the evidence has moved.
func original(runDir string, run *evidence.Run, s *Statement, key *PublicKey) (*Folder, error) {
	dir := filepath.Join(runDir, "..", filepath.Base(run.ReusedFrom))
	first, err := Verify(dir, key)
	if err != nil {
		return nil, fmt.Errorf("its result is reused from %s, which this key must have signed first: %w", term.Line(dir), err)
	}
	claim := func(s *Statement) []any {
		p := s.Predicate
		return []any{s.Subjects, p.Slug, p.InputsKey, p.Features, p.Seal, p.Runtime, p.Verifier.SHA256}
	}
	if !reflect.DeepEqual(claim(first), claim(s)) {
		return nil, fmt.Errorf("its result differs from that of %s, which it claims to reuse", term.Line(dir))
	}
	return &first.Predicate.Folder, nil
}

// addSignature never signs a payload that it found, since anyone could have written that.
func addSignature(runDir string, s *Statement, key *PrivateKey) error {
	payload, err := json.Marshal(s)
	if err != nil {
		return err
	}
	sign, err := dsse.NewEnvelopeSigner(signer{key})
	if err != nil {
		return err
	}
	envelope, err := sign.SignPayload(context.Background(), payloadType, payload)
	if err != nil {
		return err
	}
	switch earlier, err := readEnvelope(runDir); {
	case errors.Is(err, ErrUnsigned):
	case err != nil:
		return err
	case earlier.Payload != envelope.Payload || earlier.PayloadType != payloadType:
		return fmt.Errorf("%w: %s describes other files than these", ErrChanged, evidence.SignatureFile)
	default:
		if _, err := signedPayload(earlier, key.public); !errors.Is(err, ErrOtherKey) {
			return err
		}
		if envelope.Signatures = append(earlier.Signatures, envelope.Signatures...); len(envelope.Signatures) > maxSignatures {
			return fmt.Errorf("%s has the limit of %d signatures already", evidence.SignatureFile, maxSignatures)
		}
	}
	if _, err := signedPayload(envelope, key.public); err != nil { // another's that is not base64 spoils all
		return err
	}
	return atomicfile.WriteJSON(filepath.Join(runDir, evidence.SignatureFile), envelope)
}
