package attest_test

import (
	"crypto/sha512"
	"encoding/base64"
	"testing"

	"msp-verify/evidence"
	"msp-verify/internal/attest/attesttest"
	"msp-verify/internal/digest"
)

func TestOnlyWhatWasDrivenIsASubject(t *testing.T) {
	type hashes = map[string]string
	download, key := file(t, "download"), attesttest.New(t)
	sum, other, long := digest.Bytes([]byte("download")), digest.Bytes([]byte("other")), sha512.Sum512([]byte("download"))
	source := func(kind, digest string) *evidence.Source {
		return &evidence.Source{Kind: kind, Name: "acme", Digest: digest}
	}
	for name, c := range map[string]struct {
		source   *evidence.Source
		binaries hashes
		driven   []string
		found    bool
	}{
		"a connector":         {nil, hashes{"acme-cli": other, "acme-mcp": sum}, []string{"acme-cli", "acme-mcp"}, true},
		"a failed build":      {nil, nil, nil, false},
		"a bundle":            {source(evidence.FromBundle, "sha256:"+sum), hashes{"node": other}, []string{"acme"}, true},
		"an image":            {source(evidence.FromImage, "sha256:"+other), hashes{"acme": other}, []string{"acme"}, false},
		"a package":           {source(evidence.FromPackage, "sha512-"+base64.StdEncoding.EncodeToString(long[:])), hashes{"node": other}, []string{"acme"}, true},
		"a package by SHA-1":  {source(evidence.FromPackage, "sha1-AAAA"), hashes{"node": sum}, nil, false},
		"its interpreter":     {source(evidence.FromCommand, "sha256:"+other), hashes{"node": sum, "node's installation": sum, "acme/": other}, []string{"acme/"}, false},
		"its folder, as text": {source(evidence.FromCommand, "sha256:"+sum), hashes{"acme/": sum}, []string{"acme/"}, false},
	} {
		s := sign(t, finished(t, t.TempDir(), func(r *evidence.Run) { r.Source, r.Binaries = c.source, c.binaries }), key)
		var driven []string
		for _, subject := range s.Driven() {
			driven = append(driven, subject.Name)
		}
		match, err := s.Find(download)
		must(t, err)
		equal(t, name, driven, c.driven)
		equal(t, name+" is the download", match != nil, c.found)
	}
}
