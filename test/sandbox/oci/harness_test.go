package oci_test

import (
	"cmp"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/oracle/oci-go-sdk/v65/common"
	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/oci/signature"
)

const (
	tenancy     = "ocid1.tenancy.oc1..test"
	user        = "ocid1.user.oc1..test"
	fingerprint = "aa:bb"
	keyID       = tenancy + "/" + user + "/" + fingerprint
	compartment = "ocid1.compartment.oc1..test"
	subnet      = "ocid1.subnet.oc1..test"
	caller      = "tester"
)

var privateKey = sync.OnceValue(func() *rsa.PrivateKey { return must(rsa.GenerateKey(rand.Reader, 2048)) })

// must is for steps that are not what a test is about. Its panic fails the test with a trace.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// cloud is an emulator and the official SDK's client for it. Its write time starts at zero, so a
// change is in force when the call returns; hold and release give a test control of the queue.
type cloud struct {
	*oci.Emulator
	t      *testing.T
	client sdk.LoadBalancerClient
	id     *string // The load balancer that the helpers act on.
}

var cloudCount atomic.Int32

func newCloud(t *testing.T) *cloud {
	block := fmt.Sprintf("127.77.%d.", cloudCount.Add(1)%256)
	emulator := oci.New(oci.Options{
		PublicRange:      netip.MustParsePrefix(block + "0/28"),
		PrivateRange:     netip.MustParsePrefix(block + "16/30"),
		SparePublicRange: netip.MustParsePrefix(block + "48/30"),
		ReservedRange:    netip.MustParsePrefix(block + "32/30"),
		HostSubnets:      []oci.HostSubnet{hosts},
	})
	emulator.Keyring().Add(keyID, signature.Identity{Key: &privateKey().PublicKey, Caller: caller})
	server := httptest.NewServer(emulator.SignedAPI())
	t.Cleanup(server.Close)
	t.Cleanup(emulator.Close)

	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(privateKey())})
	credentials := common.NewRawConfigurationProvider(tenancy, user, "us-phoenix-1", fingerprint, string(keyPEM), nil)
	client := must(sdk.NewLoadBalancerClientWithConfigurationProvider(credentials))
	client.Host, client.HTTPClient = server.URL, newConnectionEachTime
	client.Configuration.CircuitBreaker = nil
	return &cloud{Emulator: emulator, t: t, client: client}
}

// newConnectionEachTime keeps net/http from repeating a request whose connection was cut.
var newConnectionEachTime = &http.Client{Transport: &http.Transport{DisableKeepAlives: true, DisableCompression: true}}

// newActiveCloud has a load balancer with the empty backend set "default".
func newActiveCloud(t *testing.T) *cloud {
	c := newCloud(t)
	c.id = c.create(basicLoadBalancer())
	c.addSet("default", "ROUND_ROBIN")
	return c
}

func (c *cloud) hold()    { c.SetWriteTime(time.Hour) }
func (c *cloud) release() { c.SetWriteTime(0) }

func basicLoadBalancer() sdk.CreateLoadBalancerDetails {
	return sdk.CreateLoadBalancerDetails{
		CompartmentId: new(compartment),
		DisplayName:   new("web"),
		ShapeName:     new("flexible"),
		ShapeDetails:  &sdk.ShapeDetails{MinimumBandwidthInMbps: new(10), MaximumBandwidthInMbps: new(100)},
		SubnetIds:     []string{subnet},
	}
}

func (c *cloud) tryCreate(details sdk.CreateLoadBalancerDetails) (sdk.CreateLoadBalancerResponse, error) {
	return c.client.CreateLoadBalancer(c.t.Context(), sdk.CreateLoadBalancerRequest{CreateLoadBalancerDetails: details})
}

func (c *cloud) create(details sdk.CreateLoadBalancerDetails) (id *string) {
	return c.workRequest(must(c.tryCreate(details)).OpcWorkRequestId).LoadBalancerId
}

func (c *cloud) get() sdk.GetLoadBalancerResponse {
	return must(c.client.GetLoadBalancer(c.t.Context(), sdk.GetLoadBalancerRequest{LoadBalancerId: c.id}))
}

func (c *cloud) delete() error {
	return errorOf(c.client.DeleteLoadBalancer(c.t.Context(), sdk.DeleteLoadBalancerRequest{LoadBalancerId: c.id}))
}

func (c *cloud) workRequest(id *string) sdk.WorkRequest {
	return must(c.client.GetWorkRequest(c.t.Context(), sdk.GetWorkRequestRequest{WorkRequestId: id})).WorkRequest
}

var tcpCheck = &sdk.HealthCheckerDetails{Protocol: new("TCP")}

func (c *cloud) setRequest(name, policy string, backends ...sdk.BackendDetails) sdk.CreateBackendSetRequest {
	return sdk.CreateBackendSetRequest{LoadBalancerId: c.id, CreateBackendSetDetails: sdk.CreateBackendSetDetails{
		Name: &name, Policy: &policy, HealthChecker: tcpCheck, Backends: backends,
	}}
}

func (c *cloud) tryAddSet(name string) (sdk.CreateBackendSetResponse, error) {
	return c.client.CreateBackendSet(c.t.Context(), c.setRequest(name, "ROUND_ROBIN"))
}

func (c *cloud) addSet(name, policy string, backends ...sdk.BackendDetails) (workRequestID *string) {
	return must(c.client.CreateBackendSet(c.t.Context(), c.setRequest(name, policy, backends...))).OpcWorkRequestId
}

func (c *cloud) replaceSet(name string, backends ...sdk.BackendDetails) {
	must(c.client.UpdateBackendSet(c.t.Context(), sdk.UpdateBackendSetRequest{
		LoadBalancerId: c.id, BackendSetName: &name,
		UpdateBackendSetDetails: sdk.UpdateBackendSetDetails{
			Policy: new("ROUND_ROBIN"), HealthChecker: tcpCheck, Backends: append([]sdk.BackendDetails{}, backends...),
		},
	}))
}

// addListener fills in whichever mandatory fields are missing.
func (c *cloud) addListener(details sdk.CreateListenerDetails) (workRequestID *string) {
	details.Name = cmp.Or(details.Name, new("web"))
	details.Port = cmp.Or(details.Port, new(trafficPort))
	details.DefaultBackendSetName = cmp.Or(details.DefaultBackendSetName, new("default"))
	details.Protocol = cmp.Or(details.Protocol, new("HTTP"))
	request := sdk.CreateListenerRequest{LoadBalancerId: c.id, CreateListenerDetails: details}
	return must(c.client.CreateListener(c.t.Context(), request)).OpcWorkRequestId
}

func (c *cloud) addHostname(name, hostname string) {
	must(c.client.CreateHostname(c.t.Context(), sdk.CreateHostnameRequest{
		LoadBalancerId: c.id, CreateHostnameDetails: sdk.CreateHostnameDetails{Name: &name, Hostname: &hostname},
	}))
}

func (c *cloud) addPolicy(name string, rules ...sdk.RoutingRule) {
	must(c.client.CreateRoutingPolicy(c.t.Context(), sdk.CreateRoutingPolicyRequest{
		LoadBalancerId:             c.id,
		CreateRoutingPolicyDetails: sdk.CreateRoutingPolicyDetails{Name: &name, ConditionLanguageVersion: "V1", Rules: rules},
	}))
}

func (c *cloud) replacePolicy(name string, rules ...sdk.RoutingRule) {
	must(c.client.UpdateRoutingPolicy(c.t.Context(), sdk.UpdateRoutingPolicyRequest{
		LoadBalancerId: c.id, RoutingPolicyName: &name,
		UpdateRoutingPolicyDetails: sdk.UpdateRoutingPolicyDetails{Rules: rules},
	}))
}

func prefixRule(name, prefix, set string) sdk.RoutingRule {
	return sdk.RoutingRule{
		Name:      &name,
		Condition: new("http.request.url.path sw '" + prefix + "'"),
		Actions:   []sdk.Action{sdk.ForwardToBackendSet{BackendSetName: &set}},
	}
}

// rawRequest is for what the SDK's types cannot say. In its "METHOD path", ~ is the load balancer.
func (c *cloud) rawRequest(methodAndPath, body string) *http.Request {
	method, path, _ := strings.Cut(methodAndPath, " ")
	if c.id != nil {
		path = strings.Replace(path, "~", "/loadBalancers/"+*c.id, 1)
	}
	request := must(http.NewRequest(method, c.client.Host+"/20170115"+path, strings.NewReader(body)))
	request.Header.Set("Date", time.Now().UTC().Format(http.TimeFormat))
	request.Header.Set("Content-Type", "application/json")
	return request
}

// sendRaw signs a raw request with the SDK's signer.
func (c *cloud) sendRaw(methodAndPath, body string) (status int, reply string) {
	request := c.rawRequest(methodAndPath, body)
	succeed(c.t, c.client.Signer.Sign(request))
	return send(request)
}

func send(request *http.Request) (status int, body string) {
	response := must(newConnectionEachTime.Do(request))
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func errorOf[T any](_ T, err error) error { return err }

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantRefusal(t *testing.T, err error, status int, code string) {
	t.Helper()
	refusal, ok := common.IsServiceError(err)
	if !ok || refusal.GetHTTPStatusCode() != status || refusal.GetCode() != code || refusal.GetOpcRequestID() == "" {
		t.Fatalf("want %d %s with a request id, got %v", status, code, err)
	}
}

func wantEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %s, want %s", what, must(json.Marshal(got)), must(json.Marshal(want)))
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Second); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting until %s", what)
		}
	}
}
