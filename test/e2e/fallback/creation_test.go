package fallback

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

// site is a Gateway with port 80, and a certificate for each of its hosts on port 443.
type site struct {
	gateway
	authority Certificate
	leaves    map[string]Certificate
}

// applySite applies the Gateway "web" with default settings, after its Secrets. It does not wait.
func (s scenario) applySite(hostCount int) site {
	s.Helper()
	made := site{authority: s.NewAuthority("root"), leaves: map[string]Certificate{}}
	listeners := []string{httpListener}
	for _, name := range Numbered("host", hostCount) {
		host := name + ".example.com"
		made.leaves[host] = made.authority.Issue(host)
		s.ApplySecret(name, made.leaves[host])
		listeners = append(listeners, HTTPSListener(name, host, FromSecrets(name)))
	}
	made.Gateway = s.ApplyGateway("web", Listeners(listeners...))
	return made
}

// serves checks a path in the clear, and for each host with its own certificate.
func (g site) serves(path, want string) error {
	all := []error{g.Answers(get(path), want)}
	for host, leaf := range g.leaves {
		secure := g.authority.GET(host, path)
		all = append(all, g.Answers(request{secure}, want), g.Presents(secure, leaf))
	}
	return errors.Join(all...)
}

func acceptedOf(writes []oci.Write) []oci.Write {
	return Filter(writes, func(write oci.Write) bool { return write.Status < http.StatusBadRequest })
}

func TestNewGatewayAnswersAfterItsCreationAloneAndThenMovesRulesToOCI(t *testing.T) {
	s := exclusive(t)
	s.Deploy("shop", "blog")
	s.roll("blog", protectedPods)
	s.awaitProxyPods()
	apps := map[string]string{"blog": "blog"}
	for _, name := range Numbered("page", 23) {
		apps[name] = "shop"
	}
	for name, app := range apps {
		s.ApplyRoute(name, Rules(Rule(Prefix("/"+name), app)))
	}
	for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodDelete} {
		s.BreakOCI(oci.Fault{Method: method, Path: "/loadBalancers/", Status: http.StatusTooManyRequests})
	}

	g := s.applySite(5)
	g.Host()
	for name, app := range apps {
		g.Eventually(func() error { return g.serves("/"+name, byProxy(app)) })
	}
	s.Must(Equal("creations, and other writes", []int{len(g.Creations()), len(acceptedOf(g.Writes()))}, []int{1, 0}))

	loads := []Load{Always(get("/page01"), byProxy("shop")), Always(get("/blog"), eitherWay("blog")...)}
	for host := range g.leaves {
		loads = append(loads, Always(request{g.authority.GET(host, "/blog")}, eitherWay("blog")...))
	}
	g.UnderLoads(loads, func() {
		s.Must(s.Sandbox.ClearFaults())
		g.Eventually(func() error { return g.serves("/blog", byOCI("blog")) })
		g.AwaitIdle()
	})
	for _, write := range Summary(acceptedOf(g.Writes())) {
		isOfAMove := write == "PUT listeners" || strings.HasSuffix(write, " routingPolicies") || strings.HasSuffix(write, " backendSets")
		s.Must(Expect(isOfAMove, "after the creation came %s", write))
	}
}

func TestLoadBalancerIsMadeBareIfOCIRefusesItsChildren(t *testing.T) {
	for name, fault := range map[string]oci.Fault{
		"at once":             {Status: http.StatusBadRequest},
		"in its work request": {FailWorkRequest: true},
	} {
		t.Run(name, func(t *testing.T) {
			s := exclusive(t)
			s.Deploy("shop")
			s.RouteTo("shop")
			fault.Method, fault.Path, fault.Body = http.MethodPost, "/loadBalancers$", `"listeners"`
			s.BreakOCI(fault)
			g := s.applySite(2)
			g.Eventually(func() error { return g.serves("/shop", byProxy("shop")) })
			s.Must(Equal("creations, and load balancers", []int{len(g.Creations()), len(s.LoadBalancersTagged(g.UID))}, []int{2, 1}))
		})
	}
}
