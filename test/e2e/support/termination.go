package support

import (
	"errors"
	"fmt"
	"slices"

	"github.com/oracle/oci-go-sdk/v65/loadbalancer"
	corev1 "k8s.io/api/core/v1"

	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

// The functions here tell where a port's HTTP and TLS end.

const (
	// AtProxy and AtLoadBalancer are fields of a GatewayConfig.
	AtProxy        = "termination: Proxy"
	AtLoadBalancer = "termination: LoadBalancer"
	// Unconfirmed is the type of a route's condition.
	Unconfirmed = OurGroup + "/Unconfirmed"
)

// ProxySetFor names the backend set of a port that is passed through.
func ProxySetFor(port int) string { return fmt.Sprint(OurPrefix, "proxy_", port) }

func (g *Gateway) listenersOn(port int) (found []loadbalancer.Listener) {
	g.Helper()
	for _, listener := range g.LoadBalancer().Listeners {
		if *listener.Port == port {
			found = append(found, listener)
		}
	}
	return found
}

// PassesThrough checks that the port has one TCP listener, which sends PROXY headers to the proxy.
func (g *Gateway) PassesThrough(port int) error {
	g.Helper()
	listeners := g.listenersOn(port)
	if len(listeners) != 1 {
		return fmt.Errorf("port %d has %d listeners", port, len(listeners))
	}
	only := listeners[0]
	version := only.ConnectionConfiguration.BackendTcpProxyProtocolVersion
	return errors.Join(
		Equal("name, protocol and backend set", []string{*only.Name, *only.Protocol, *only.DefaultBackendSetName},
			[]string{fmt.Sprint(OurPrefix, "http_", port), "TCP", ProxySetFor(port)}),
		Expect(only.SslConfiguration == nil, "OCI ends TLS on port %d", port),
		Expect(version != nil && *version == 2, "port %d does not send PROXY v2", port),
	)
}

// EndsAtOCI checks that the port has listeners, and that they read HTTP.
func (g *Gateway) EndsAtOCI(port int) error {
	g.Helper()
	listeners := g.listenersOn(port)
	return Expect(len(listeners) > 0 && *listeners[0].Protocol != "TCP", "port %d has the listeners %v", port, listeners)
}

func (g *Gateway) AwaitPassedThrough(ports ...int) {
	g.Helper()
	for _, port := range ports {
		g.Eventually(func() error { return g.PassesThrough(port) })
	}
}

// AwaitUnconfirmed wants the condition beside Programmed=True, and a Warning with the same reason.
func (s *Scenario) AwaitUnconfirmed(route Conditions, reason string, messageParts ...string) {
	s.Helper()
	isWarning := func(event *corev1.Event) bool { return event.Type == corev1.EventTypeWarning && event.Reason == reason }
	s.Eventually(func() error {
		return errors.Join(
			route.Has("Programmed=True"),
			route.Has(Unconfirmed+"=True/"+reason, messageParts...),
			Expect(slices.ContainsFunc(List(s.Fixture, kube.Events, ""), isWarning), "there is no Warning %s", reason),
		)
	})
}
