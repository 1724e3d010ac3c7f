package e2e

import (
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/youmark/pkcs8"

	"troupe/test/sandbox/identity"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

// mount is a directory whose files all change at once, through a link, as those of a Pod's volume do.
type mount struct {
	s   *scenario
	dir string
}

func newMount(s *scenario) *mount { return &mount{s, filepath.Join(s.TempDir(), "mount")} }

func (m *mount) path(name string) string { return filepath.Join(m.dir, name) }

func (m *mount) replace(files map[string]string) {
	m.s.Helper()
	version := m.s.TempDir()
	for name, content := range files {
		m.s.Must(os.WriteFile(filepath.Join(version, name), []byte(content), 0o600))
	}
	m.s.Must(os.Symlink(version, m.dir+".next"))
	m.s.Must(os.Rename(m.dir+".next", m.dir))
}

// issue also points every source of credentials at its mock, whichever of them the test goes on to choose.
func (c *controller) issue(request identity.Request) identity.Credential {
	c.s.Helper()
	credential, err := c.s.Sandbox.IssueCredential(request)
	c.s.Must(err)
	c.set("oci-metadata-url", credential.MetadataURL)
	c.set("oci-auth-url", credential.AuthURL)
	c.set("oci-workload-identity-url", credential.WorkloadIdentityURL)
	c.secrets = append(c.secrets, credential.PrivateKey, credential.Token)
	return credential
}

// use gives the controller a new credential. If it is running, it sees only the files change.
func (c *controller) use(request identity.Request) {
	c.s.Helper()
	map[identity.Kind]func(identity.Credential){
		identity.APIKey:            c.mountAPIKey,
		identity.SessionToken:      c.mountSessionToken,
		identity.InstancePrincipal: c.becomeInstance,
		identity.WorkloadIdentity:  c.mountServiceAccount,
	}[request.Kind](c.issue(request))
}

func (c *controller) mountConfig(files map[string]string) {
	c.set("oci-config-file", c.mount.path("config"))
	c.mount.replace(files)
}

func (c *controller) mountAPIKey(key identity.Credential) {
	c.mountConfig(map[string]string{"config": key.Profile("DEFAULT", c.mount.path("key.pem")), "key.pem": key.PrivateKey})
}

func (c *controller) mountSessionToken(session identity.Credential) {
	c.mountConfig(map[string]string{
		"config":  session.Profile("DEFAULT", c.mount.path("key.pem"), "security_token_file="+c.mount.path("token")),
		"key.pem": session.PrivateKey,
		"token":   session.Token + "\n",
	})
}

func (c *controller) becomeInstance(identity.Credential) {
	c.set("oci-auth", "instance-principal")
	c.mount.replace(nil)
}

func (c *controller) mountServiceAccount(account identity.Credential) {
	c.set("oci-auth", "workload-identity")
	c.set("service-account-dir", c.mount.dir)
	c.env = append(c.env, "OCI_RESOURCE_PRINCIPAL_REGION="+account.Region)
	c.mount.replace(map[string]string{"token": account.Token, "ca.crt": account.ClusterAuthority})
}

func (s *scenario) encrypted(keyPEM, passPhrase string) string {
	s.Helper()
	block, _ := pem.Decode([]byte(keyPEM))
	key, err := x509.ParsePKCS8PrivateKey(block.Bytes)
	s.Must(err)
	der, err := pkcs8.MarshalPrivateKey(key, []byte(passPhrase), nil)
	s.Must(err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED PRIVATE KEY", Bytes: der}))
}

func (s *scenario) tokensOf(caller string) []identity.Token {
	s.Helper()
	tokens, err := s.Sandbox.Tokens(caller)
	s.Must(err)
	return tokens
}

// unauthenticated lists the caller's requests that were answered with 401.
func (s *scenario) unauthenticated(caller string) []oci.Write {
	s.Helper()
	return filter(s.ociCalls(caller), func(call oci.Write) bool { return call.Status == http.StatusUnauthorized })
}

// expectSecretsKept looks wherever a user could.
func (c *controller) expectSecretsKept() {
	c.s.Helper()
	f := c.s.Fixture
	objects, err := json.Marshal([]any{
		List(f, kube.Events, ""), List(f, kube.Gateways, ""), List(f, kube.HTTPRoutes, ""), Get(f, kube.GatewayClasses, c.s.class),
	})
	c.s.Must(err)
	c.expectNoSecretIn("log", c.log())
	c.expectNoSecretIn("status or Events", string(objects))
	c.expectNoSecretIn("metrics", c.metricsPage())
	c.expectNoSecretIn("console", c.console().readEverything())
}

// expectNoSecretIn looks for each line of a key and each part of a token.
func (c *controller) expectNoSecretIn(place, text string) {
	c.s.Helper()
	secrets := strings.Join(c.secrets, "\n")
	for _, token := range c.s.tokensOf(c.Name) {
		secrets += "\n" + token.Text
	}
	for part := range strings.FieldsFuncSeq(secrets, func(r rune) bool { return r == '\n' || r == '.' }) {
		// The last line of a key can be short enough to occur by chance.
		c.s.Must(Expect(len(part) < 12 || !strings.Contains(text, part), "the secret %q is in the %s", part, place))
	}
}
