package opposites

import (
	"net/http"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

func (s site) sendsTheBundleWithACertificate() {
	expectARefusal(s.Gateway, http.StatusBadRequest)
	balancer := s.LoadBalancer()
	for _, listener := range balancer.Listeners {
		proxySet := balancer.BackendSets[*listener.DefaultBackendSetName]
		bundle := balancer.Certificates[*proxySet.SslConfiguration.CertificateName]
		s.Must(Expect(bundle.CaCertificate != nil && bundle.PublicCertificate != nil, "the proxy's bundle is %v", bundle))
	}
}

// openSecondGateway has one HTTPS listener, and a route of its own name that the proxy serves.
func (s site) openSecondGateway(name string, port int, tlsFields ...string) (*Gateway, Conditions) {
	s.Helper()
	route := s.ApplyRoute(name, "parentRefs: [{name: "+name+"}]", Rules(Rule(Prefix("/shop"), "shop", "timeouts: {request: 30s}")))
	s.ApplyGateway(name, WithConfig("own"), Listeners(HTTPSListenerOn(port, "https", "", tlsFields...)))
	return s.AwaitGateway(name), route
}

func (s site) reportsAListenerThatRunsNoRules() {
	// A request with no mark names only its port, so the report would reach the other tests' listeners on the same one.
	modern, route := s.openSecondGateway("modern", 9443, FromSecrets("shop"), Options(OurOption+"protocol: HTTP2"))
	const why = "does not run the rule set of its HTTP2 listener on port 9443"
	s.Eventually(func() error {
		s.Must(Expect(modern.Send(s.root.GET(ShopHost, "/shop").OnPort(9443)).Status != http.StatusOK, "the proxy has served a request with no mark"))
		return route.Has("Programmed=False", why)
	})
	s.ApplyRoute("other", Rules(Rule(Prefix("/other"), "shop"))).Await("Programmed=True")
	modern.AwaitIdle()
	s.Must(route.Has("Programmed=False", why))
	expectWritesToCease(modern)
}

// The listener is there from the start on one load balancer, and joins others that serve on the other.
func (s site) movesTheBundleToTheCertificatesService() {
	leaf := s.root.Issue(ShopHost)
	id, err := s.Sandbox.AddCertificate(leaf.ChainPEM(), leaf.KeyPEM())
	s.Must(err)
	fromService := Options(OCIOption + "certificate-ocid: " + id)
	managed, route := s.openSecondGateway("managed", 443, fromService)
	route.Await("Programmed=True")
	managed.AwaitAnswer(Traced{Request: s.root.GET(ShopHost, "/shop")}, ViaProxy("shop"))
	s.Must(Equal("bundles in the Certificates service", len(s.CABundles()), 1))

	s.UnderLoad(get("/shop"), []string{"shop"}, func() {
		s.addListener(HTTPSListenerOn(8443, "managed", "", fromService))
		s.Listener("managed").Await("Programmed=True")
		s.AwaitAnswer(Traced{Request: s.root.GET(ShopHost, "/shop").OnPort(8443)}, ViaProxy("shop"))
		s.AwaitIdle()
	})
	s.Must(Equal("bundles in the Certificates service", len(s.CABundles()), 2))
	expectWritesToCease(managed)
}

// A part that was rewritten because it read back otherwise would get the same write twice.
func (s site) rewritesNothing() {
	s.ApplyRoute("extra", Rules(Rule(AllOf(Exact("/extra"), Header("X-Team", "shop")), "rest")))
	s.AwaitAnswer(Traced{Request: get("/extra", "X-Team", "shop")}, ViaOCI("rest"))
	s.AwaitIdle()
	last := map[string]oci.Write{}
	for _, write := range s.Writes() {
		s.Must(Expect(write.Method != http.MethodPut || string(write.Body) != string(last[write.Path].Body), "%s got %s twice", write.Path, write.Body))
		last[write.Path] = write
	}
	s.ExpectNoWriteWasRefused()
}

func (s site) givesHostnamesShortNames() {
	s.Must(Equal("lengths of the hostnames' names", Mapped(Names(s.LoadBalancer().Hostnames), func(name string) int { return len(name) }), []int{16}))
	s.ExpectNoWriteWasRefused()
}
