package oci_test

import (
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/oracle/oci-go-sdk/v65/common"
	nlb "github.com/oracle/oci-go-sdk/v65/networkloadbalancer"
)

// network is a cloud, and the official SDK's client for its network load balancers.
type network struct {
	*cloud
	client nlb.NetworkLoadBalancerClient
	id     *string // The network load balancer that the helpers act on.
}

func newNetwork(t *testing.T) *network {
	c := newCloud(t)
	server := httptest.NewServer(c.SignedNetworkAPI())
	t.Cleanup(server.Close)
	client := must(nlb.NewNetworkLoadBalancerClientWithConfigurationProvider(*c.client.ConfigurationProvider()))
	client.Host, client.HTTPClient = server.URL, newConnectionEachTime
	client.SetCustomClientConfiguration(common.CustomClientConfiguration{RetryPolicy: new(common.NoRetryPolicy())})
	return &network{cloud: c, client: client}
}

// newServingNetwork is public. Its listener "main" carries TCP and UDP to the set "default".
func newServingNetwork(t *testing.T, policy nlb.NetworkLoadBalancingPolicyEnum, backends ...nlb.Backend) *network {
	n := newNetwork(t)
	request := basicNetwork()
	request.IsPrivate = new(false)
	request.BackendSets = map[string]nlb.BackendSetDetails{"default": {
		Policy: policy, IsPreserveSource: new(false), HealthChecker: &nlb.HealthChecker{Protocol: "TCP"}, Backends: backends,
	}}
	request.Listeners = map[string]nlb.ListenerDetails{
		"main": {Name: new("main"), DefaultBackendSetName: new("default"), Port: new(trafficPort), Protocol: "TCP_AND_UDP"},
	}
	n.id = must(n.tryCreate(request)).Id
	return n
}

func basicNetwork() nlb.CreateNetworkLoadBalancerRequest {
	return nlb.CreateNetworkLoadBalancerRequest{CreateNetworkLoadBalancerDetails: nlb.CreateNetworkLoadBalancerDetails{
		CompartmentId: new(compartment), DisplayName: new("edge"), SubnetId: new(subnet),
	}}
}

func (n *network) tryCreate(request nlb.CreateNetworkLoadBalancerRequest) (nlb.CreateNetworkLoadBalancerResponse, error) {
	return n.client.CreateNetworkLoadBalancer(n.t.Context(), request)
}

func (n *network) get() nlb.GetNetworkLoadBalancerResponse {
	return must(n.client.GetNetworkLoadBalancer(n.t.Context(), nlb.GetNetworkLoadBalancerRequest{NetworkLoadBalancerId: n.id}))
}

func (n *network) delete() error {
	return errorOf(n.client.DeleteNetworkLoadBalancer(n.t.Context(), nlb.DeleteNetworkLoadBalancerRequest{NetworkLoadBalancerId: n.id}))
}

func (n *network) workRequest(id *string) nlb.GetWorkRequestResponse {
	return must(n.client.GetWorkRequest(n.t.Context(), nlb.GetWorkRequestRequest{WorkRequestId: id}))
}

func (n *network) setRequest(name string, backends ...nlb.BackendDetails) nlb.CreateBackendSetRequest {
	return nlb.CreateBackendSetRequest{NetworkLoadBalancerId: n.id, CreateBackendSetDetails: nlb.CreateBackendSetDetails{
		Name: &name, Policy: "FIVE_TUPLE", IsPreserveSource: new(false), HealthChecker: &nlb.HealthCheckerDetails{Protocol: "TCP"}, Backends: backends,
	}}
}

func (n *network) tryAddSet(name string, backends ...nlb.BackendDetails) (nlb.CreateBackendSetResponse, error) {
	return n.client.CreateBackendSet(n.t.Context(), n.setRequest(name, backends...))
}

func (n *network) updateListener(details nlb.UpdateListenerDetails, etag *string) error {
	return errorOf(n.client.UpdateListener(n.t.Context(), nlb.UpdateListenerRequest{
		NetworkLoadBalancerId: n.id, ListenerName: new("main"), UpdateListenerDetails: details, IfMatch: etag,
	}))
}

func (n *network) deleteListener() {
	must(n.client.DeleteListener(n.t.Context(), nlb.DeleteListenerRequest{NetworkLoadBalancerId: n.id, ListenerName: new("main")}))
}

func (n *network) updateBackend(name *string, details nlb.UpdateBackendDetails) {
	must(n.client.UpdateBackend(n.t.Context(), nlb.UpdateBackendRequest{
		NetworkLoadBalancerId: n.id, BackendSetName: new("default"), BackendName: name, UpdateBackendDetails: details,
	}))
}

func (n *network) deleteBackend(name *string) {
	must(n.client.DeleteBackend(n.t.Context(), nlb.DeleteBackendRequest{NetworkLoadBalancerId: n.id, BackendSetName: new("default"), BackendName: name}))
}

// sendRaw takes "METHOD path", in which ~ is the network load balancer.
func (n *network) sendRaw(methodAndPath, body string) (status int, reply string) {
	method, path, _ := strings.Cut(methodAndPath, " ")
	request := n.rawRequest(method+" /", body)
	request.URL = must(url.Parse(n.client.Host + "/20200501" + strings.Replace(path, "~", "/networkLoadBalancers/"+*n.id, 1)))
	request.Host = request.URL.Host
	succeed(n.t, n.client.Signer.Sign(request))
	return send(request)
}

func (n *network) wantRefusals(cases ...refusalCase) {
	n.t.Helper()
	before := n.get()
	for _, test := range cases {
		status, reply := n.sendRaw(test.request, test.body)
		test.check(n.t, status, reply)
	}
	wantEqual(n.t, "the network load balancer after refusals", n.get().NetworkLoadBalancer, before.NetworkLoadBalancer)
}

// pagesOf follows opc-next-page to the end.
func pagesOf[Item any](fetch func(page *string) (items []Item, next *string)) (all []Item, sizes []int) {
	var page *string
	for range 100 {
		items, next := fetch(page)
		all, sizes, page = append(all, items...), append(sizes, len(items)), next
		if next == nil {
			break
		}
	}
	return all, sizes
}
