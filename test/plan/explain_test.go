package plan

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/condition"
	ociconfig "troupe/test/sandbox/oci/config"
	. "troupe/test/sandbox/sandboxtest"
)

const (
	shops           = 20
	requestsPerShop = 12
)

// routing is where a request goes. Without a Service it gets 502.
type routing struct {
	route, backendSet string
	pods              []string
}

var routeInRuleName = regexp.MustCompile(`^r_[a-z2-7]+_\d+_(.*)$`)

// byEmulator evaluates the planned policy as the emulator would.
func byEmulator(t *testing.T, planned loadbalancer.LoadBalancer, sent request) routing {
	t.Helper()
	listener, found := planned.Listeners[fmt.Sprint("troupe_http_", sent.port)]
	must(t, Expect(found && *listener.Port == sent.port, "there is no listener on port %d", sent.port))
	result := routing{backendSet: *listener.DefaultBackendSetName}
	var rules []loadbalancer.RoutingRule
	if listener.RoutingPolicyName != nil {
		rules = planned.RoutingPolicies[*listener.RoutingPolicyName].Rules
	}
	for _, each := range rules {
		parsed, err := condition.Parse(*each.Condition)
		must(t, err)
		if parsed.Matches(condition.NewRequest(sent.received)) {
			result.backendSet = ociconfig.TargetOf(each)
			if name := routeInRuleName.FindStringSubmatch(*each.Name); name != nil {
				result.route = "default/" + name[1]
			}
			break
		}
	}
	for _, member := range planned.BackendSets[result.backendSet].Backends {
		result.pods = append(result.pods, *member.IpAddress)
	}
	return result
}

func byExplain(t *testing.T, told explanation) routing {
	t.Helper()
	result := routing{route: told.Route, backendSet: "troupe_default"}
	for _, each := range told.Backends {
		var index int
		_, err := fmt.Sscanf(each.Service, "default/s%d", &index)
		must(t, err)
		result.backendSet, result.pods = each.BackendSet, append(result.pods, podOf(index))
	}
	return result
}

func TestExplainAgreesWithTheEmulator(t *testing.T) {
	t.Parallel()
	seen := map[string]int{}
	for seed := range uint64(shops) {
		s := &shop{Rand: rand.New(rand.NewPCG(seed, 0))}
		manifests := s.manifests(seed%4 == 0)
		planned := decode[plan](t, troupe(t, manifests, "plan", "-o", "json", "-f", "-"))
		must(t, Equal("load balancers", len(planned.LoadBalancers), 1))
		for _, each := range planned.Objects {
			seen["route past the limit on conditions"] += strings.Count(string(each.Status), "200 conditions")
			seen["route past the limit on backend sets"] += strings.Count(string(each.Status), "16 backend sets")
		}

		for range requestsPerShop {
			sent := s.request()
			args := slices.Concat([]string{"explain", "-f", "-", "-o", "json"}, sent.args)
			told := decode[explanation](t, troupe(t, manifests, args...))
			want := byEmulator(t, planned.LoadBalancers[0], sent)
			if err := Equal("routing", byExplain(t, told), want); err != nil {
				t.Fatalf("seed %d, %q: %v\n%s\n%s", seed, args, err, told.Verdict, manifests)
			}
			seen[sortOf(want)]++
		}
	}
	t.Log(seen)
	for _, sort := range []string{"hit", "miss", "rule that fails closed", "route past the limit on conditions", "route past the limit on backend sets"} {
		if seen[sort] < 5 {
			t.Errorf("too few cases have a %s: %v", sort, seen)
		}
	}
}

func sortOf(result routing) string {
	switch {
	case result.route == "":
		return "miss"
	case len(result.pods) == 0:
		return "rule that fails closed"
	default:
		return "hit"
	}
}
