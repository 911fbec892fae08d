package attest_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"msp-verify/evidence"
	"msp-verify/internal/atomicfile"
	"msp-verify/internal/attest"
	"msp-verify/internal/attest/attesttest"
	"msp-verify/internal/digest"
	"msp-verify/internal/textfile"
)

const commit = "0123456789abcdef0123456789abcdef01234567"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	must(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

// finished writes a run under root, with the edits made to its verdict.
func finished(t *testing.T, root string, edits ...func(*evidence.Run)) string {
	t.Helper()
	dir, err := evidence.Create(root, "acme", time.Now())
	must(t, err)
	failed := evidence.Outcome{Verdict: evidence.Fail, Coverage: &evidence.Coverage{Exercised: 3, Total: 4}}
	run := &evidence.Run{
		FormatVersion: evidence.FormatVersion, Slug: "acme", RunDir: dir, Head: commit[:12] + " (dirty)", Commit: commit, InputsKey: "inputs",
		Binaries: map[string]string{"acme-mcp": digest.Bytes([]byte("server"))},
		Features: map[string]evidence.FeatureResult{"write-sweep": {Outcome: failed, Checks: map[string]evidence.Outcome{"execute": failed}}},
	}
	for _, edit := range edits {
		edit(run)
	}
	write(t, filepath.Join(dir, "log"), "seen")
	must(t, evidence.Finish(run))
	return dir
}

func sign(t *testing.T, dir string, key attesttest.Pair) *attest.Statement {
	t.Helper()
	_, err := attest.Sign(dir, key.PrivateKey)
	must(t, err)
	s, err := attest.Verify(dir, key.Public())
	must(t, err)
	return s
}

func editEnvelope(t *testing.T, dir string, edit func(*dsse.Envelope)) {
	t.Helper()
	var envelope dsse.Envelope
	path := filepath.Join(dir, evidence.SignatureFile)
	must(t, textfile.ReadJSON(path, &envelope))
	edit(&envelope)
	must(t, atomicfile.WriteJSON(path, envelope))
}

func TestASignatureSaysWhatTheRunDid(t *testing.T) {
	curve, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	p256, err := attesttest.WriteKey(filepath.Join(t.TempDir(), "key"), curve)
	must(t, err)
	for _, key := range []attesttest.Pair{p256, attesttest.New(t)} {
		dir := finished(t, t.TempDir())
		p := sign(t, dir, key).Predicate
		sum, err := digest.File(filepath.Join(dir, evidence.ManifestFile))
		must(t, err)
		check := attest.Result{Verdict: evidence.Fail, Coverage: &attest.Coverage{Exercised: 3, Total: 4}}
		feature := check
		feature.Checks = map[string]attest.Result{"execute": check}
		equal(t, "features", p.Features, map[string]attest.Result{"write-sweep": feature})
		equal(t, "folder", p.Folder, attest.Folder{Run: filepath.Base(dir), Manifest: sum})
		equal(t, "git", p.Git, &attest.Git{Commit: commit, Dirty: true})
		damage, err := evidence.VerifySeal(dir)
		must(t, err)
		equal(t, "damage", damage, nil)
	}
	older := finished(t, t.TempDir(), func(r *evidence.Run) { r.Head, r.Commit = commit[:12], "" })
	equal(t, "git of an older run", sign(t, older, p256).Predicate.Git, &attest.Git{Commit: commit[:12]})
}

func TestEveryChangeIsSeen(t *testing.T) {
	key := attesttest.New(t)
	envelope := func(dir string) string { return filepath.Join(dir, evidence.SignatureFile) }
	for name, change := range map[string]func(dir string){
		"edited":      func(dir string) { write(t, dir+"/log", "unseen") },
		"added":       func(dir string) { write(t, dir+"/more", "") },
		"removed":     func(dir string) { must(t, os.Remove(dir+"/log")) },
		"resealed":    func(dir string) { write(t, dir+"/log", "unseen"); must(t, evidence.Seal(dir)) },
		"no manifest": func(dir string) { must(t, os.Remove(filepath.Join(dir, evidence.ManifestFile))) },
		"cut short":   func(dir string) { write(t, envelope(dir), `{"payload`) },
		"another run's envelope": func(dir string) {
			other := finished(t, filepath.Join(dir, "../.."))
			sign(t, other, key)
			must(t, os.Rename(envelope(other), envelope(dir)))
		},
		"statement": func(dir string) {
			editEnvelope(t, dir, func(e *dsse.Envelope) {
				text, _ := e.DecodeB64Payload()
				e.Payload = base64.StdEncoding.EncodeToString([]byte(strings.ReplaceAll(string(text), "FAIL", "PASS")))
			})
		},
		"no signatures": func(dir string) { editEnvelope(t, dir, func(e *dsse.Envelope) { e.Signatures = nil }) },
		"too many": func(dir string) {
			editEnvelope(t, dir, func(e *dsse.Envelope) { e.Signatures = slices.Repeat(e.Signatures, 33) })
		},
	} {
		dir := finished(t, t.TempDir())
		sign(t, dir, key)
		change(dir)
		if _, err := attest.Verify(dir, key.Public()); !errors.Is(err, attest.ErrChanged) {
			t.Errorf("%s: got %v, want %v", name, err, attest.ErrChanged)
		}
		if _, err := attest.Sign(dir, attesttest.New(t).PrivateKey); err == nil {
			t.Errorf("%s: a second key signed it", name)
		}
	}
}

func TestSignersKeepEachOthersSignatures(t *testing.T) {
	dir, keys := finished(t, t.TempDir()), []attesttest.Pair{attesttest.New(t), attesttest.New(t), attesttest.New(t)}
	_, err := attest.Verify(dir, keys[0].Public())
	wantError(t, err, "unsigned")
	sign(t, dir, keys[0])
	_, err = attest.Verify(dir, keys[1].Public())
	wantError(t, err, "signed by another key: it names "+keys[0].Public().Fingerprint())

	var signers sync.WaitGroup
	for _, key := range keys {
		signers.Go(func() {
			if _, err := attest.Sign(dir, key.PrivateKey); err != nil {
				t.Error(err)
			}
		})
	}
	signers.Wait()
	for _, key := range keys {
		_, err := attest.Verify(dir, key.Public())
		must(t, err)
	}
	editEnvelope(t, dir, func(e *dsse.Envelope) { equal(t, "signatures", len(e.Signatures), len(keys)) })
}

func TestALinkIsNotSigned(t *testing.T) {
	dir := finished(t, t.TempDir())
	must(t, os.Symlink("../elsewhere", dir+"/link"))
	must(t, evidence.Seal(dir))
	_, err := attest.Sign(dir, attesttest.New(t).PrivateKey)
	wantError(t, err, "link is not a regular file")
}

func TestSigningARenamedFolderKeepsItsFirstName(t *testing.T) {
	dir := finished(t, t.TempDir())
	must(t, os.Rename(dir, dir+"9"))
	s := sign(t, dir+"9", attesttest.New(t))
	equal(t, "renamed", []bool{s.Renamed(dir + "9"), s.Renamed(dir + "/")}, []bool{true, false})
}

func TestAReusedResultNeedsItsOriginalSigned(t *testing.T) {
	root, key := t.TempDir(), attesttest.New(t)
	first := finished(t, root)
	reuses := func(r *evidence.Run) { r.ReusedFrom = "/where/it/was/" + filepath.Base(first) }
	second := finished(t, root, reuses)
	sign(t, first, attesttest.New(t))
	_, err := attest.Sign(second, key.PrivateKey)
	wantError(t, err, "must have signed first: signed by another key")

	original := sign(t, first, key).Predicate.Folder
	t.Chdir(second)
	equal(t, "the original", sign(t, ".", key).Predicate.ReusedFrom, &original)

	greener := finished(t, root, reuses, func(r *evidence.Run) { r.Features = nil })
	_, err = attest.Sign(greener, key.PrivateKey)
	wantError(t, err, "its result differs")
}
