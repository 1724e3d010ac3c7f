package support

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/netip"
	"slices"

	"github.com/oracle/oci-go-sdk/v65/networkloadbalancer"
	"sigs.k8s.io/yaml"

	"troupe/test/sandbox/control"
	. "troupe/test/sandbox/sandboxtest"
)

// The functions here look at network load balancers, and change them as a person would.

const (
	NetworkClass          = "gatewayClassName: oci-network"
	NetworkControllerName = OurGroup + "/network-load-balancer"
)

type networkBalancer = networkloadbalancer.NetworkLoadBalancer

// networkBalancers lists those that pass the test and have not been deleted.
func (s *Scenario) networkBalancers(test func(networkBalancer) bool) []networkBalancer {
	s.Helper()
	return Filter(Fetch(s.Fixture, s.Sandbox.NetworkLoadBalancers), func(nlb networkBalancer) bool {
		return nlb.LifecycleState != networkloadbalancer.LifecycleStateDeleted && test(nlb)
	})
}

func (s *Scenario) NetworkBalancersTagged(gatewayUID string) []networkBalancer {
	s.Helper()
	return s.networkBalancers(func(nlb networkBalancer) bool { return nlb.FreeformTags[OwnerTag] == gatewayUID })
}

func (s *Scenario) NetworkBalancer(id string) networkBalancer {
	s.Helper()
	found := s.networkBalancers(func(nlb networkBalancer) bool { return *nlb.Id == id })
	s.Must(Expect(len(found) == 1, "there is no network load balancer %s", id))
	return found[0]
}

func (g *Gateway) NetworkBalancer() networkBalancer {
	g.Helper()
	return g.Scenario.NetworkBalancer(g.LoadBalancerID())
}

func NetworkChildNames(nlb networkBalancer) []string {
	return slices.Concat(Names(nlb.Listeners), Names(nlb.BackendSets))
}

// AwaitNetworkPorts takes each listener as "PORT/PROTOCOL", in the order of that text.
func (g *Gateway) AwaitNetworkPorts(want ...string) {
	g.Helper()
	g.Eventually(func() error {
		var got []string
		for _, listener := range g.NetworkBalancer().Listeners {
			got = append(got, fmt.Sprint(*listener.Port, "/", listener.Protocol))
		}
		slices.Sort(got)
		return Equal("listeners", got, want)
	})
}

func (g *Gateway) SetBehind(port int) networkloadbalancer.BackendSet {
	g.Helper()
	nlb := g.NetworkBalancer()
	for _, listener := range nlb.Listeners {
		if *listener.Port == port {
			return nlb.BackendSets[*listener.DefaultBackendSetName]
		}
	}
	g.Fatalf("no listener has port %d", port)
	return networkloadbalancer.BackendSet{}
}

// StartAtNetworkConsole does not wait for the change, whose body is YAML. It returns the reply.
func (s *Scenario) StartAtNetworkConsole(method, path, body string) []byte {
	s.Helper()
	var fields any
	s.Must(yaml.Unmarshal([]byte(body), &fields))
	_, reply, err := s.Sandbox.CallNetworkAPI(method, path, fields)
	s.Must(err)
	return reply
}

// AtNetworkConsole changes something below a network load balancer, and waits until that is done.
func (s *Scenario) AtNetworkConsole(method, id, below, body string) {
	s.Helper()
	s.awaitActive(id)
	s.StartAtNetworkConsole(method, "/networkLoadBalancers/"+id+below, body)
	s.awaitActive(id)
}

func (s *Scenario) awaitActive(id string) {
	s.Helper()
	s.Eventually(func() error {
		return Equal("state", s.NetworkBalancer(id).LifecycleState, networkloadbalancer.LifecycleStateActive)
	})
}

// CreateNetworkBalancer makes an empty one with OCI's defaults, and returns its id.
func (s *Scenario) CreateNetworkBalancer() string {
	s.Helper()
	var created struct{ ID string }
	s.Must(json.Unmarshal(s.StartAtNetworkConsole(http.MethodPost, "/networkLoadBalancers",
		fmt.Sprintf("{displayName: %s, compartmentId: %s, subnetId: %s}", s.Namespace, control.CompartmentID, control.SubnetID)), &created))
	s.awaitActive(created.ID)
	return created.ID
}

// AddNetworkListener serves an app's TCP on a port, through a listener and a backend set that are both called "theirs".
func (s *Scenario) AddNetworkListener(id string, port int, app string) {
	s.Helper()
	pod := netip.MustParseAddrPort(s.Endpoints(app)[0])
	s.AtNetworkConsole(http.MethodPost, id, "/backendSets", fmt.Sprintf(
		"{name: theirs, policy: FIVE_TUPLE, isPreserveSource: false, healthChecker: {protocol: TCP}, backends: [{ipAddress: %s, port: %d}]}",
		pod.Addr(), pod.Port()))
	s.AtNetworkConsole(http.MethodPost, id, "/listeners", fmt.Sprintf("{name: theirs, protocol: TCP, port: %d, defaultBackendSetName: theirs}", port))
}
