package standin

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
)

// ecKey is a P-256 key. Its scalar starts on a base64 boundary of the PKCS#8 form,
// so a scalar decoded from drawn text shows as that text in the PEM.
func ecKey(d *drawer, name string) (string, error) {
	// 42 characters spell all but four bits of the 32 bytes.
	scalar, err := base64.RawStdEncoding.DecodeString(d.secret(name, alphanumeric, 42) + "A")
	if err != nil {
		return "", err
	}
	key, err := ecdsa.ParseRawPrivateKey(elliptic.P256(), scalar)
	if err != nil {
		return "", err
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	return toPEM(der), err
}

// rsaKey keeps as its secret what follows the public half.
func rsaKey(d *drawer, name string) (string, error) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return "", err
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return "", err
	}
	private := bytes.Index(der, key.D.Bytes())
	d.take(d.keep(name, base64.RawStdEncoding.EncodeToString(der[private-private%3:])))
	return toPEM(der), nil
}

func toPEM(der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
}
