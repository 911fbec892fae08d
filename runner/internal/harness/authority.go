package harness

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"

	"msp-verify/internal/digest"
	"msp-verify/vendorsim"
)

// certify makes an authority for one run, and with it the simulator's certificate for loopback and the hosts. The authority's key is not kept.
// Strict clients refuse a certificate that is its own authority.
func certify(hosts []string) (served vendorsim.Certificate, authorityPEM []byte, err error) {
	var keys [2]*ecdsa.PrivateKey
	for i := range keys {
		if keys[i], err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err != nil {
			return served, nil, err
		}
	}
	// An engine's virtual machine may lag behind the host.
	from, until := time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject: authorityName, NotBefore: from, NotAfter: until, KeyUsage: x509.KeyUsageCertSign, BasicConstraintsValid: true, IsCA: true,
	}, &x509.Certificate{Subject: authorityName}, keys[0].Public(), keys[0])
	if err != nil {
		return served, nil, err
	}
	authority, err := x509.ParseCertificate(der)
	if err != nil {
		return served, nil, err
	}
	leaf, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject: pkix.Name{CommonName: "simulated vendor"}, NotBefore: from, NotAfter: until, BasicConstraintsValid: true,
		DNSNames: append([]string{"localhost"}, hosts...), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}, authority, keys[1].Public(), keys[0])
	if err != nil {
		return served, nil, err
	}
	key, err := x509.MarshalPKCS8PrivateKey(keys[1])
	encode := func(kind string, der []byte) []byte { return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}) }
	return vendorsim.Certificate{CertPEM: encode("CERTIFICATE", leaf), KeyPEM: encode("PRIVATE KEY", key), SHA256: digest.Bytes(leaf)}, encode("CERTIFICATE", der), err
}

var authorityName = pkix.Name{CommonName: "msp-verify, for one run"}
