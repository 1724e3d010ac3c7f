package support

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

// The functions here look at OCI's side of a Gateway.

const (
	// LoadBalancerKey is both the Gateway's finalizer and the annotation that records its load balancer.
	LoadBalancerKey   = OurGroup + "/load-balancer"
	ReleaseAnnotation = OurGroup + "/release"
	OwnerTag          = "troupe-gateway-uid"
	OurPrefix         = "troupe_"
	// GroupA and GroupB are network security groups.
	GroupA = "ocid1.networksecuritygroup.oc1..a"
	GroupB = "ocid1.networksecuritygroup.oc1..b"
)

func (g *Gateway) LoadBalancerID() string {
	g.Helper()
	var record struct{ ID string }
	g.Must(json.Unmarshal([]byte(g.Object().Annotations[LoadBalancerKey]), &record))
	g.Must(Expect(record.ID != "", "Gateway %s records no load balancer", g.Name))
	return record.ID
}

// Path is that of the load balancer in OCI's API, or of something below it.
func (g *Gateway) Path(below string) string {
	id := g.LoadBalancerID()
	if isNetwork(id) {
		return "/networkLoadBalancers/" + id + below
	}
	return "/loadBalancers/" + id + below
}

func isNetwork(id string) bool { return strings.HasPrefix(id, "ocid1.networkloadbalancer.") }

func (g *Gateway) LoadBalancer() loadbalancer.LoadBalancer {
	g.Helper()
	return g.Scenario.LoadBalancer(g.LoadBalancerID())
}

func (s *Scenario) LoadBalancersTagged(gatewayUID string) []loadbalancer.LoadBalancer {
	s.Helper()
	return s.LoadBalancers(func(lb loadbalancer.LoadBalancer) bool { return lb.FreeformTags[OwnerTag] == gatewayUID })
}

// ChildNames lists everything that a load balancer holds.
func ChildNames(lb loadbalancer.LoadBalancer) []string {
	return slices.Concat(Names(lb.Listeners), Names(lb.RoutingPolicies), Names(lb.BackendSets),
		Names(lb.Certificates), Names(lb.Hostnames), Names(lb.RuleSets), Names(lb.SslCipherSuites))
}

func Names[T any](children map[string]T) []string { return slices.Sorted(maps.Keys(children)) }

func Ports(lb loadbalancer.LoadBalancer) (ports []int) {
	for _, listener := range lb.Listeners {
		ports = append(ports, *listener.Port)
	}
	slices.Sort(ports)
	return ports
}

func Bandwidth(lb loadbalancer.LoadBalancer) string {
	return fmt.Sprint(*lb.ShapeDetails.MinimumBandwidthInMbps, "-", *lb.ShapeDetails.MaximumBandwidthInMbps)
}

func (g *Gateway) AwaitBandwidth(want string) {
	g.Helper()
	g.Eventually(func() error { return Equal("bandwidth", Bandwidth(g.LoadBalancer()), want) })
}

// SetsOf names the backend sets of a Service. A set's name holds only the start of a long Service name.
func (g *Gateway) SetsOf(service string) []string {
	g.Helper()
	return Filter(Names(g.LoadBalancer().BackendSets), func(name string) bool { return strings.Contains(name, service) })
}

func (g *Gateway) SetOf(service string) string {
	g.Helper()
	sets := g.SetsOf(service)
	g.Must(Expect(len(sets) == 1, "the backend sets of %s are %v, want one", service, sets))
	return sets[0]
}

// AwaitBackends waits until the Service's set holds exactly its ready endpoints.
func (g *Gateway) AwaitBackends(service string) {
	g.Helper()
	g.Eventually(func() error {
		return Equal("backends of "+service, g.BackendsOf(service), g.Scenario.Endpoints(service))
	})
}

// BackendsOf gives each as "address:port", in order.
func (g *Gateway) BackendsOf(service string) (backends []string) {
	g.Helper()
	for _, backend := range g.LoadBalancer().BackendSets[g.SetOf(service)].Backends {
		backends = append(backends, *backend.Name)
	}
	slices.Sort(backends)
	return backends
}

func (g *Gateway) Certificates() []string { return Names(g.LoadBalancer().Certificates) }

func (g *Gateway) AwaitCertificates(count int) {
	g.Helper()
	g.Eventually(func() error {
		held := g.Certificates()
		return Expect(len(held) == count, "the certificates are %v, want %d", held, count)
	})
}

func (g *Gateway) AwaitNoSetOf(service string) {
	g.Helper()
	g.Eventually(func() error { return Equal("backend sets of "+service, g.SetsOf(service), nil) })
}

func ByReplica(call oci.Write) bool { return strings.HasPrefix(call.Caller, "troupe-") }

// Writes lists what the replicas have sent to the load balancer, refused requests included.
func (g *Gateway) Writes() []oci.Write { return g.callsIn(g.Sandbox.OCIWrites) }

func (g *Gateway) Reads() []oci.Write { return g.callsIn(g.Sandbox.OCIReads) }

func (g *Gateway) callsIn(record func() ([]oci.Write, error)) []oci.Write {
	g.Helper()
	path := g.Path("")
	return Filter(Fetch(g.Fixture, record), func(call oci.Write) bool { return ByReplica(call) && strings.Contains(call.Path, path) })
}

// Creations lists the requests to create a load balancer for the Gateway.
func (g *Gateway) Creations() []oci.Write {
	g.Helper()
	return Filter(Fetch(g.Fixture, g.Sandbox.OCIWrites), func(write oci.Write) bool {
		return strings.HasSuffix(write.Path, "Balancers") && strings.Contains(string(write.Body), g.UID)
	})
}

// WritesDuring lists the writes that action causes, from one idle state to the next.
func (g *Gateway) WritesDuring(action func()) []oci.Write {
	g.Helper()
	g.AwaitIdle()
	before := len(g.Writes())
	action()
	g.AwaitIdle()
	return g.Writes()[before:]
}

// LooksSince lists the reads of the load balancer itself. It leaves out those of its health, which also come between two writes.
func (g *Gateway) LooksSince(since time.Time) []oci.Write {
	g.Helper()
	id := g.LoadBalancerID()
	return Filter(g.Reads(), func(read oci.Write) bool { return read.Time.After(since) && strings.HasSuffix(read.Path, id) })
}

// AwaitIdle waits until the leader has looked at the load balancer, found nothing to do, and looked again.
func (g *Gateway) AwaitIdle() {
	g.Helper()
	g.AwaitIdleUnder(g.Scenario.LeaderName)
}

func (g *Gateway) AwaitIdleUnder(leaderName func() string) {
	g.Helper()
	since, enough := time.Now(), 2
	if isNetwork(g.LoadBalancerID()) {
		enough++ // A write is preceded by one more look, for the ETag.
	}
	g.Eventually(func() error {
		if writes := g.Writes(); len(writes) > 0 && writes[len(writes)-1].Time.After(since) {
			since = writes[len(writes)-1].Time
		}
		leader := leaderName()
		looks := Filter(g.LooksSince(since), func(read oci.Write) bool { return read.Caller == leader })
		return Expect(len(looks) >= enough, "the leader %q has read the load balancer %d times since the last write", leader, len(looks))
	})
}

// Summary gives each write as its method and the collection that it changes, such as "PUT backendSets".
func Summary(writes []oci.Write) (lines []string) {
	for _, write := range writes {
		_, below, _ := strings.Cut(write.Path, "Balancers/")
		collection := append(strings.Split(below, "/"), "loadBalancer")[1]
		lines = append(lines, write.Method+" "+collection)
	}
	return lines
}

func (s *Scenario) BreakOCI(fault oci.Fault) {
	s.Helper()
	s.Must(s.Sandbox.BreakOCI(fault))
}

// MarkedGateway applies "web" in a compartment of its own, and aims the fault at creations there.
func (s *Scenario) MarkedGateway(fault oci.Fault) *Gateway {
	s.Helper()
	compartment := s.OwnCompartment()
	fault.Method, fault.Path, fault.Body = http.MethodPost, "/loadBalancers$", compartment
	s.BreakOCI(fault)
	s.ApplyConfig("marked", "compartmentId: "+compartment)
	return s.ApplyGateway("web", WithConfig("marked"))
}

func (g *Gateway) AwaitCreationBegun() {
	g.Helper()
	g.Eventually(func() error { return Equal("load balancers", len(g.Scenario.LoadBalancersTagged(g.UID)), 1) })
}

func (g *Gateway) ExpectNoWriteWasRefused() {
	g.Helper()
	refused := Filter(g.Writes(), func(write oci.Write) bool { return write.Status >= http.StatusBadRequest })
	g.Must(Equal("writes that OCI refused", Summary(refused), nil))
}
