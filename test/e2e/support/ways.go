package support

import (
	"fmt"
	"net/http"

	. "troupe/test/sandbox/sandboxtest"
)

// The functions here tell a request that went straight from OCI from one that passed the fallback proxy.

// Proxied is the type of a route's condition.
const Proxied = OurGroup + "/Proxied"

// WentStraight goes by the header that OCI sets and the proxy removes, so it needs the proxy to be on.
func (r Response) WentStraight() bool { return r.SeenHeaders.Get("X-Troupe-Listener") != "" }

// ViaOCI and ViaProxy are the answers to a Traced request that an app has served.
func ViaOCI(app string) string   { return app + " straight from OCI" }
func ViaProxy(app string) string { return app + " through the proxy" }

// Traced is a request whose answer tells which way it went.
type Traced struct{ Request }

func (t Traced) AnswerFrom(host string) string {
	reply, err := t.SendTo(host)
	switch {
	case err != nil:
		return err.Error()
	case reply.Status != http.StatusOK:
		return fmt.Sprint(reply.Status)
	case reply.WentStraight():
		return ViaOCI(AppOf(reply.Pod))
	}
	return ViaProxy(AppOf(reply.Pod))
}

// AwaitProxyOn waits until the only replica has the load balancer use the proxy. Until then, OCI serves all that it can.
func (g *Gateway) AwaitProxyOn() {
	g.Helper()
	console := g.ConsoleOf(g.Replicas()[0])
	g.Eventually(func() error { return Equal("the fallback of Gateway "+g.Name, console.LoadBalancer(g).Fallback, "on") })
}
