package attest

import (
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/progname"
)

// Subject is something that was driven. A name that ends in a slash is a folder's, whose digest is that of its listing.
type Subject struct {
	Name string `json:"name"`
	// Digest maps sha256 or sha512 to the sum in hex.
	Digest map[string]string `json:"digest"`
}

// subjectsOf leaves out what a server only ran on: the verdicts say nothing of node or of its image.
func subjectsOf(run *evidence.Run) (subjects []Subject) {
	source := run.Source
	if source != nil && source.Kind != evidence.FromCommand {
		if digest := digestSet(source.Digest); len(digest) > 0 {
			return []Subject{{source.Name, digest}}
		}
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(run.Binaries)) {
		sum := run.Binaries[name]
		folder, image := strings.HasSuffix(name, "/"), "sha256:"+sum == run.ImageID
		switch {
		case sum == "":
		case source != nil && image && source.Digest != "": // with no digest of its own, the server is in the image
		case source != nil && !folder && !image && (progname.Interpreter(name) || strings.HasSuffix(name, "'s installation")):
		default:
			subjects = append(subjects, Subject{name, map[string]string{"sha256": sum}})
		}
	}
	return subjects
}

// digestSet reads "sha256:HEX" and npm's integrity, which is a list of "sha512-BASE64". SHA-1 identifies nothing.
func digestSet(digests string) map[string]string {
	set := map[string]string{}
	for digest := range strings.FieldsSeq(digests) {
		algorithm, sum, isHex := strings.Cut(digest, ":")
		if !isHex {
			algorithm, sum, _ = strings.Cut(digest, "-")
			raw, err := base64.StdEncoding.DecodeString(sum)
			if err != nil {
				continue
			}
			sum = hex.EncodeToString(raw)
		}
		if sum != "" && (algorithm == "sha256" || algorithm == "sha512") {
			set[algorithm] = sum
		}
	}
	return set
}

// Driven lists the subjects. It is empty for a run that stopped before it had any, whose statement names its own manifest.
func (s *Statement) Driven() []Subject {
	return slices.DeleteFunc(slices.Clone(s.Subjects), func(subject Subject) bool { return subject.Digest["sha256"] == s.Predicate.Manifest })
}

// Find returns the subject that has the file's content, or nil.
func (s *Statement) Find(path string) (*Subject, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file; give a binary, a bundle or a package's archive", path)
	}
	short, long := sha256.New(), sha512.New()
	if _, err := io.Copy(io.MultiWriter(short, long), file); err != nil {
		return nil, err
	}
	for _, subject := range s.Driven() {
		same := subject.Digest["sha256"] == hex.EncodeToString(short.Sum(nil)) || subject.Digest["sha512"] == hex.EncodeToString(long.Sum(nil))
		if same && !strings.HasSuffix(subject.Name, "/") {
			return &subject, nil
		}
	}
	return nil, nil
}
