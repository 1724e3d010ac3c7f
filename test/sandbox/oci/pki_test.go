package oci_test

import (
	"crypto"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"time"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/pki"
)

// party is a certificate and its key. Unlike package pki, it can be RSA, an intermediate or a client.
type party struct {
	*x509.Certificate
	key    crypto.Signer
	issuer *party // Nil for a root.
}

func newRoot(name string) *party { return (*party)(nil).sign(name, pki.NewKey(), true) }

func (p *party) intermediate(name string) *party { return p.sign(name, pki.NewKey(), true) }
func (p *party) rsaLeaf(name string) *party      { return p.sign(name, privateKey(), false) }
func (p *party) ecdsaLeaf(name string) *party    { return p.sign(name, pki.NewKey(), false) }

func (p *party) sign(name string, key crypto.Signer, isCA bool) *party {
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, DNSNames: []string{name},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IsCA: isCA, BasicConstraintsValid: true,
	}
	signer := p
	if p == nil {
		signer = &party{Certificate: template, key: key}
	}
	der := must(x509.CreateCertificate(rand.Reader, template, signer.Certificate, key.Public(), signer.key))
	return &party{must(x509.ParseCertificate(der)), key, p}
}

func (p *party) pem() string    { return string(pki.CertificatePEM(p.Raw)) }
func (p *party) keyPEM() string { return string(pki.KeyPEM(p.key)) }

// chainPEM leaves out the root.
func (p *party) chainPEM() string {
	if p.issuer == nil {
		return ""
	}
	return p.pem() + p.issuer.chainPEM()
}

func (p *party) keyPairs() []tls.Certificate {
	return []tls.Certificate{must(tls.X509KeyPair([]byte(p.chainPEM()), []byte(p.keyPEM())))}
}

func (p *party) bundle(name string) sdk.CreateCertificateDetails {
	return sdk.CreateCertificateDetails{CertificateName: &name, PublicCertificate: new(p.chainPEM()), PrivateKey: new(p.keyPEM())}
}

// trusted returns a client's settings that trust this root alone.
func (p *party) trusted(serverName string) *tls.Config {
	roots := x509.NewCertPool()
	roots.AddCert(p.Certificate)
	return &tls.Config{RootCAs: roots, ServerName: serverName}
}
