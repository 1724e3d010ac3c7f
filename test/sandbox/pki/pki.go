// Package pki makes the sandbox's throwaway keys and certificates.
package pki

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"
)

// Authority signs the certificates of the sandbox's servers.
type Authority struct {
	certificate *x509.Certificate
	key         crypto.Signer
}

// NewAuthority makes a self-signed root.
func NewAuthority(name string) *Authority {
	key, root := NewKey(), template(name)
	root.IsCA, root.KeyUsage = true, x509.KeyUsageCertSign
	signed := must(x509.CreateCertificate(rand.Reader, root, root, key.Public(), key))
	return &Authority{certificate: must(x509.ParseCertificate(signed)), key: key}
}

// PEM is the root certificate, for clients to trust.
func (a *Authority) PEM() []byte { return CertificatePEM(a.certificate.Raw) }

// Issue makes a server certificate for one DNS name or IP address.
func (a *Authority) Issue(host string) tls.Certificate {
	key, leaf := NewKey(), template(host)
	leaf.KeyUsage, leaf.ExtKeyUsage = x509.KeyUsageDigitalSignature, []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth}
	if address := net.ParseIP(host); address != nil {
		leaf.IPAddresses = []net.IP{address}
	} else {
		leaf.DNSNames = []string{host}
	}
	signed := must(x509.CreateCertificate(rand.Reader, leaf, a.certificate, key.Public(), a.key))
	return tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key}
}

// ServerConfig serves a new certificate for host.
func (a *Authority) ServerConfig(host string) *tls.Config {
	return &tls.Config{Certificates: []tls.Certificate{a.Issue(host)}}
}

// ClientConfig trusts this authority alone.
func (a *Authority) ClientConfig() *tls.Config {
	roots := x509.NewCertPool()
	roots.AddCert(a.certificate)
	return &tls.Config{RootCAs: roots}
}

// NewKey makes a P-256 key, which unlike an RSA key takes no time.
func NewKey() *ecdsa.PrivateKey { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

// KeyPEM encodes a private key as PKCS#8.
func KeyPEM(key crypto.PrivateKey) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))})
}

// PublicKeyPEM encodes a public key as PKIX.
func PublicKeyPEM(key crypto.PublicKey) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(key))})
}

// CertificatePEM armours a DER certificate.
func CertificatePEM(der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
}

func template(name string) *x509.Certificate {
	return &x509.Certificate{
		Subject:               pkix.Name{CommonName: name},
		NotBefore:             time.Now().Add(-time.Hour),
		NotAfter:              time.Now().AddDate(1, 0, 0),
		BasicConstraintsValid: true,
	}
}

// must suits this package, whose inputs are all its own: an error here is a bug.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
