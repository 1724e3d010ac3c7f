package identity

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net/http"
	"time"

	"troupe/test/sandbox/pki"
)

const metadataBase = "/opc/v2"

// instance is a compute instance's identity. It never changes: rotation makes a new one.
type instance struct {
	principal
	key                *rsa.PrivateKey
	leaf, intermediate []byte // DER.
}

func (s *Service) issueInstance(holder principal) Credential {
	issuerKey, issuer := pki.NewKey(), certificateFor(pkix.Name{CommonName: "Sandbox identity intermediate"})
	issuer.IsCA, issuer.BasicConstraintsValid = true, true
	leaf := certificateFor(pkix.Name{
		CommonName:         holder.id(),
		OrganizationalUnit: []string{"opc-certtype:instance", "opc-tenant:" + Tenancy},
	})
	made := &instance{principal: holder, key: newKey()}
	made.intermediate = must(x509.CreateCertificate(rand.Reader, issuer, issuer, issuerKey.Public(), issuerKey))
	made.leaf = must(x509.CreateCertificate(rand.Reader, leaf, issuer, made.key.Public(), issuerKey))

	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.instances[holder.caller] = made
	return Credential{PrivateKey: string(made.keyPEM())}
}

func certificateFor(subject pkix.Name) *x509.Certificate {
	return &x509.Certificate{Subject: subject, NotBefore: time.Now().Add(-time.Minute), NotAfter: time.Now().Add(24 * time.Hour)}
}

func (i *instance) keyPEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(i.key)})
}

// Metadata serves each instance's metadata under /CALLER/opc/v2.
func (s *Service) Metadata() http.Handler {
	routes := http.NewServeMux()
	for path, content := range map[string]func(*instance) []byte{
		"/instance/region":           func(*instance) []byte { return []byte(s.region) },
		"/identity/cert.pem":         func(i *instance) []byte { return pki.CertificatePEM(i.leaf) },
		"/identity/intermediate.pem": func(i *instance) []byte { return pki.CertificatePEM(i.intermediate) },
		"/identity/key.pem":          (*instance).keyPEM,
	} {
		routes.Handle("GET /{caller}"+metadataBase+path, s.metadataPage(content))
	}
	return routes
}

func (s *Service) metadataPage(content func(*instance) []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		switch asking, found := s.instances[r.PathValue("caller")]; {
		case r.Header.Get("Authorization") != "Bearer Oracle":
			http.Error(w, "version 2 needs Authorization: Bearer Oracle", http.StatusUnauthorized)
		case !found:
			http.NotFound(w, r)
		default:
			_, _ = w.Write(content(asking))
		}
	}
}
