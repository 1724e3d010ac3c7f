package support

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

// Mount is a directory whose files all change at once, through a link, as those of a Pod's volume do.
type Mount struct {
	s   *Scenario
	dir string
}

func NewMount(s *Scenario) *Mount { return &Mount{s, filepath.Join(s.TempDir(), "mount")} }

func (m *Mount) Path(name string) string { return filepath.Join(m.dir, name) }

func (m *Mount) Replace(files map[string]string) {
	m.s.Helper()
	version := m.s.TempDir()
	for name, content := range files {
		m.s.Must(os.WriteFile(filepath.Join(version, name), []byte(content), 0o600))
	}
	m.s.Must(os.Symlink(version, m.dir+".next"))
	m.s.Must(os.Rename(m.dir+".next", m.dir))
}

// Issue also points every source of credentials at its mock, whichever of them the test goes on to choose.
func (c *Controller) Issue(request identity.Request) identity.Credential {
	c.Helper()
	credential, err := c.Sandbox.IssueCredential(request)
	c.Must(err)
	c.Set("oci-metadata-url", credential.MetadataURL)
	c.Set("oci-auth-url", credential.AuthURL)
	c.Set("oci-workload-identity-url", credential.WorkloadIdentityURL)
	c.Secrets = append(c.Secrets, credential.PrivateKey, credential.Token)
	return credential
}

// Use gives the controller a new credential. If it is running, it sees only the files change.
func (c *Controller) Use(request identity.Request) {
	c.Helper()
	map[identity.Kind]func(identity.Credential){
		identity.APIKey:            c.mountAPIKey,
		identity.SessionToken:      c.mountSessionToken,
		identity.InstancePrincipal: c.becomeInstance,
		identity.WorkloadIdentity:  c.mountServiceAccount,
	}[request.Kind](c.Issue(request))
}

func (c *Controller) MountConfig(files map[string]string) {
	c.Set("oci-config-file", c.Mount.Path("config"))
	c.Mount.Replace(files)
}

func (c *Controller) mountAPIKey(key identity.Credential) {
	c.MountConfig(map[string]string{"config": key.Profile("DEFAULT", c.Mount.Path("key.pem")), "key.pem": key.PrivateKey})
}

func (c *Controller) mountSessionToken(session identity.Credential) {
	c.MountConfig(map[string]string{
		"config":  session.Profile("DEFAULT", c.Mount.Path("key.pem"), "security_token_file="+c.Mount.Path("token")),
		"key.pem": session.PrivateKey,
		"token":   session.Token + "\n",
	})
}

func (c *Controller) becomeInstance(identity.Credential) {
	c.Set("oci-auth", "instance-principal")
	c.Mount.Replace(nil)
}

func (c *Controller) mountServiceAccount(account identity.Credential) {
	c.Set("oci-auth", "workload-identity")
	c.Set("service-account-dir", c.Mount.dir)
	c.Env = append(c.Env, "OCI_RESOURCE_PRINCIPAL_REGION="+account.Region)
	c.Mount.Replace(map[string]string{"token": account.Token, "ca.crt": account.ClusterAuthority})
}

func (s *Scenario) Encrypted(keyPEM, passPhrase string) string {
	s.Helper()
	block, _ := pem.Decode([]byte(keyPEM))
	key, err := x509.ParsePKCS8PrivateKey(block.Bytes)
	s.Must(err)
	der, err := pkcs8.MarshalPrivateKey(key, []byte(passPhrase), nil)
	s.Must(err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED PRIVATE KEY", Bytes: der}))
}

func (s *Scenario) TokensOf(caller string) []identity.Token {
	s.Helper()
	tokens, err := s.Sandbox.Tokens(caller)
	s.Must(err)
	return tokens
}

// Unauthenticated lists the caller's requests that were answered with 401.
func (s *Scenario) Unauthenticated(caller string) []oci.Write {
	s.Helper()
	return Filter(s.OCICalls(caller), func(call oci.Write) bool { return call.Status == http.StatusUnauthorized })
}

// ExpectSecretsKept looks wherever a user could.
func (c *Controller) ExpectSecretsKept() {
	c.Helper()
	f := c.Fixture
	objects, err := json.Marshal([]any{
		List(f, kube.Events, ""), List(f, kube.Gateways, ""), List(f, kube.HTTPRoutes, ""), Get(f, kube.GatewayClasses, c.Scenario.Class),
	})
	c.Must(err)
	c.expectNoSecretIn("log", c.Log())
	c.expectNoSecretIn("status or Events", string(objects))
	c.expectNoSecretIn("metrics", c.MetricsPage())
	c.expectNoSecretIn("console", c.ConsoleClient().ReadEverything())
}

// expectNoSecretIn looks for each line of a key and each part of a token.
func (c *Controller) expectNoSecretIn(place, text string) {
	c.Helper()
	secrets := strings.Join(c.Secrets, "\n")
	for _, token := range c.Scenario.TokensOf(c.Name) {
		secrets += "\n" + token.Text
	}
	for part := range strings.FieldsFuncSeq(secrets, func(r rune) bool { return r == '\n' || r == '.' }) {
		// The last line of a key can be short enough to occur by chance.
		c.Must(Expect(len(part) < 12 || !strings.Contains(text, part), "the secret %q is in the %s", part, place))
	}
}
