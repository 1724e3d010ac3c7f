// Package opposites turns each of the emulator's assumptions about OCI round, one at a time.
package opposites

import (
	"os"
	"testing"
	"time"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/oci/health"
	"troupe/test/sandbox/oci/opposite"
	. "troupe/test/sandbox/sandboxtest"
)

func TestMain(m *testing.M) {
	os.Setenv("TROUPE_DRIFT_INTERVAL", "1s")
	RunSuite(m, 50*time.Millisecond, "--replicas", "1", "--fallback")
}

// exercises use the feature that each switch is about, and check the way round it.
var exercises = map[string]func(site){
	opposite.CAOnlyBundleRefused:             site.sendsTheBundleWithACertificate,
	opposite.SetUpdateDropsConnections:       site.changesOneBackendAtATime,
	opposite.HTTP2IgnoresRules:               site.reportsAListenerThatRunsNoRules,
	opposite.ServiceCertificateNeedsCABundle: site.movesTheBundleToTheCertificatesService,
	opposite.NegatedIndexRefused:             site.proxiesRulesWhoseGuardIsRefused,
	opposite.AbsentHeaderMatches:             site.matchesNoAbsentHeader,
	opposite.GroupsCountAsConditions:         site.proxiesRulesPastTheLowerLimit,
	opposite.PathsNormalised:                 site.letsNoSpellingPastAClosedRule,
	opposite.ChildETagRefused:                site.followsPodsOnANetworkLoadBalancer,
	opposite.ReadsDiffer:                     site.rewritesNothing,
	opposite.NewBackendsWait:                 site.changesOneBackendAtATime,
	opposite.UDPFailsClosed:                  site.asksForAPortToCheck,
	opposite.ShortHostnameNames:              site.givesHostnamesShortNames,
	opposite.NoWebSocketsOverTLS:             site.passesWebSocketsThrough,
	opposite.HTTP2Only:                       site.passesHTTP1Through,
	opposite.GRPCAllowsPlainBackends:         site.servesCleartextGRPCEitherWay,
}

func TestRoutesServeUnder(t *testing.T) {
	sandbox := control.Client(os.Getenv(control.URLVariable))
	switches, err := sandbox.Opposites()
	if err == nil {
		// A network load balancer would take half a minute to find a backend unhealthy.
		err = sandbox.SetHealthTiming(health.Timing{MaxInterval: time.Second})
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, each := range switches {
		t.Run(each.Name, func(t *testing.T) { trySwitch(Shared(t), each.Name) })
	}
}

func trySwitch(s *Scenario, name string) {
	exercise, isKnown := exercises[name]
	s.Must(Expect(isKnown, "the switch %s has no exercise", name))
	s.Must(s.Sandbox.SetOpposites(s.OwnCompartment(), name))
	opened := openSite(s)
	opened.awaitOrdinaryRoutes()
	exercise(opened)
	expectWritesToCease(opened.Gateway)
	opened.expectOrdinaryAnswers()
}

// expectWritesToCease watches two more checks for drift, after two that wrote nothing.
func expectWritesToCease(g *Gateway) {
	g.Helper()
	g.Must(Equal("writes at rest", Summary(g.WritesDuring(func() {})), nil))
}
