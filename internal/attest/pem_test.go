package attest_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"msp-verify/internal/attest"
)

func openssl(t *testing.T, input, words string) string {
	t.Helper()
	if _, err := exec.LookPath("openssl"); err != nil {
		t.Skip(err)
	}
	cmd := exec.Command("openssl", strings.Fields(words)...)
	cmd.Stdin = strings.NewReader(input)
	text, err := cmd.Output()
	must(t, err)
	return string(text)
}

func file(t *testing.T, text string) string { return write(t, filepath.Join(t.TempDir(), "key"), text) }

func isKeyFile(t *testing.T, path string) bool {
	info, err := os.Stat(path)
	must(t, err)
	return attest.IsKeyFile(path, info)
}

var signingKeys = []string{"genpkey -algorithm ed25519", "genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -text", "ecparam -genkey -name prime256v1"}

func TestKeysAsOpensslMakesAndUsersSaveThem(t *testing.T) {
	for _, words := range signingKeys {
		text := openssl(t, "", words)
		public, err := attest.ReadPublicKey(file(t, openssl(t, text, "pkey -pubout")))
		must(t, err)
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		must(t, err)
		for _, saved := range []string{text, wide, strings.ReplaceAll(text, "\n", "\r"), "\ufeff\r\n" + strings.ReplaceAll(text, "\n", "\r\n"), "  " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ")} {
			key, err := attest.ReadPrivateKey(file(t, saved))
			must(t, err)
			equal(t, words, key.Public().Fingerprint(), public.Fingerprint())
			equal(t, words+" is a key file", isKeyFile(t, file(t, saved)), true)
		}
		equal(t, "a program is a key file", isKeyFile(t, file(t, "const key = `\n"+text+"`")), false)
	}
}

func TestAKeyThatCannotBeUsedIsRefusedWithItsCause(t *testing.T) {
	good := openssl(t, "", signingKeys[0])
	for text, cause := range map[string]string{
		"":                                  "holds no PEM key",
		strings.ReplaceAll(good, "\n", " "): "whole lines",
		good + good:                         "more than one key",
		openssl(t, good, "pkey -pubout"):    "holds a public key",
		openssl(t, good, "pkey -aes256 -passout pass:word"): "an encrypted key",
		openssl(t, "", "genrsa 1024"):                       "an RSA key",
		openssl(t, "", "ecparam -genkey -name secp384r1"):   "the curve P-384",
		openssl(t, "", "genpkey -algorithm x25519"):         "cannot sign",
		strings.Replace(good, "MC4C", "AAAA", 1):            "a damaged key",
	} {
		_, err := attest.ReadPrivateKey(file(t, text))
		wantError(t, err, cause)
		equal(t, cause+" is a key file", isKeyFile(t, file(t, text)), false)
	}
	_, err := attest.ReadPublicKey(file(t, good))
	wantError(t, err, "holds a private key")
}

func TestAKeyIsFoundInALargerFile(t *testing.T) {
	for _, words := range signingKeys {
		text := openssl(t, "", words)
		key, err := attest.ReadPrivateKey(file(t, text))
		must(t, err)
		in := func(r io.Reader) bool {
			found, err := key.In(r)
			must(t, err)
			return found
		}
		padding := strings.Repeat("x", 40<<10)
		equal(t, words, in(iotest.OneByteReader(strings.NewReader(padding+text+padding))), true)
		equal(t, "another of "+words, in(strings.NewReader(padding+openssl(t, "", words))), false)
	}
}
