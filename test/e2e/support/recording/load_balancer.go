package recording

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	. "troupe/test/sandbox/sandboxtest"
)

// LoadBalancer is what both kinds of load balancer share. Its children are by name.
type LoadBalancer struct {
	ID, DisplayName, CompartmentID, LifecycleState                             string
	Listeners, BackendSets, RoutingPolicies, Certificates, RuleSets, Hostnames map[string]Fields
	FreeformTags                                                               map[string]string
	IPAddresses                                                                []struct {
		IPAddress string
		IsPublic  bool
	}
}

// Children lists the names of all of them.
func (l LoadBalancer) Children() []string {
	return slices.Concat(Names(l.Listeners), Names(l.RoutingPolicies), Names(l.BackendSets), Names(l.Certificates),
		Names(l.RuleSets), Names(l.Hostnames))
}

// Names lists children of one kind, in order.
func Names(children map[string]Fields) []string { return slices.Sorted(maps.Keys(children)) }

func (l LoadBalancer) publicAddress() string {
	for _, each := range l.IPAddresses {
		if each.IsPublic {
			return each.IPAddress
		}
	}
	return ""
}

const (
	applicationCollection = "/oci/api/20170115/loadBalancers"
	networkCollection     = "/oci/api/20200501/networkLoadBalancers"
)

func isNetwork(id string) bool { return strings.HasPrefix(id, "ocid1.networkloadbalancer.") }

// Use makes a load balancer the site's.
func (s *Site) Use(id string) {
	s.ID, s.API = id, applicationCollection+"/"+id
	if isNetwork(id) {
		s.API = networkCollection + "/" + id
	}
	s.Eventually(func() error { return Equal("state", s.LoadBalancer().LifecycleState, "ACTIVE") })
	s.Address = s.LoadBalancer().publicAddress()
}

// LoadBalancer reads the site's.
func (s *Site) LoadBalancer() LoadBalancer {
	s.Helper()
	_, answer, err := s.Sandbox.Call(http.MethodGet, s.API, nil)
	s.Must(err)
	return Decode[LoadBalancer](s, answer)
}

var caBundleID = regexp.MustCompile(`ocid1\.cabundle[-\w.]+`)

func (s *Site) restoreLoadBalancer(recording string) {
	var whole Fields
	s.Must(yaml.Unmarshal([]byte(recording), &whole))
	own := Fetch(s.Fixture, testIdentity)
	for _, recorded := range caBundleID.FindAllString(recording, -1) {
		id, err := s.Sandbox.AddCABundle(own.certificatePEM)
		s.Must(err)
		s.Substitute(recorded, id)
	}
	for _, certificate := range Decode[LoadBalancer](s, []byte(s.Encode(whole))).Certificates {
		if chain, isKeyPair := certificate["publicCertificate"].(string); isKeyPair {
			s.Substitute(Digest(chain), Digest(own.certificatePEM))
		}
	}
	whole = Decode[Fields](s, []byte(s.Updated(whole)))
	s.Recorded = Decode[LoadBalancer](s, []byte(s.Encode(whole)))
	for _, set := range s.Recorded.BackendSets {
		delete(set, "name")
		backends, _ := set["backends"].([]any)
		for _, backend := range backends {
			delete(backend.(Fields), "name")
		}
	}
	if isNetwork(s.Recorded.ID) {
		s.restoreNetworkLoadBalancer(whole)
	} else {
		s.restoreApplicationLoadBalancer(whole)
	}
	s.Substitute(s.Recorded.ID, s.ID)
	s.substituteAddress(s.Recorded.publicAddress(), s.Address)
}

// A load balancer cannot be created with routing policies, nor with the listeners that name them; and a rule set
// may hold its OCID.
func (s *Site) restoreApplicationLoadBalancer(whole Fields) {
	own := Fetch(s.Fixture, testIdentity)
	for _, certificate := range s.Recorded.Certificates {
		if certificate["caCertificate"] == nil {
			certificate["publicCertificate"], certificate["privateKey"] = own.certificatePEM, own.keyPEM
		}
	}
	children := Fields{"backendSets": s.Recorded.BackendSets, "certificates": s.Recorded.Certificates, "hostnames": s.Recorded.Hostnames}
	s.Use(s.AtConsole(http.MethodPost, "/loadBalancers", s.Encode(creation(whole, children, "subnetIds", "shapeName", "shapeDetails"))))
	add := func(collection string, children map[string]Fields) {
		for _, child := range children {
			s.AtConsole(http.MethodPost, "/loadBalancers/"+s.ID+"/"+collection, strings.ReplaceAll(s.Encode(child), s.Recorded.ID, s.ID))
		}
	}
	add("ruleSets", s.Recorded.RuleSets)
	add("routingPolicies", s.Recorded.RoutingPolicies)
	add("listeners", s.Recorded.Listeners)
}

func (s *Site) restoreNetworkLoadBalancer(whole Fields) {
	children := Fields{"backendSets": s.Recorded.BackendSets, "listeners": s.Recorded.Listeners}
	_, answer, err := s.Sandbox.Call(http.MethodPost, networkCollection, creation(whole, children, "subnetId", "isPrivate"))
	s.Must(err)
	s.Use(Decode[LoadBalancer](s, answer).ID)
}

// creation adds the recorded load balancer's own settings to its children.
func creation(whole, children Fields, settings ...string) Fields {
	for _, name := range append(settings, "displayName", "compartmentId", "freeformTags") {
		children[name] = whole[name]
	}
	return children
}
