package passthrough

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/apiproxy"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci/health"
	. "troupe/test/sandbox/sandboxtest"
)

const staysAtOCI = "is not passed through"

func TestSwitchingThereAndBackFailsNoRequest(t *testing.T) {
	for _, placement := range []string{"Auto", "Direct"} {
		t.Run(placement, func(t *testing.T) { switchThereAndBack(Shared(t), "placement: "+placement) })
	}
}

func switchThereAndBack(s *Scenario, placement string) {
	g := openSite(s, "web", "shop", placement)
	g.AwaitProxyOn()
	g.AwaitIdle()
	awaitCopies(s, g.leaf, 0)
	g.whileShopServes(func() {
		s.ApplyConfig("web", placement, AtProxy)
		g.AwaitPassedThrough(80, 443)
		g.awaitProxied(s.Route("shop"))
		s.Eventually(func() error { return g.ociLacks(g.leaf) })
		g.AwaitIdle()

		s.ApplyConfig("web", placement, AtLoadBalancer)
		s.Eventually(func() error { return errors.Join(g.EndsAtOCI(80), g.EndsAtOCI(443)) })
		g.AwaitNoSetOf(OurPrefix + "proxy_")
		awaitCopies(s, g.leaf, 0)
		g.AwaitIdle()
	})
	g.ExpectNoWriteWasRefused()
}

// A backend that has failed three checks stays out of rotation until its third pass, but OCI reports
// it OK from its first. So no check may be aimed at a port that the proxy has yet to open.
func TestSwitchFailsNoRequestThoughTheProxyIsSlowToOpenThePort(t *testing.T) {
	s := Exclusive(t)
	s.Must(s.Sandbox.SetHealthTiming(health.Timing{MaxInterval: time.Second}))
	t.Cleanup(func() { s.Must(s.Sandbox.SetHealthTiming(health.Timing{})) })
	g := openSite(s, "web", "shop")
	g.AwaitProxyOn()
	g.AwaitIdle()
	pods, err := kube.Pods.In(s.Kube, control.Namespace).List(s.Ctx, control.FallbackPods)
	s.Must(err)
	for _, pod := range pods {
		s.Must(s.Sandbox.BreakKubernetes(apiproxy.Fault{Replica: pod.Name, Path: "/configmaps/", Delay: "5s", Count: 1}))
	}
	g.whileShopServes(func() {
		s.ApplyConfig("web", AtProxy)
		g.AwaitPassedThrough(80, 443)
		g.AwaitIdle()
	})
}

func TestRolloutOfTheProxyFailsNoRequest(t *testing.T) {
	s := Exclusive(t)
	g := openShop(s)
	g.whileShopServes(func() {
		rollTheProxy(s)
		g.AwaitIdle()
	})
	s.Must(Equal("backends", len(g.proxyAddresses(443)), 2))
}

func TestPortThatNeedsOCIsTLSStaysThere(t *testing.T) {
	for _, need := range []string{"certificate-ocid", "tls-protocols", "cipher-suite-name"} {
		t.Run(need, func(t *testing.T) { expectHTTPSToStay(Shared(t), need) })
	}
}

func expectHTTPSToStay(s *Scenario, need string) {
	root := s.NewAuthority("root")
	leaf := root.Issue(ShopHost)
	s.ApplySecret("shop", leaf)
	s.Deploy("shop")
	s.ApplyConfig("web", AtProxy)
	g := s.ProgrammedGateway(append(gatewayThatNeeds(s, need, leaf), WithConfig("web"))...)
	s.RouteTo("shop").Await("Programmed=True")

	g.Listener("https").Await("Programmed=True", staysAtOCI)
	g.AwaitPassedThrough(80)
	s.Must(g.EndsAtOCI(443))
	g.ExpectAnswer(GET("/shop"), "shop")
	g.ExpectAnswer(root.GET(ShopHost, "/shop"), "shop")
	awaitCopies(s, leaf, 0)
}

// gatewayThatNeeds gives the fields of a Gateway on ports 80 and 443.
func gatewayThatNeeds(s *Scenario, need string, leaf Certificate) []string {
	listeners := func(tlsFields ...string) string {
		return Listeners(HTTPListener("http", 80), HTTPSListener("https", "", tlsFields...))
	}
	option := func(value string) string { return Options(OCIOption + need + ": " + value) }
	switch need {
	case "certificate-ocid":
		id, err := s.Sandbox.AddCertificate(leaf.ChainPEM(), leaf.KeyPEM())
		s.Must(err)
		return []string{listeners(option(id))}
	case "tls-protocols":
		return []string{listeners(FromSecrets("shop"), option("TLSv1.3"))}
	}
	return []string{listeners(FromSecrets("shop"), option("oci-tls-12-13-ssl-cipher-suite-v3"))}
}

func TestClientsAreCheckedWhileAPortIsPassedThrough(t *testing.T) {
	s := Shared(t)
	root := s.NewAuthority("root")
	s.ApplySecret("shop", root.Issue(ShopHost))
	s.ApplyAuthority("ca", root)
	s.Deploy("shop")
	s.ApplyConfig("web")
	g := s.ProgrammedGateway(WithConfig("web"), Listeners(HTTPSListener("https", "", FromSecrets("shop"))),
		"tls: {frontend: {default: {validation: {"+AuthorityRefs("ConfigMap", "ca")+"}}}}")
	s.RouteTo("shop").Await("Programmed=True")
	g.AwaitIdle()

	stranger := root.GET(ShopHost, "/shop")
	answers := g.CountAnswers([]Question{stranger.Presenting(root.Issue("client")), stranger}, func() {
		s.ApplyConfig("web", AtProxy)
		g.AwaitPassedThrough(443)
		g.AwaitIdle()
	})
	s.Must(Equal("answers to the client", Names(answers[0]), []string{"shop"}))
	s.Must(Equal("requests of a stranger that were served", answers[1]["shop"], 0))
}

// A TCP listener takes no rule set, so passing the port through would let everyone in.
func TestPortWithARuleSetByHandStaysAtOCI(t *testing.T) {
	s := Shared(t)
	g := openSite(s, "web", "shop", "placement: Direct")
	g.AwaitProxyOn()
	g.AwaitIdle()
	s.AtConsole(http.MethodPost, g.Path("/ruleSets"),
		"{name: office, items: [{action: ALLOW, conditions: [{attributeName: SOURCE_IP_ADDRESS, attributeValue: 192.0.2.0/24}]}]}")
	held := g.LoadBalancer().Listeners["troupe_http_80"]
	s.AtConsole(http.MethodPut, g.Path("/listeners/"+*held.Name), fmt.Sprintf(
		"{port: 80, protocol: HTTP, defaultBackendSetName: %s, routingPolicyName: %s, ruleSetNames: [%s]}",
		*held.DefaultBackendSetName, *held.RoutingPolicyName, strings.Join(append(held.RuleSetNames, "office"), ", ")))
	g.AwaitIdle()

	g.UnderLoad(GET("/shop"), []string{"403"}, func() {
		s.ApplyConfig("web", "placement: Direct", AtProxy)
		g.AwaitPassedThrough(443)
		g.Listener("http").Await("Programmed=True", staysAtOCI)
		g.AwaitIdle()
	})
	s.Must(g.EndsAtOCI(80))
}
