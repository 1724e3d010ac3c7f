package edge

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

// usualGrants are those that everyone needs. NETWORK holds everything that the controller does not make.
var usualGrants = []string{"manage load-balancers in LOAD_BALANCERS", "use virtual-network-family in NETWORK"}

func TestDocumentedPoliciesAreEnough(t *testing.T) {
	for name, test := range map[string]struct {
		grants []string
		open   func(site) *Gateway
	}{
		"defaults": {nil, func(s site) *Gateway { return s.serveWith() }},
		"address": {
			[]string{"read public-ips in NETWORK", "manage floating-ips in NETWORK"},
			func(s site) *Gateway { return s.ProgrammedGateway(s.inOwnCompartment(), s.reservedAddress()) },
		},
		"network": {
			[]string{"manage network-load-balancers in LOAD_BALANCERS"},
			func(s site) *Gateway { return s.serveTCPWith() },
		},
		"network address": {
			[]string{"manage network-load-balancers in LOAD_BALANCERS", "manage public-ips in NETWORK"},
			func(s site) *Gateway { return s.serveTCPWith(s.reservedAddress()) },
		},
		"rules": {
			[]string{"manage network-security-groups in LOAD_BALANCERS", "manage network-security-groups in NETWORK", "manage vcns in NETWORK"},
			func(s site) *Gateway {
				return s.awaitPart(networkRules, "subnetIds: ["+s.subnet+"]", "backendNetworkSecurityGroupIds: ["+s.backends+"]")
			},
		},
		"firewall": {
			[]string{"manage waf-family in LOAD_BALANCERS", "manage waf-family in NETWORK"},
			func(s site) *Gateway { return s.awaitPart(firewall, "wafPolicyId: "+s.wafPolicy("/admin")) },
		},
		"logs": {
			[]string{"manage log-groups in NETWORK"},
			func(s site) *Gateway { return s.awaitPart(logs, "logGroupId: "+s.logGroup()) },
		},
		"certificate": {
			[]string{"read leaf-certificate-bundles in NETWORK", "manage certificate-associations in NETWORK"},
			site.serveFromTheCertificatesService,
		},
		"bundles": {
			[]string{"manage cabundles in LOAD_BALANCERS", "manage cabundle-associations in LOAD_BALANCERS", "manage cabundles in NETWORK", "manage cabundle-associations in NETWORK"},
			site.trustABundle,
		},
		"tags": {
			[]string{"use tag-namespaces in tenancy"},
			func(s site) *Gateway { return s.serveWith(`definedTags: {finance: {centre: "42"}}`) },
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(Exclusive(t))
			caller, began := s.Replicas()[0].Name, time.Now()
			s.Allow(caller, s.statementsOf(slices.Concat(usualGrants, test.grants))...)
			s.Cleanup(func() {
				s.Must(s.Sandbox.ClearAccess(caller))
				s.Must(Equal("calls that were denied", s.denials(caller, began), nil))
			})
			Remove(s.Fixture, kube.Gateways, test.open(s).Name)
		})
	}
}

func (s site) denials(caller string, since time.Time) (denials []string) {
	s.Helper()
	for _, call := range s.OCICalls(caller) {
		if call.Denied != "" && call.Time.After(since) {
			denials = append(denials, call.Method+" "+call.Path+" needs "+call.Denied)
		}
	}
	return denials
}

// statementsOf takes only grants that the manual names.
func (s site) statementsOf(grants []string) []string {
	s.Helper()
	manual, err := os.ReadFile(Checkout(s.T).Path("docs/oci.md"))
	s.Must(err)
	for _, grant := range grants {
		verbAndType, _, _ := strings.Cut(grant, " in ")
		s.Must(Expect(strings.Contains(string(manual), verbAndType), "docs/oci.md does not ask for %q", verbAndType))
	}
	places := strings.NewReplacer("LOAD_BALANCERS", "compartment id "+s.OwnCompartment(), "NETWORK", "compartment id "+control.CompartmentID)
	return Mapped(grants, func(grant string) string { return "Allow group troupe to " + places.Replace(grant) })
}

// inOwnCompartment returns the field of a Gateway whose config has these fields too.
func (s site) inOwnCompartment(fields ...string) string {
	s.Helper()
	s.ApplyConfig("defaults", append([]string{Location, "compartmentId: " + s.OwnCompartment()}, fields...)...)
	return s.OwnClass()
}

func (s site) reservedAddress() string {
	return "addresses: [{value: " + Fetch(s.Fixture, s.Sandbox.ReservedIPs)[0].Address + "}]"
}

func (s site) serveWith(fields ...string) *Gateway {
	s.Helper()
	s.inOwnCompartment(fields...)
	g := s.ServingGateway("shop")
	g.AwaitAnswer(Traced{Request: GET("/shop")}, ViaProxy("shop"))
	return g
}

func (s site) awaitPart(part string, fields ...string) *Gateway {
	s.Helper()
	g := s.serveWith(fields...)
	g.Await(part + "=True")
	return g
}

func (s site) serveTCPWith(fields ...string) *Gateway {
	s.Helper()
	s.ApplyConfig("own", "compartmentId: "+s.OwnCompartment())
	s.DeployStreams("db")
	g := s.ProgrammedGateway(append(fields, NetworkClass, WithConfig("own"), Listeners(StreamListener("TCP", 7)))...)
	s.ApplyStreamRoute("TCPRoute", "db")
	g.AwaitAnswer(OverTCP(7), "db")
	return g
}

func (s site) serveFromTheCertificatesService() *Gateway {
	s.Helper()
	root := s.NewAuthority("root")
	leaf := root.Issue(ShopHost)
	id, err := s.Sandbox.AddCertificate(leaf.ChainPEM(), leaf.KeyPEM())
	s.Must(err)
	g := s.ProgrammedGateway(s.inOwnCompartment(), Listeners(HTTPSListener("https", "", Options(OCIOption+"certificate-ocid: "+id))))
	g.AwaitPresents(root.GET(ShopHost, "/"), leaf)
	g.AwaitIdle()
	return g
}

func (s site) trustABundle() *Gateway {
	s.Helper()
	authority := s.NewAuthority("bundle")
	bundle, err := s.Sandbox.AddCABundle(authority.PEM())
	s.Must(err)
	s.ApplyAuthority("ca", s.NewAuthority("refs"))
	s.DeploySecure(HTTPServer, authority, "shop")
	s.ApplyTLSPolicy("shop", "shop", Options(NoHostnameCheck, OCIOption+"trusted-ca-bundle-ocids: "+bundle))
	s.ApplyRoute("shop", Rules(SecureRule(Prefix("/"), "shop")))
	g := s.ProgrammedGateway(s.inOwnCompartment("placement: Direct"))
	g.AwaitBackendTLS(GET("/"), "TLSv1.3")
	s.Must(Equal("Troupe's bundles", len(s.CABundles()), 1))
	return g
}
