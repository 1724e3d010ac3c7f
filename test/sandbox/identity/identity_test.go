package identity_test

import (
	"cmp"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oracle/oci-go-sdk/v65/common"
	"github.com/oracle/oci-go-sdk/v65/common/auth"
	"github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/identity"
	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/pki"
)

const (
	caller = "tester"
	// The SDK fixes the workload endpoint's port, so it gets a loopback address to itself.
	clusterHost = "127.78.0.1"
)

// tenancy is the emulator and the sources of its credentials, which the official SDK's providers are pointed at.
type tenancy struct {
	*testing.T
	emulator *oci.Emulator
	service  *identity.Service
	apiURL   string
}

func newTenancy(t *testing.T) *tenancy {
	emulator := oci.New(oci.Options{})
	service := identity.New(emulator.Keyring(), "us-phoenix-1")
	serve := func(server *httptest.Server) string { t.Cleanup(server.Close); return server.URL }

	authority := pki.NewAuthority("cluster")
	cluster := &httptest.Server{
		Listener: must(net.Listen("tcp", net.JoinHostPort(clusterHost, auth.KubernetesProxymuxServicePort))),
		Config:   &http.Server{Handler: service.Workloads()},
		TLS:      authority.ServerConfig(clusterHost),
	}
	cluster.StartTLS()
	service.Endpoints = identity.Endpoints{
		MetadataURL:         serve(httptest.NewServer(service.Metadata())),
		AuthURL:             serve(httptest.NewServer(service.Federation())),
		WorkloadIdentityURL: serve(cluster),
		ClusterAuthority:    string(authority.PEM()),
	}
	return &tenancy{t, emulator, service, serve(httptest.NewServer(emulator.SignedAPI()))}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (t *tenancy) file(content string) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func (t *tenancy) issue(kind identity.Kind, lifetime string) identity.Credential {
	return must(t.service.Issue(identity.Request{Caller: caller, Kind: kind, TokenLifetime: lifetime}))
}

var providers = map[identity.Kind]func(*tenancy, identity.Credential) common.ConfigurationProvider{
	identity.APIKey: func(t *tenancy, c identity.Credential) common.ConfigurationProvider {
		return must(common.ConfigurationProviderFromFile(t.file(c.Profile("DEFAULT", t.file(c.PrivateKey))), ""))
	},
	identity.SessionToken: func(t *tenancy, c identity.Credential) common.ConfigurationProvider {
		profile := c.Profile("DEFAULT", t.file(c.PrivateKey), "security_token_file="+t.file(c.Token))
		return must(common.ConfigurationProviderForSessionToken(t.file(profile), ""))
	},
	identity.InstancePrincipal: func(t *tenancy, c identity.Credential) common.ConfigurationProvider {
		t.Setenv("OCI_METADATA_BASE_URL", c.MetadataURL)
		t.Setenv("OCI_SDK_AUTH_CLIENT_REGION_URL", c.AuthURL)
		return must(auth.InstancePrincipalConfigurationProvider())
	},
	identity.WorkloadIdentity: func(t *tenancy, c identity.Credential) common.ConfigurationProvider {
		t.Setenv(auth.ResourcePrincipalVersionEnvVar, auth.ResourcePrincipalVersion2_2)
		t.Setenv(auth.ResourcePrincipalRegionEnvVar, c.Region)
		t.Setenv(auth.KubernetesServiceHostEnvVar, clusterHost)
		t.Setenv(auth.OciKubernetesServiceAccountCertPath, t.file(c.ClusterAuthority))
		return must(auth.OkeWorkloadIdentityConfigurationProviderWithServiceAccountTokenProvider(
			auth.NewSuppliedServiceAccountTokenProvider(c.Token)))
	},
}

// expectCall lists load balancers. The error must hold the refusal, or be nil if that is empty.
func (t *tenancy) expectCall(provider common.KeyProvider, refusal string) {
	t.Helper()
	client := loadbalancer.LoadBalancerClient{BaseClient: common.DefaultBaseClientWithSigner(common.DefaultRequestSigner(provider))}
	client.Host, client.BasePath = t.apiURL, "20170115"
	_, err := client.ListLoadBalancers(t.Context(), loadbalancer.ListLoadBalancersRequest{CompartmentId: new("ocid1.compartment.oc1..a")})
	if (err == nil) != (refusal == "") || err != nil && !strings.Contains(err.Error(), refusal) {
		t.Fatalf("got %v, want %s", err, cmp.Or(refusal, "no error"))
	}
}

func (t *tenancy) expectLastCall(status int) {
	t.Helper()
	reads := t.emulator.Reads()
	if last := reads[len(reads)-1]; last.Caller != caller || last.Status != status {
		t.Errorf("the record ends with %d for %s, want %d for %s", last.Status, last.Caller, status, caller)
	}
}

func TestSDKAuthenticatesUntilRevoked(t *testing.T) {
	for kind, providerFor := range providers {
		t.Run(string(kind), func(test *testing.T) {
			t := newTenancy(test)
			provider := providerFor(t, t.issue(kind, ""))
			t.expectCall(provider, "")
			t.expectLastCall(http.StatusOK)

			t.emulator.Keyring().Revoke(caller)
			t.expectCall(provider, "revoked")
			t.expectLastCall(http.StatusUnauthorized)
		})
	}
}

func TestExpiredTokenIsRefused(test *testing.T) {
	t := newTenancy(test)
	t.expectCall(providers[identity.SessionToken](t, t.issue(identity.SessionToken, "0s")), "expired")
	t.expectLastCall(http.StatusUnauthorized)
}

func TestTokenNeedsItsOwnSessionKey(test *testing.T) {
	t := newTenancy(test)
	session := t.issue(identity.SessionToken, "")
	session.PrivateKey = t.issue(identity.SessionToken, "").PrivateKey
	t.expectCall(providers[identity.SessionToken](t, session), "does not match")
}

func TestReplacedServiceAccountTokenIsRefused(test *testing.T) {
	t := newTenancy(test)
	old := t.issue(identity.WorkloadIdentity, "")
	t.issue(identity.WorkloadIdentity, "")
	t.expectCall(providers[identity.WorkloadIdentity](t, old), "no service account")
}

// metadata reads a page of the instance's metadata.
func (t *tenancy) metadata(path, authorization string) *httptest.ResponseRecorder {
	request, reply := httptest.NewRequest(http.MethodGet, "/"+caller+"/opc/v2"+path, nil), httptest.NewRecorder()
	request.Header.Set("Authorization", authorization)
	t.service.Metadata().ServeHTTP(reply, request)
	return reply
}

func TestMetadataNeedsItsHeader(test *testing.T) {
	t := newTenancy(test)
	t.issue(identity.InstancePrincipal, "")
	if reply := t.metadata("/identity/key.pem", ""); reply.Code != http.StatusUnauthorized {
		t.Errorf("got %d, want 401", reply.Code)
	}
}

func TestFederationNeedsThePresentCertificateAndItsKey(test *testing.T) {
	t := newTenancy(test)
	old := t.issue(identity.InstancePrincipal, "")
	t.Setenv("OCI_METADATA_BASE_URL", old.MetadataURL)
	t.Setenv("OCI_SDK_AUTH_CLIENT_REGION_URL", old.AuthURL)
	presentChainWith := func(key string) common.KeyProvider {
		page := func(path string) []byte { return t.metadata(path, "Bearer Oracle").Body.Bytes() }
		return must(auth.InstancePrincipalConfigurationWithCerts(common.RegionPHX,
			page("/identity/cert.pem"), nil, []byte(key), [][]byte{page("/identity/intermediate.pem")}))
	}
	stale := presentChainWith(old.PrivateKey)
	rotated := t.issue(identity.InstancePrincipal, "")

	t.expectCall(stale, "no instance has this certificate")
	t.expectCall(presentChainWith(old.PrivateKey), "does not match")
	t.expectCall(presentChainWith(rotated.PrivateKey), "")
}
