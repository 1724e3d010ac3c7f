package doctor

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/oci/vcn"
	. "troupe/test/sandbox/sandboxtest"
)

// withServedClass has a class that the sandbox's controller serves.
func withServedClass(t *testing.T, config ...string) *laptop {
	l := newLaptop(Exclusive(t))
	l.Class = l.Namespace
	l.ApplyClass()
	l.configure(config...)
	return l
}

// await runs doctor until those checks fail, since health checks take their time.
func (l *laptop) await(failing ...string) (r report) {
	l.Helper()
	l.Eventually(func() error {
		r = l.doctor()
		return Expect(slices.Equal(r.named("fail"), failing), "want only %v to fail:\n%s", failing, r)
	})
	return r
}

func (l *laptop) awaitAllPass() {
	l.Helper()
	l.Eventually(func() error {
		r := l.doctor()
		return Expect(len(slices.Concat(r.named("fail"), r.named("warn"), r.named("skip"))) == 0, "want all to pass:\n%s", r)
	})
}

func TestAHealthyInstallationPassesAndIsOnlyRead(t *testing.T) {
	l := newLaptop(Exclusive(t))
	l.ServingGateway("shop")
	l.awaitAllPass()
	l.Must(Equal("checks", l.doctor().named("pass"), []string{
		"kubernetes", "crds", "rbac", "controller", "proxy", "config", "network-plugin", "credentials", "load-balancers", "compartment", "iam",
		"subnets", "reserved-ips", "limits", "network-rules", "gateways", "routes", "backend-health", "rollouts"}))
	l.Must(Equal("writes to OCI", Filter(l.OCICalls(l.Namespace), func(call oci.Write) bool { return call.Method != http.MethodGet }), nil))

	text, status := l.run()
	l.Must(Equal("exit status", status, 0))
	l.Must(Contains(text, "pass  gateways        1 Gateway Programmed\n", "0 failed, 0 warned, 0 skipped.\n"))

	l.doctor("--oci-config-file", "absent").has("skip backend-health")
	l.ApplyRoute("lost", Rules(Rule(Prefix("/lost"), "absent"))).Await("ResolvedRefs=False")
	l.doctor().failsOnly().has("warn routes", "HTTPRoute "+l.Namespace+"/lost", "absent")
}

func TestKubernetesIsOnlyRead(t *testing.T) {
	s, c := WithOwnController(t)
	(&laptop{Scenario: s, env: c.Env}).doctor()
	writes := c.APIServer.Writes()
	s.Must(Expect(len(writes) > 0, "no review was recorded"))
	for _, write := range writes {
		s.Must(Expect(strings.HasSuffix(write.Path, "reviews"), "doctor sent %s %s", write.Method, write.Path))
	}
}

func TestAGatewayThatOCIRefuses(t *testing.T) {
	l := withServedClass(t)
	l.configure("compartmentId: " + l.OwnCompartment())
	l.SetOwnLimit(oci.LoadBalancerCount, 0)
	l.ApplyGateway("web")
	l.await("limits", "gateways").has("fail gateways", "QuotaExceeded", "describe gateway web")
	l.SetOwnLimit(oci.LoadBalancerCount, 1)
	l.await().has("warn limits")
}

func TestWhatANewLoadBalancerHasTakenIsNotMissed(t *testing.T) {
	l := withServedClass(t)
	l.configure("compartmentId: "+l.OwnCompartment(), "reservedIpIds: ["+Fetch(l.Fixture, l.Sandbox.ReservedIPs)[2].ID+"]")
	l.SetOwnLimit(oci.LoadBalancerCount, 1)
	l.Must(l.Sandbox.SetWriteTime(8 * time.Second))
	g := l.ApplyGateway("web")
	l.Eventually(func() error { return Equal("load balancers", len(l.LoadBalancersTagged(g.UID)), 1) })
	l.Must(l.Sandbox.SetWriteTime(50 * time.Millisecond))
	l.doctor().failsOnly()
}

func TestBackendsThatFailTheProxysCheck(t *testing.T) {
	l := newLaptop(Exclusive(t))
	l.ServingGateway("shop")
	Patch(l.Fixture, kube.Services, "shop", "spec: {ports: [{port: 80, targetPort: 9}]}")
	l.Route("shop").Await("Programmed=False/BackendsUnhealthy")
	l.doctor().has("fail backend-health", "HTTPRoute "+l.Namespace+"/shop", "targetPort")
}

func TestARuleThatKeepsALiveGatewayFromItsPods(t *testing.T) {
	l := withServedClass(t)
	l.inSubnet(oci.Subnet{}, "fallback: false")
	l.ServingGateway("shop")
	l.await().has("warn rollouts", "HTTPRoute "+l.Namespace+"/shop", "will fail requests", "preStop")

	l.OwnSubnet(oci.Subnet{BackendPorts: []vcn.Ports{{Min: 22, Max: 22}}})
	l.Route("shop").Await("Programmed=False/BackendsUnhealthy")
	r := l.doctor()
	r.has("fail network-rules", "no ingress rule lets Gateway "+l.Namespace+"/web")
	r.has("fail backend-health", "OCI's health check fails for 1 of 1 backend", l.Endpoints("shop")[0])
}
