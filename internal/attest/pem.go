package attest

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"msp-verify/internal/term"
	"msp-verify/internal/textfile"
)

// ReadPublicKey reads a PEM file with one P-256 or Ed25519 key in PKIX form.
func ReadPublicKey(path string) (*PublicKey, error) { return readKey(path, parsePublicKey) }

// ReadPrivateKey reads a PEM file with one P-256 or Ed25519 key in PKCS #8 or SEC 1 form.
func ReadPrivateKey(path string) (*PrivateKey, error) { return readKey(path, parsePrivateKey) }

func readKey[K any](path string, parse func(*pem.Block) (*K, error)) (*K, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, fmt.Errorf("read the key: %w", err)
	}
	var key *K
	block, err := keyBlock(text)
	if err == nil {
		key, err = parse(block)
	}
	if err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return key, nil
}

// indentation comes with a key that was pasted from YAML or Markdown.
var indentation = regexp.MustCompile(`(?m)^[ \t]+`)

// keyBlock passes over the curve's name, which `openssl ecparam -genkey` writes before the key.
func keyBlock(text []byte) (*pem.Block, error) {
	var found *pem.Block
	text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	for block, rest := pem.Decode(indentation.ReplaceAll(text, nil)); block != nil; block, rest = pem.Decode(rest) {
		switch {
		case block.Type == "EC PARAMETERS":
		case found != nil:
			return nil, errors.New("holds more than one key or certificate; give a file with one key")
		default:
			found = block
		}
	}
	if found == nil {
		return nil, errors.New("holds no PEM key, which is whole lines from -----BEGIN to -----END")
	}
	return found, nil
}

func parsePublicKey(block *pem.Block) (*PublicKey, error) {
	switch {
	case strings.HasSuffix(block.Type, "PRIVATE KEY"):
		return nil, errors.New("holds a private key; give its public half, from `openssl pkey -in FILE -pubout`")
	case block.Type == "RSA PUBLIC KEY":
		return nil, unsupported("an RSA key")
	case block.Type != "PUBLIC KEY":
		return nil, unsupported(describe(block))
	}
	key, err := x509.ParsePKIXPublicKey(block.Bytes)
	if err != nil {
		return nil, unsupported(unreadable)
	}
	return newPublicKey(key)
}

func parsePrivateKey(block *pem.Block) (*PrivateKey, error) {
	var parsed any
	var err error
	switch {
	case strings.HasSuffix(block.Type, "PUBLIC KEY"):
		return nil, errors.New("holds a public key; signing takes the private one")
	case strings.HasPrefix(block.Type, "ENCRYPTED") || strings.Contains(block.Headers["Proc-Type"], "ENCRYPTED"):
		return nil, errors.New("holds an encrypted key; decrypt one of openssl's on the way in, with <(openssl pkey -in FILE) in the file's place")
	case block.Type == "RSA PRIVATE KEY":
		return nil, unsupported("an RSA key")
	case block.Type == "EC PRIVATE KEY":
		parsed, err = x509.ParseECPrivateKey(block.Bytes)
	case block.Type == "PRIVATE KEY":
		parsed, err = x509.ParsePKCS8PrivateKey(block.Bytes)
	default:
		return nil, unsupported(describe(block))
	}
	if err != nil {
		return nil, unsupported(unreadable)
	}
	key, signs := parsed.(crypto.Signer)
	if !signs {
		return nil, unsupported("a key that cannot sign")
	}
	public, err := newPublicKey(key.Public())
	if err != nil {
		return nil, err
	}
	return &PrivateKey{key, public, base64.StdEncoding.AppendEncode(nil, block.Bytes[:min(pemLine, len(block.Bytes))])}, nil
}

// pemLine is how many bytes a line of PEM holds.
const pemLine = 48

// unreadable stands for the parser's error, which speaks of ASN.1 tags.
const unreadable = "a damaged key, or one of another curve or algorithm"

func describe(block *pem.Block) string {
	return fmt.Sprintf("a PEM block of the type %q", term.Cut(block.Type, 40))
}
