package e2e

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"
	"time"

	"troupe/test/sandbox/pki"
)

// The functions here make certificates, and the objects and requests that use them.

const (
	ociOption = "oci.oraclecloud.com/"
	ourOption = ourGroup + "/"
	shopHost  = "shop.example.com"
	blogHost  = "blog.example.com"
)

// certificate is a leaf, or an authority that can sign others.
type certificate struct {
	s      *scenario
	parsed *x509.Certificate
	key    crypto.Signer
	// chain starts with this certificate and stops short of the root, so a root's is empty.
	chain [][]byte
}

func (s *scenario) newAuthority(name string) certificate {
	root := certificate{s: s, parsed: authorityTemplate(name), key: pki.NewKey()}
	root.parsed = root.sign(root.parsed, root.key).parsed
	return root
}

func template(name string) *x509.Certificate {
	return &x509.Certificate{
		Subject:               pkix.Name{CommonName: name},
		NotBefore:             time.Now().AddDate(0, 0, -2),
		NotAfter:              time.Now().AddDate(0, 0, 2),
		BasicConstraintsValid: true,
	}
}

func authorityTemplate(name string) *x509.Certificate {
	authority := template(name)
	authority.IsCA, authority.KeyUsage = true, x509.KeyUsageCertSign
	return authority
}

func leafTemplate(hosts ...string) *x509.Certificate {
	leaf := template(hosts[0])
	leaf.DNSNames = hosts
	return leaf
}

func (c certificate) sign(wanted *x509.Certificate, key crypto.Signer) certificate {
	signed, err := x509.CreateCertificate(rand.Reader, wanted, c.parsed, key.Public(), c.key)
	c.s.Must(err)
	parsed, err := x509.ParseCertificate(signed)
	c.s.Must(err)
	return certificate{c.s, parsed, key, slices.Concat([][]byte{signed}, c.chain)}
}

func (c certificate) intermediate() certificate {
	return c.sign(authorityTemplate("below "+c.parsed.Subject.CommonName), pki.NewKey())
}

// issue makes an ECDSA certificate, good for a server or a client.
func (c certificate) issue(hosts ...string) certificate {
	return c.sign(leafTemplate(hosts...), pki.NewKey())
}

func (c certificate) issueRSA(hosts ...string) certificate {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	c.s.Must(err)
	return c.sign(leafTemplate(hosts...), key)
}

func (c certificate) issueExpired(host string) certificate {
	leaf := leafTemplate(host)
	leaf.NotAfter = time.Now().AddDate(0, 0, -1)
	return c.sign(leaf, pki.NewKey())
}

func (c certificate) pem() string { return string(pki.CertificatePEM(c.parsed.Raw)) }

func (c certificate) chainPEM() string {
	return string(slices.Concat(mapped(c.chain, pki.CertificatePEM)...))
}

// keyPEM gives an RSA key as PKCS#1, which is cert-manager's default, and others as PKCS#8.
func (c certificate) keyPEM() string {
	if key, isRSA := c.key.(*rsa.PrivateKey); isRSA {
		return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
	}
	return string(pki.KeyPEM(c.key))
}

// trustedBy is the TLS of a client of the host that trusts this authority alone.
func (c certificate) trustedBy(host string) *tls.Config {
	roots := x509.NewCertPool()
	roots.AddCert(c.parsed)
	return &tls.Config{ServerName: host, RootCAs: roots}
}

// get is a request to port 443 by such a client.
func (c certificate) get(host, target string, headers ...string) request {
	r := get(target, headers...).at(host).onPort(443)
	r.tls = c.trustedBy(host)
	return r
}

func (r request) withVersion(version uint16, ciphers ...uint16) request {
	r.tls = r.tls.Clone()
	r.tls.MinVersion, r.tls.MaxVersion, r.tls.CipherSuites = version, version, ciphers
	return r
}

// presenting sends the certificate whichever authorities the server says that it accepts.
func (r request) presenting(client certificate) request {
	r.tls = r.tls.Clone()
	r.tls.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		return &tls.Certificate{Certificate: client.chain, PrivateKey: client.key}, nil
	}
	return r
}

func (g *gateway) presents(r request, want certificate) error {
	reply, err := r.sendTo(g.host())
	if err != nil {
		return fmt.Errorf("%v: %w", r, err)
	}
	if got := reply.received.TLS.PeerCertificates[0]; !got.Equal(want.parsed) {
		return fmt.Errorf("%v met the certificate %v %v, want %v %v", r, got.DNSNames, got.SerialNumber, want.parsed.DNSNames, want.parsed.SerialNumber)
	}
	return nil
}

func (g *gateway) awaitPresents(r request, want certificate) {
	g.s.Helper()
	g.s.Eventually(func() error { return g.presents(r, want) })
}

func (s *scenario) applySecret(name string, leaf certificate) {
	s.Helper()
	s.applySecretText(name, leaf.chainPEM(), leaf.keyPEM())
}

func (s *scenario) applySecretText(name, chain, key string) {
	s.Helper()
	s.Apply("{apiVersion: v1, kind: Secret, metadata: {name: %s}, type: kubernetes.io/tls, stringData: {tls.crt: %q, tls.key: %q}}", name, chain, key)
}

func (s *scenario) applyAuthority(configMap string, authorities ...certificate) {
	s.Helper()
	s.applyConfigMap(configMap, fmt.Sprintf("{ca.crt: %q}", strings.Join(mapped(authorities, certificate.pem), "")))
}

// httpsListener is on port 443. It has no hostname if host is empty.
func httpsListener(name, host string, tlsFields ...string) string {
	return httpsListenerOn(443, name, host, tlsFields...)
}

func httpsListenerOn(port int, name, host string, tlsFields ...string) string {
	if host != "" {
		host = fmt.Sprintf("hostname: %q", host)
	}
	return fmt.Sprintf("{name: %s, protocol: HTTPS, port: %d, tls: {%s}, %s}", name, port, strings.Join(tlsFields, ", "), host)
}

func fromSecrets(names ...string) string {
	return "certificateRefs: [{name: " + strings.Join(names, "}, {name: ") + "}]"
}

func options(each ...string) string { return "options: {" + strings.Join(each, ", ") + "}" }

// httpsGateway serves /shop on port 443, with the Secret "shop" from a new authority.
func (s *scenario) httpsGateway() (*gateway, certificate) {
	s.Helper()
	authority := s.newAuthority("root")
	s.Deploy("shop")
	s.applySecret("shop", authority.issue(shopHost))
	g := s.programmedGateway(listeners(httpsListener("https", "", fromSecrets("shop"))))
	s.routeTo("shop").await("Programmed=True")
	return g, authority
}

// deploySecure starts apps whose Service has the port "tls", 443, with a certificate from the authority, and the
// port "plain", 80. They speak gRPC if the kind says so.
func (s *scenario) deploySecure(kind serverKind, authority certificate, apps ...string) {
	s.Helper()
	for _, app := range apps {
		s.applySecret(app+"-server", authority.issue(app+".internal"))
		s.Apply(`
apiVersion: v1
kind: Pod
metadata: {name: %[1]s, labels: {app: %[1]s}}
spec:
  volumes: [{name: tls, secret: {secretName: %[1]s-server}}]
  containers:
    - name: echo
      image: echo
      volumeMounts: [{name: tls, mountPath: /tls}]
      env: [{name: TLS_SERVER_CERT, value: /tls/tls.crt}, %[2]s]`, app, kind)
		s.applySpec("v1", "Service", app, "selector: {app: "+app+"}",
			"ports: [{name: tls, port: 443, targetPort: 8443}, {name: plain, port: 80, targetPort: 3000}]")
	}
	for _, app := range apps {
		s.AwaitEndpoints(app, 2)
	}
}

// serverKind is the variables that choose the echo server's mode.
type serverKind string

const (
	httpServer serverKind = "{name: TLS_SERVER_PRIVKEY, value: /tls/tls.key}"
	grpcServer serverKind = "{name: TLS_SERVER_PRIV_KEY, value: /tls/tls.key}, {name: GRPC_ECHO_SERVER, value: '1'}"
)

const noHostnameCheck = ociOption + "backend-hostname-validation: Disabled"

// applyTLSPolicy defaults to a valid policy for the Service's port "tls" that trusts the ConfigMap "ca".
// It returns the conditions for the Gateway "web".
func (s *scenario) applyTLSPolicy(name, service string, fields ...string) conditions {
	s.Helper()
	defaults := []string{targeting(service, "sectionName: tls"), trusting("ConfigMap", "ca"), options(noHostnameCheck)}
	s.applySpec(gatewayAPI, "BackendTLSPolicy", name, append(defaults, fields...)...)
	return s.tlsPolicy(name, "web")
}

func targeting(service string, fields ...string) string {
	return fmt.Sprintf(`targetRefs: [{group: "", kind: Service, name: %s, %s}]`, service, strings.Join(fields, ", "))
}

func trusting(kind, name string, fields ...string) string {
	return fmt.Sprintf("validation: {hostname: app.internal, %s, %s}", authorityRefs(kind, name), strings.Join(fields, ", "))
}

func authorityRefs(kind, name string) string {
	return fmt.Sprintf(`caCertificateRefs: [{group: "", kind: %s, name: %s}]`, kind, name)
}

// secureRule is a rule for the Service's port 443.
func secureRule(match, service string) string {
	return fmt.Sprintf("{matches: [{%s}], backendRefs: [{name: %s, port: 443}]}", match, service)
}
