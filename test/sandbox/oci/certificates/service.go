package certificates

import (
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"sync"
)

// ErrUnknownID says that the service holds no such certificate.
var ErrUnknownID = errors.New("there is no certificate with that id")

// Service holds what a load balancer may name by OCID. It is safe for concurrent use.
type Service struct {
	newOCID func(resourceType string) string

	mutex     sync.Mutex
	keyPairs  map[string]*tls.Certificate
	caBundles map[string]Authorities
	inactive  map[string]string
}

// NewService returns an empty service.
func NewService(newOCID func(resourceType string) string) *Service {
	return &Service{
		newOCID:   newOCID,
		keyPairs:  map[string]*tls.Certificate{},
		caBundles: map[string]Authorities{},
		inactive:  map[string]string{},
	}
}

// AddCertificate imports a chain, leaf first, and its key.
func (s *Service) AddCertificate(certificatePEM, privateKeyPEM string) (id string, err error) {
	id = s.newOCID("certificate")
	return id, s.SetKeyPair(id, certificatePEM, privateKeyPEM)
}

// RotateCertificate replaces a certificate. Listeners that name it serve the new one at once.
func (s *Service) RotateCertificate(id, certificatePEM, privateKeyPEM string) error {
	if s.KeyPair(id) == nil {
		return ErrUnknownID
	}
	return s.SetKeyPair(id, certificatePEM, privateKeyPEM)
}

// SetKeyPair stores or replaces a chain, leaf first, and its key.
func (s *Service) SetKeyPair(id, certificatePEM, privateKeyPEM string) error {
	pair, err := parseKeyPair(certificatePEM, privateKeyPEM, "", nil)
	if err != nil {
		return err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.keyPairs[id] = pair
	return nil
}

// RemoveKeyPair forgets a certificate.
func (s *Service) RemoveKeyPair(id string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.keyPairs, id)
}

// ParseAuthorities reads the PEM of a CA bundle.
func ParseAuthorities(caBundlePEM string) (Authorities, error) {
	authorities, err := parseCertificates(caBundlePEM)
	if err != nil {
		return nil, fmt.Errorf("the CA bundle: %w", err)
	}
	return authorities, nil
}

// SetCABundle stores or replaces the authorities of a bundle.
func (s *Service) SetCABundle(id string, authorities Authorities) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.caBundles[id] = authorities
}

// SetCABundleState records the lifecycleState of a bundle.
func (s *Service) SetCABundleState(id, state string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.inactive[id] = state; state == "ACTIVE" {
		delete(s.inactive, id)
	}
}

// RemoveCABundle forgets a bundle.
func (s *Service) RemoveCABundle(id string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.caBundles, id)
	delete(s.inactive, id)
}

// InactiveCABundles returns the state of each bundle that exists and is not ACTIVE, by id.
func (s *Service) InactiveCABundles() map[string]string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return maps.Clone(s.inactive)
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
