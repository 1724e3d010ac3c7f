package rollout

import (
	"testing"

	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

const withTimeouts = "infrastructure: {parametersRef: {group: oke-gateway-api.jenyay.io, kind: GatewayConfig, name: timeouts}}"

func (s scenario) applyTimeouts(byListener string) {
	s.Helper()
	s.Apply(`
apiVersion: oke-gateway-api.jenyay.io/v1
kind: GatewayConfig
metadata: {name: timeouts}
spec: {idleTimeoutSeconds: {%s}}`, byListener)
}

func TestIdleTimeoutIsPerListener(t *testing.T) {
	const slowly = "/?delay=2s"
	s := shared(t)
	s.startPods(podSpec{}, "one")
	s.expose("shop")
	s.applyTimeouts("brief: 1, hasty: 1")
	s.applyGateway("web", overHTTP, "shop", withTimeouts)
	Patch(s.Fixture, kube.Gateways, "web", `spec: {listeners: [
  {name: main, protocol: HTTP, port: 80},
  {name: hasty, protocol: HTTP, port: 80, hostname: hasty.test},
  {name: brief, protocol: HTTP, port: 81}]}`)
	g := s.gateway("web")
	s.Route("web").Await("Programmed=True/Programmed")
	g.awaitAnswers("one")
	s.Eventually(func() error { return Equal("a quick answer on the other port", g.answer(":81/"), "one") })
	s.Must(Equal("by default", g.answer(slowly), "one"))
	s.Must(Equal("for another host", g.answer(slowly, "Host", "hasty.test"), "504"))
	s.Must(Equal("on another port", g.answer(":81"+slowly), "504"))

	s.applyTimeouts("hasty: 1")
	s.Eventually(func() error { return Equal("once the setting is gone", g.answer(":81"+slowly), "one") })
}

func TestIdleTimeoutOfANetworkLoadBalancer(t *testing.T) {
	s := shared(t)
	s.expose("shop")
	s.applyTimeouts("main: 600")
	s.applyGateway("web", overTCP, "shop", withTimeouts)
	g := s.gateway("web")
	awaitSeconds := func(want int) {
		s.Helper()
		s.Eventually(func() error {
			var seconds []int
			for _, listener := range g.NetworkBalancer().Listeners {
				seconds = append(seconds, *listener.TcpIdleTimeout)
			}
			return Equal("tcpIdleTimeout", seconds, []int{want})
		})
	}
	awaitSeconds(600)
	s.applyTimeouts("other: 600")
	awaitSeconds(360)

	s.applyTimeouts("main: 60")
	s.Gateway("web").Await("Accepted=False/InvalidParameters", "between 120 and 1800")
}
