package takeover

import (
	"testing"

	. "troupe/test/sandbox/sandboxtest"
)

// takeOver returns once the takeover has made the planned writes, with every answer as wanted throughout.
func (s *site) takeOver(wanted answers) *controller {
	s.Helper()
	c := s.install()
	planned := c.plan()
	s.underLoad(wanted, func() {
		c.start("--take-over")
		s.awaitTakeover()
		s.expectWritesOf(planned)
	})
	return c
}

func TestATerminatedTLSRoute(t *testing.T) {
	s := replay(t, "radio")
	c := s.takeOver(answers{"http://live.example.com/": "site", "https://live.example.com/": "stream"})
	s.expectNoCopies()
	c.expectQuietRestart("--take-over")
	s.deleteGateway()
}

func TestTCPAndUDPRoutesOnANetworkLoadBalancer(t *testing.T) {
	s := replay(t, "games")
	c := s.takeOver(answers{"http://games.example.com:7000/": "lobby", "udp://games.example.com:7001": "arena"})
	s.expectNoCopies()
	s.expectInherited("lobby-tcp", "bs_arena_udp")
	check := s.LoadBalancer().BackendSets["bs_arena_udp"]["healthChecker"].(fields)
	s.Must(Equal("the health check that the old annotation asks for", []any{check["protocol"], check["port"]}, []any{"TCP", 9000}))
	c.expectQuietRestart("--take-over")
	s.deleteGateway()
}

// The old controller stops at a Passthrough listener, so it has made the listener before it and marked nothing.
func TestAGatewayThatWasLeftHalfProgrammed(t *testing.T) {
	s := replay(t, "vault")
	s.takeOver(answers{"http://vault.example.com/": "plain"})
	s.Expect(answers{"https://vault.example.com/": "sealed"})
	s.expectInherited("plain", "bs_plain")
	s.deleteGateway()
}
