package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

// The functions here look at OCI's side of a Gateway.

const (
	// loadBalancerKey is both the Gateway's finalizer and the annotation that records its load balancer.
	loadBalancerKey = ourGroup + "/load-balancer"
	ownerTag        = "troupe-gateway-uid"
	ourPrefix       = "troupe_"
)

func (g *gateway) loadBalancerID() string {
	g.s.Helper()
	var record struct{ ID string }
	g.s.Must(json.Unmarshal([]byte(g.object().Annotations[loadBalancerKey]), &record))
	g.s.Must(Expect(record.ID != "", "Gateway %s records no load balancer", g.name))
	return record.ID
}

// path is that of the load balancer in OCI's API, or of something below it.
func (g *gateway) path(below string) string {
	id := g.loadBalancerID()
	if isNetwork(id) {
		return "/networkLoadBalancers/" + id + below
	}
	return "/loadBalancers/" + id + below
}

func isNetwork(id string) bool { return strings.HasPrefix(id, "ocid1.networkloadbalancer.") }

func (g *gateway) loadBalancer() loadbalancer.LoadBalancer {
	g.s.Helper()
	return g.s.LoadBalancer(g.loadBalancerID())
}

func (s *scenario) loadBalancersTagged(gatewayUID string) []loadbalancer.LoadBalancer {
	s.Helper()
	return s.LoadBalancers(func(lb loadbalancer.LoadBalancer) bool { return lb.FreeformTags[ownerTag] == gatewayUID })
}

// childNames lists everything that a load balancer holds.
func childNames(lb loadbalancer.LoadBalancer) []string {
	return slices.Concat(names(lb.Listeners), names(lb.RoutingPolicies), names(lb.BackendSets),
		names(lb.Certificates), names(lb.Hostnames), names(lb.RuleSets), names(lb.SslCipherSuites))
}

func names[T any](children map[string]T) []string { return slices.Sorted(maps.Keys(children)) }

func ports(lb loadbalancer.LoadBalancer) (ports []int) {
	for _, listener := range lb.Listeners {
		ports = append(ports, *listener.Port)
	}
	slices.Sort(ports)
	return ports
}

func bandwidth(lb loadbalancer.LoadBalancer) string {
	return fmt.Sprint(*lb.ShapeDetails.MinimumBandwidthInMbps, "-", *lb.ShapeDetails.MaximumBandwidthInMbps)
}

func (g *gateway) awaitBandwidth(want string) {
	g.s.Helper()
	g.s.Eventually(func() error { return Equal("bandwidth", bandwidth(g.loadBalancer()), want) })
}

// setsOf names the backend sets of a Service. A set's name holds only the start of a long Service name.
func (g *gateway) setsOf(service string) []string {
	g.s.Helper()
	return filter(names(g.loadBalancer().BackendSets), func(name string) bool { return strings.Contains(name, service) })
}

func (g *gateway) setOf(service string) string {
	g.s.Helper()
	sets := g.setsOf(service)
	g.s.Must(Expect(len(sets) == 1, "the backend sets of %s are %v, want one", service, sets))
	return sets[0]
}

// awaitBackends waits until the Service's set holds exactly its ready endpoints.
func (g *gateway) awaitBackends(service string) {
	g.s.Helper()
	g.s.Eventually(func() error {
		return Equal("backends of "+service, g.backendsOf(service), g.s.Endpoints(service))
	})
}

// backendsOf gives each as "address:port", in order.
func (g *gateway) backendsOf(service string) (backends []string) {
	g.s.Helper()
	for _, backend := range g.loadBalancer().BackendSets[g.setOf(service)].Backends {
		backends = append(backends, *backend.Name)
	}
	slices.Sort(backends)
	return backends
}

func (g *gateway) certificates() []string { return names(g.loadBalancer().Certificates) }

func (g *gateway) awaitCertificates(count int) {
	g.s.Helper()
	g.s.Eventually(func() error {
		held := g.certificates()
		return Expect(len(held) == count, "the certificates are %v, want %d", held, count)
	})
}

func (g *gateway) awaitNoSetOf(service string) {
	g.s.Helper()
	g.s.Eventually(func() error { return Equal("backend sets of "+service, g.setsOf(service), nil) })
}

func byReplica(call oci.Write) bool { return strings.HasPrefix(call.Caller, "troupe-") }

// writes lists what the replicas have sent to the load balancer, refused requests included.
func (g *gateway) writes() []oci.Write { return g.callsIn(g.s.Sandbox.OCIWrites) }

func (g *gateway) reads() []oci.Write { return g.callsIn(g.s.Sandbox.OCIReads) }

func (g *gateway) callsIn(record func() ([]oci.Write, error)) []oci.Write {
	g.s.Helper()
	path := g.path("")
	return filter(Fetch(g.s.Fixture, record), func(call oci.Write) bool { return byReplica(call) && strings.Contains(call.Path, path) })
}

// creations lists the requests to create a load balancer for the Gateway.
func (g *gateway) creations() []oci.Write {
	g.s.Helper()
	return filter(Fetch(g.s.Fixture, g.s.Sandbox.OCIWrites), func(write oci.Write) bool {
		return strings.HasSuffix(write.Path, "Balancers") && strings.Contains(string(write.Body), g.uid)
	})
}

// writesDuring lists the writes that action causes, from one idle state to the next.
func (g *gateway) writesDuring(action func()) []oci.Write {
	g.s.Helper()
	g.awaitIdle()
	before := len(g.writes())
	action()
	g.awaitIdle()
	return g.writes()[before:]
}

// awaitIdle waits until the leader has looked at the load balancer, found nothing to do, and looked again.
func (g *gateway) awaitIdle() {
	g.s.Helper()
	g.awaitIdleUnder(g.s.leaderName)
}

func (g *gateway) awaitIdleUnder(leaderName func() string) {
	g.s.Helper()
	since, enough := time.Now(), 2
	if isNetwork(g.loadBalancerID()) {
		enough++ // A write is preceded by one more look, for the ETag.
	}
	g.s.Eventually(func() error {
		if writes := g.writes(); len(writes) > 0 && writes[len(writes)-1].Time.After(since) {
			since = writes[len(writes)-1].Time
		}
		leader := leaderName()
		looks := filter(g.reads(), func(read oci.Write) bool {
			return read.Caller == leader && read.Time.After(since) && !strings.HasSuffix(read.Path, "/workRequests") && !isOfNetworkChild(read)
		})
		return Expect(len(looks) >= enough, "the leader %q has read the load balancer %d times since the last write", leader, len(looks))
	})
}

func isOfNetworkChild(call oci.Write) bool {
	_, below, _ := strings.Cut(call.Path, "/networkLoadBalancers/")
	return strings.Contains(below, "/")
}

// summary gives each write as its method and the collection that it changes, such as "PUT backendSets".
func summary(writes []oci.Write) (lines []string) {
	for _, write := range writes {
		_, below, _ := strings.Cut(write.Path, "Balancers/")
		collection := append(strings.Split(below, "/"), "loadBalancer")[1]
		lines = append(lines, write.Method+" "+collection)
	}
	return lines
}

func (s *scenario) breakOCI(fault oci.Fault) {
	s.Helper()
	s.Must(s.Sandbox.BreakOCI(fault))
}
