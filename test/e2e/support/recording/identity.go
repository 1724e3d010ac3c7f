package recording

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base32"
	"strings"
	"sync"
	"time"

	"troupe/test/sandbox/pki"
)

// identity is a certificate that is its own authority, for the listeners and the Pods alike.
type identity struct {
	certificatePEM, keyPEM string
	trust                  *tls.Config
}

// It is RSA because OCI's default cipher suite serves nothing else.
var testIdentity = sync.OnceValues(func() (identity, error) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return identity{}, err
	}
	self := &x509.Certificate{
		DNSNames: []string{"*.example.com"}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0),
		IsCA: true, BasicConstraintsValid: true,
	}
	self.Subject.CommonName = "example.com"
	signed, err := x509.CreateCertificate(rand.Reader, self, self, key.Public(), key)
	trust := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "api.example.com"}
	trust.RootCAs.AppendCertsFromPEM(pki.CertificatePEM(signed))
	return identity{string(pki.CertificatePEM(signed)), string(pki.KeyPEM(key)), trust}, err
})

// Digest is the part of a name in OCI that Troupe derives from a certificate.
func Digest(pem string) string {
	sum := sha256.Sum256([]byte(pem))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:]))[:12]
}
