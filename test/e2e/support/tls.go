package support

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
	. "troupe/test/sandbox/sandboxtest"
)

// The functions here make certificates, and the objects and requests that use them.

const (
	OCIOption = "oci.oraclecloud.com/"
	OurOption = OurGroup + "/"
	ShopHost  = "shop.example.com"
	BlogHost  = "blog.example.com"
)

// Certificate is a leaf, or an authority that can sign others.
type Certificate struct {
	s      *Scenario
	parsed *x509.Certificate
	key    crypto.Signer
	// chain starts with this certificate and stops short of the root, so a root's is empty.
	chain [][]byte
}

func (s *Scenario) NewAuthority(name string) Certificate {
	root := Certificate{s: s, parsed: authorityTemplate(name), key: pki.NewKey()}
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

func (c Certificate) sign(wanted *x509.Certificate, key crypto.Signer) Certificate {
	signed, err := x509.CreateCertificate(rand.Reader, wanted, c.parsed, key.Public(), c.key)
	c.s.Must(err)
	parsed, err := x509.ParseCertificate(signed)
	c.s.Must(err)
	return Certificate{c.s, parsed, key, slices.Concat([][]byte{signed}, c.chain)}
}

func (c Certificate) Intermediate() Certificate {
	return c.sign(authorityTemplate("below "+c.parsed.Subject.CommonName), pki.NewKey())
}

// Issue makes an ECDSA certificate, good for a server or a client.
func (c Certificate) Issue(hosts ...string) Certificate {
	return c.sign(leafTemplate(hosts...), pki.NewKey())
}

func (c Certificate) IssueRSA(hosts ...string) Certificate {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	c.s.Must(err)
	return c.sign(leafTemplate(hosts...), key)
}

func (c Certificate) IssueExpired(host string) Certificate {
	leaf := leafTemplate(host)
	leaf.NotAfter = time.Now().AddDate(0, 0, -1)
	return c.sign(leaf, pki.NewKey())
}

func (c Certificate) PEM() string { return string(pki.CertificatePEM(c.parsed.Raw)) }

func (c Certificate) ChainPEM() string {
	return string(slices.Concat(Mapped(c.chain, pki.CertificatePEM)...))
}

// KeyPEM gives an RSA key as PKCS#1, which is cert-manager's default, and others as PKCS#8.
func (c Certificate) KeyPEM() string {
	if key, isRSA := c.key.(*rsa.PrivateKey); isRSA {
		return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
	}
	return string(pki.KeyPEM(c.key))
}

// TrustedBy is the TLS of a client of the host that trusts this authority alone.
func (c Certificate) TrustedBy(host string) *tls.Config {
	roots := x509.NewCertPool()
	roots.AddCert(c.parsed)
	return &tls.Config{ServerName: host, RootCAs: roots}
}

// GET is a request to port 443 by such a client.
func (c Certificate) GET(host, target string, headers ...string) Request {
	r := GET(target, headers...).At(host).OnPort(443)
	r.tls = c.TrustedBy(host)
	return r
}

func (r Request) WithVersion(version uint16, ciphers ...uint16) Request {
	r.tls = r.tls.Clone()
	r.tls.MinVersion, r.tls.MaxVersion, r.tls.CipherSuites = version, version, ciphers
	return r
}

// Presenting sends the certificate whichever authorities the server says that it accepts.
func (r Request) Presenting(client Certificate) Request {
	r.tls = r.tls.Clone()
	r.tls.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		return &tls.Certificate{Certificate: client.chain, PrivateKey: client.key}, nil
	}
	return r
}

func (g *Gateway) Presents(r Request, want Certificate) error {
	reply, err := r.SendTo(g.Host())
	if err != nil {
		return fmt.Errorf("%v: %w", r, err)
	}
	if got := reply.Received.TLS.PeerCertificates[0]; !got.Equal(want.parsed) {
		return fmt.Errorf("%v met the certificate %v %v, want %v %v", r, got.DNSNames, got.SerialNumber, want.parsed.DNSNames, want.parsed.SerialNumber)
	}
	return nil
}

func (g *Gateway) AwaitPresents(r Request, want Certificate) {
	g.Helper()
	g.Eventually(func() error { return g.Presents(r, want) })
}

func (s *Scenario) ApplySecret(name string, leaf Certificate) {
	s.Helper()
	s.ApplySecretText(name, leaf.ChainPEM(), leaf.KeyPEM())
}

func (s *Scenario) ApplySecretText(name, chain, key string) {
	s.Helper()
	s.Apply("{apiVersion: v1, kind: Secret, metadata: {name: %s}, type: kubernetes.io/tls, stringData: {tls.crt: %q, tls.key: %q}}", name, chain, key)
}

func (s *Scenario) ApplyAuthority(configMap string, authorities ...Certificate) {
	s.Helper()
	s.ApplyConfigMap(configMap, fmt.Sprintf("{ca.crt: %q}", strings.Join(Mapped(authorities, Certificate.PEM), "")))
}

// HTTPSListener is on port 443. It has no hostname if host is empty.
func HTTPSListener(name, host string, tlsFields ...string) string {
	return HTTPSListenerOn(443, name, host, tlsFields...)
}

func HTTPSListenerOn(port int, name, host string, tlsFields ...string) string {
	if host != "" {
		host = fmt.Sprintf("hostname: %q", host)
	}
	return fmt.Sprintf("{name: %s, protocol: HTTPS, port: %d, tls: {%s}, %s}", name, port, strings.Join(tlsFields, ", "), host)
}

func FromSecrets(names ...string) string {
	return "certificateRefs: [{name: " + strings.Join(names, "}, {name: ") + "}]"
}

func Options(each ...string) string { return "options: {" + strings.Join(each, ", ") + "}" }

// HTTPSGateway serves /shop on port 443, with the Secret "shop" from a new authority.
func (s *Scenario) HTTPSGateway() (*Gateway, Certificate) {
	s.Helper()
	authority := s.NewAuthority("root")
	s.Deploy("shop")
	s.ApplySecret("shop", authority.Issue(ShopHost))
	g := s.ProgrammedGateway(Listeners(HTTPSListener("https", "", FromSecrets("shop"))))
	s.RouteTo("shop").Await("Programmed=True")
	return g, authority
}

// DeploySecure starts apps whose Service has the port "tls", 443, with a certificate from the authority, and the
// port "plain", 80. They speak gRPC if the kind says so.
func (s *Scenario) DeploySecure(kind serverKind, authority Certificate, apps ...string) {
	s.Helper()
	for _, app := range apps {
		s.ApplySecret(app+"-server", authority.Issue(app+".internal"))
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
		s.ApplySpec("v1", "Service", app, "selector: {app: "+app+"}",
			"ports: [{name: tls, port: 443, targetPort: 8443}, {name: plain, port: 80, targetPort: 3000}]")
	}
	for _, app := range apps {
		s.AwaitEndpoints(app, 2)
	}
}

// serverKind is the variables that choose the echo server's mode.
type serverKind string

const (
	HTTPServer serverKind = "{name: TLS_SERVER_PRIVKEY, value: /tls/tls.key}"
	GrpcServer serverKind = "{name: TLS_SERVER_PRIV_KEY, value: /tls/tls.key}, {name: GRPC_ECHO_SERVER, value: '1'}"
)

const NoHostnameCheck = OCIOption + "backend-hostname-validation: Disabled"

// ApplyTLSPolicy defaults to a valid policy for the Service's port "tls" that trusts the ConfigMap "ca".
// It returns the conditions for the Gateway "web".
func (s *Scenario) ApplyTLSPolicy(name, service string, fields ...string) Conditions {
	s.Helper()
	defaults := []string{Targeting(service, "sectionName: tls"), Trusting("ConfigMap", "ca"), Options(NoHostnameCheck)}
	s.ApplySpec(GatewayAPI, "BackendTLSPolicy", name, append(defaults, fields...)...)
	return s.TLSPolicy(name, "web")
}

func Targeting(service string, fields ...string) string {
	return fmt.Sprintf(`targetRefs: [{group: "", kind: Service, name: %s, %s}]`, service, strings.Join(fields, ", "))
}

func Trusting(kind, name string, fields ...string) string {
	return fmt.Sprintf("validation: {hostname: app.internal, %s, %s}", AuthorityRefs(kind, name), strings.Join(fields, ", "))
}

func AuthorityRefs(kind, name string) string {
	return fmt.Sprintf(`caCertificateRefs: [{group: "", kind: %s, name: %s}]`, kind, name)
}

// SecureRule is a rule for the Service's port 443.
func SecureRule(match, service string) string {
	return fmt.Sprintf("{matches: [{%s}], backendRefs: [{name: %s, port: 443}]}", match, service)
}

// GatewayToSecureApp routes /shop to the TLS port of an app whose certificate the ConfigMap "ca" vouches for.
func (s *Scenario) GatewayToSecureApp() (*Gateway, Certificate) {
	s.Helper()
	root, g := s.NewAuthority("root"), s.ApplyGateway("web")
	s.ApplyAuthority("ca", root)
	s.DeploySecure(HTTPServer, root.Intermediate(), "shop")
	s.ApplyRoute("shop", Rules(SecureRule(Prefix("/shop"), "shop"), Rule(Prefix("/plain"), "shop")))
	return g, root
}

func (g *Gateway) AwaitBackendTLS(r Request, version string) {
	g.Helper()
	g.Eventually(func() error {
		reply, err := r.SendTo(g.Host())
		if reply.SeenTLS == nil {
			return fmt.Errorf("%v met no TLS at a backend: status %d, error %v", r, reply.Status, err)
		}
		return Equal("the backend's TLS", reply.SeenTLS.Version, version)
	})
}
