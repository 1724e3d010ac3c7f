package certificates

import (
	"crypto/tls"
	"errors"
	"fmt"
	"sync"
)

const maxCABundleLength = 51200

// ErrUnknownID says that the service holds no such certificate.
var ErrUnknownID = errors.New("there is no certificate with that id")

// Service holds what a load balancer may name by OCID. It is safe for concurrent use.
type Service struct {
	newOCID func(resourceType string) string

	mutex     sync.Mutex
	keyPairs  map[string]*tls.Certificate
	caBundles map[string]Authorities
}

// NewService returns an empty service.
func NewService(newOCID func(resourceType string) string) *Service {
	return &Service{newOCID: newOCID, keyPairs: map[string]*tls.Certificate{}, caBundles: map[string]Authorities{}}
}

// AddCertificate imports a chain, leaf first, and its key.
func (s *Service) AddCertificate(certificatePEM, privateKeyPEM string) (id string, err error) {
	id = s.newOCID("certificate")
	return id, s.storeKeyPair(id, certificatePEM, privateKeyPEM)
}

// RotateCertificate replaces a certificate. Listeners that name it serve the new one at once.
func (s *Service) RotateCertificate(id, certificatePEM, privateKeyPEM string) error {
	if s.KeyPair(id) == nil {
		return ErrUnknownID
	}
	return s.storeKeyPair(id, certificatePEM, privateKeyPEM)
}

func (s *Service) storeKeyPair(id, certificatePEM, privateKeyPEM string) error {
	pair, err := parseKeyPair(certificatePEM, privateKeyPEM, "", nil)
	if err != nil {
		return err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.keyPairs[id] = pair
	return nil
}

// AddCABundle imports one or more authorities.
func (s *Service) AddCABundle(caBundlePEM string) (id string, err error) {
	if len(caBundlePEM) > maxCABundleLength {
		return "", fmt.Errorf("a CA bundle is at most %d characters long", maxCABundleLength)
	}
	authorities, err := parseCertificates(caBundlePEM)
	if err != nil {
		return "", fmt.Errorf("the CA bundle: %w", err)
	}
	id = s.newOCID("cabundle")
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.caBundles[id] = authorities
	return id, nil
}

// KeyPair returns the current version of a certificate, or nil.
func (s *Service) KeyPair(id string) *tls.Certificate {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.keyPairs[id]
}

// CABundle returns the authorities in a bundle, or nil.
func (s *Service) CABundle(id string) Authorities {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.caBundles[id]
}
