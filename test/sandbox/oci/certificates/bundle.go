// Package certificates reads the PEM that OCI is given, checks the chains of peers, and stands in
// for the Certificates service.
package certificates

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/youmark/pkcs8"
)

// Bundle is a load balancer's certificate. Either half may be missing.
type Bundle struct {
	KeyPair     *tls.Certificate
	Authorities Authorities
}

// ParseBundle takes the fields of the API. An empty string stands for a field that is left out.
func ParseBundle(publicCertificate, privateKey, passphrase, caCertificate string) (bundle Bundle, err error) {
	if caCertificate != "" {
		if bundle.Authorities, err = parseCertificates(caCertificate); err != nil {
			return Bundle{}, fmt.Errorf("caCertificate: %w", err)
		}
	}
	switch {
	case publicCertificate != "" && privateKey != "":
		bundle.KeyPair, err = parseKeyPair(publicCertificate, privateKey, passphrase, bundle.Authorities)
	case caCertificate == "" || privateKey+passphrase != "":
		err = errors.New("a bundle needs publicCertificate with privateKey, or caCertificate with no privateKey or passphrase")
	case publicCertificate != "":
		_, err = parseChain(publicCertificate) // With no key it serves nothing, and it is not trusted.
	}
	return bundle, err
}

// parseKeyPair continues the chain with whichever of the issuers lead on from it.
func parseKeyPair(chainPEM, keyPEM, passphrase string, issuers Authorities) (*tls.Certificate, error) {
	chain, err := parseChain(chainPEM)
	if err != nil {
		return nil, err
	}
	plainKey, err := decryptKey([]byte(keyPEM), []byte(passphrase))
	if err != nil {
		return nil, fmt.Errorf("the private key: %w", err)
	}
	pair, err := tls.X509KeyPair([]byte(chainPEM), plainKey)
	if err != nil {
		return nil, fmt.Errorf("the private key: %w", err)
	}
	for _, issuer := range issuers.above(chain[len(chain)-1]) {
		pair.Certificate = append(pair.Certificate, issuer.Raw)
	}
	return &pair, nil
}

func parseChain(text string) ([]*x509.Certificate, error) {
	chain, err := parseCertificates(text)
	if err != nil {
		return nil, fmt.Errorf("the certificate: %w", err)
	}
	if algorithm := chain[0].PublicKeyAlgorithm; algorithm != x509.RSA && algorithm != x509.ECDSA {
		return nil, fmt.Errorf("the certificate: its key must be RSA or ECDSA, not %s", algorithm)
	}
	for i, issuer := range chain[1:] {
		if chain[i].CheckSignatureFrom(issuer) != nil {
			return nil, fmt.Errorf("the certificate: number %d of the chain is not signed by number %d", i+1, i+2)
		}
	}
	return chain, nil
}

// parseCertificates returns at least one. It skips text between blocks, but no damaged block.
func parseCertificates(text string) ([]*x509.Certificate, error) {
	var parsed []*x509.Certificate
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if block.Type != "CERTIFICATE" {
			return nil, fmt.Errorf("a PEM block is a %q, not a CERTIFICATE", block.Type)
		}
		certificate, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return nil, err
		}
		parsed = append(parsed, certificate)
	}
	if len(parsed) == 0 || len(parsed) != strings.Count(text, "-----BEGIN") {
		return nil, errors.New("it is not valid PEM")
	}
	return parsed, nil
}

// decryptKey reads both PKCS#8's encryption and OpenSSL's older one.
func decryptKey(keyPEM, passphrase []byte) ([]byte, error) {
	block, _ := pem.Decode(keyPEM)
	switch {
	case block == nil:
		return nil, errors.New("it is not valid PEM")
	case block.Type == "ENCRYPTED PRIVATE KEY":
		key, err := pkcs8.ParsePKCS8PrivateKey(block.Bytes, passphrase)
		if err != nil {
			return nil, errWrongPassphrase
		}
		der, err := x509.MarshalPKCS8PrivateKey(key)
		return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), err
	case x509.IsEncryptedPEMBlock(block):
		der, err := x509.DecryptPEMBlock(block, passphrase)
		if err != nil {
			return nil, errWrongPassphrase
		}
		return pem.EncodeToMemory(&pem.Block{Type: block.Type, Bytes: der}), nil
	default:
		return keyPEM, nil
	}
}

var errWrongPassphrase = errors.New("the passphrase does not decrypt it")

// Authorities are the certificates that a peer's chain is checked against.
type Authorities []*x509.Certificate

// Verify wants the peer at most depth signatures away from a self-signed authority. It checks no name.
func (a Authorities) Verify(peer []*x509.Certificate, usage x509.ExtKeyUsage, depth int) error {
	options := x509.VerifyOptions{
		Roots:         x509.NewCertPool(),
		Intermediates: x509.NewCertPool(),
		KeyUsages:     []x509.ExtKeyUsage{usage},
	}
	for _, authority := range a {
		if isRoot(authority) {
			options.Roots.AddCert(authority)
		}
	}
	for _, intermediate := range slices.Concat(peer[1:], a) {
		options.Intermediates.AddCert(intermediate)
	}
	chains, err := peer[0].Verify(options)
	if err == nil && !slices.ContainsFunc(chains, func(chain []*x509.Certificate) bool { return len(chain)-1 <= depth }) {
		return fmt.Errorf("the chain is longer than verifyDepth %d allows", depth)
	}
	return err
}

// above returns the certificate's issuer, that one's issuer, and so on, as far as they are present.
func (a Authorities) above(certificate *x509.Certificate) Authorities {
	at := slices.IndexFunc(a, func(issuer *x509.Certificate) bool { return certificate.CheckSignatureFrom(issuer) == nil })
	if at < 0 || isRoot(certificate) {
		return nil
	}
	others := slices.Concat(a[:at], a[at+1:])
	return append(Authorities{a[at]}, others.above(a[at])...)
}

func isRoot(certificate *x509.Certificate) bool {
	return bytes.Equal(certificate.RawSubject, certificate.RawIssuer)
}
