package probe

import (
	"net/http"
	"os"
	"strings"
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/oci/opposite"
	. "troupe/test/sandbox/sandboxtest"
)

// blamed is the check that each switch must fail.
var blamed = map[string]string{
	opposite.CAOnlyBundleRefused:             "ca-only-bundle",
	opposite.SetUpdateDropsConnections:       "set-update",
	opposite.HTTP2IgnoresRules:               "http2-rules",
	opposite.ServiceCertificateNeedsCABundle: "service-certificate",
	opposite.NegatedIndexRefused:             "negated-index",
	opposite.AbsentHeaderMatches:             "absent-header",
	opposite.GroupsCountAsConditions:         "condition-count",
	opposite.PathsNormalised:                 "raw-paths",
	opposite.ChildETagRefused:                "child-etag",
	opposite.ReadsDiffer:                     "reads-match-writes",
	opposite.NewBackendsWait:                 "new-backends",
	opposite.NoWebSocketsOverTLS:             "websockets-over-tls",
	opposite.HTTP2Only:                       "http1-on-http2",
	opposite.GRPCAllowsPlainBackends:         "grpc-backend-tls",
	opposite.UDPFailsClosed:                  "udp-fail-open",
	opposite.ShortHostnameNames:              "long-hostname-names",
}

func checksBlamedFor(switches []string) []string {
	return Mapped(switches, func(name string) string { return blamed[name] })
}

func everyAssumption() []string { return checksBlamedFor(Names(blamed)) }

func TestEveryAssumptionHolds(t *testing.T) {
	s := newSite(t)
	r := s.newRun("user").startWith(strings.NewReader("y\n"))
	s.Must(Equal("exit status", r.wait(), 0))
	s.Must(Contains(r.read("stderr"), s.OwnCompartment(), "a public load balancer of 10 Mbps", "minutes", "US$", "list price", "[y/N]"))
	s.Must(Contains(r.read("stdout"), append(everyAssumption(), "18 passed, 0 failed, 0 warned, 0 skipped")...))
	s.Must(Contains(strings.Join(strings.Fields(r.read("stdout")), " "), "served a request through it", "on both load balancers"))
	r.expectNoIdentifier()
	s.expectNothingLeft()

	isSlow := func(write oci.Write) bool {
		return strings.Contains(write.Path, "/loadBalancers/") && write.Status == http.StatusNoContent
	}
	s.Must(Equal("writes to the load balancer, with its deletion", len(Filter(r.writes(), isSlow)), 7))
}

// separate shares the switches among a few runs, so that for any two there is a run with the first on and the
// second off. A check that answers to another's switch, or not to its own, then fails some run.
func separate(switches []string) (runs [][]string) {
	var pairs [][2]int
	for len(pairs) < len(switches) {
		for earlier := range runs {
			pairs = append(pairs, [2]int{earlier, len(runs)})
		}
		runs = append(runs, nil)
	}
	for index, name := range switches {
		for _, run := range pairs[index] {
			runs[run] = append(runs[run], name)
		}
	}
	return runs
}

func TestEachSwitchFailsOnlyItsOwnCheck(t *testing.T) {
	t.Parallel()
	switches, err := control.Client(os.Getenv(control.URLVariable)).Opposites()
	if err != nil {
		t.Fatal(err)
	}
	var alone [][]string
	var together []string
	for _, each := range switches {
		switch {
		case blamed[each.Name] == "":
			t.Fatalf("no check is expected to notice the switch %s", each.Name)
		// These refuse the create call, which changes how all else is tried.
		case each.Name == opposite.CAOnlyBundleRefused, each.Name == opposite.ShortHostnameNames:
			alone = append(alone, []string{each.Name})
		default:
			together = append(together, each.Name)
		}
	}
	for _, names := range append(separate(together), alone...) {
		t.Run(strings.Join(names, ","), func(t *testing.T) {
			s := newSite(t)
			s.Must(s.Sandbox.SetOpposites(s.OwnCompartment(), names...))
			checks := s.newRun("user").start().finish()
			s.Must(checks.expect(checksBlamedFor(names), nil))
			for _, name := range checks.named("fail") {
				s.Must(Expect(checks.get(name).Remedy != "", "the report does not say what %s means", name))
			}
			s.expectNothingLeft()
		})
	}
}

// Nor does a limit that the user has lowered, as the report advises.
func TestNoWrongAssumptionHidesAnother(t *testing.T) {
	s := newSite(t)
	s.configure(control.SubnetID, "limits: {conditionsPerPolicy: 150}")
	s.Must(s.Sandbox.SetOpposites(s.OwnCompartment(), Names(blamed)...))
	s.Must(s.newRun("user").start().finish().expect(everyAssumption(), nil))
	s.expectNothingLeft()
}

// The faults refuse the controls too, so nothing shows that an assumption is to blame.
func TestARefusedControlIsASkip(t *testing.T) {
	s := newSite(t)
	r := s.newRun("user")
	message := "policy of compartment acmeprod (" + s.OwnCompartment() + ") at 10.1.2.3, lb.acme.example, is invalid"
	r.breakOCI(oci.Fault{Method: http.MethodPost, Path: "/(routingPolicies|listeners)$", Status: http.StatusBadRequest, Message: message})
	r.breakOCI(oci.Fault{Method: http.MethodPut, Path: "/listeners/", Status: http.StatusPreconditionFailed})
	r.breakOCI(oci.Fault{Method: http.MethodPut, Path: "/backendSets/", FailWorkRequest: true, Message: message})
	checks := r.start().finish()
	s.Must(checks.expect(nil, []string{
		"negated-index", "absent-header", "raw-paths", "condition-count", "reads-match-writes",
		"service-certificate", "child-etag", "new-backends", "set-update",
	}))
	s.Must(Contains(checks.get("negated-index").Detail, `"InvalidParameter: policy of compartment _ at _ is invalid"`))
	s.Must(Expect(!strings.Contains(r.read("stdout"), "acme"), "the report quotes a name"))
	s.Must(Contains(r.read("stderr"), message))
}

// OCI may take the create call, and refuse what it holds only in the work request.
func TestACreationThatFailsIsTriedWithLess(t *testing.T) {
	s := newSite(t)
	r := s.newRun("user")
	r.breakOCI(oci.Fault{Method: http.MethodPost, Path: "/loadBalancers$", Count: 1, FailWorkRequest: true, Code: "BAD_INPUT"})
	s.Must(r.start().finish().expect(nil, nil))
	s.expectNothingLeft()
}
