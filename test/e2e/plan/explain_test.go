package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/condition"
	ociconfig "troupe/test/sandbox/oci/config"
	"troupe/test/sandbox/oci/ruleset"
	. "troupe/test/sandbox/sandboxtest"
)

const (
	shops           = 20
	malls           = 20
	requestsPerShop = 12
)

const defaultSet = "troupe_default"

// routing is where a request goes. With neither a pod nor a redirect it gets 502.
type routing struct {
	route, backendSet string
	pods              []string
	redirect          redirect
	// What becomes of sampleHeaders on their way to a pod, and on their way back.
	requestHeaders, responseHeaders http.Header
}

// weights are by pod.
type weights map[string]int

func sampleHeaders() http.Header { return http.Header{"X-Tag": {"old"}, "X-Debug": {"1"}} }

var routeInRuleName = regexp.MustCompile(`^r_[a-z2-7]+_\d+_(.*)$`)

// listenerFor picks as OCI does: an exact hostname, then the longest wildcard, then none.
func listenerFor(planned *ociconfig.Config, port int, host string) *loadbalancer.Listener {
	byHostname := map[string]*loadbalancer.Listener{}
	for _, each := range planned.Listeners {
		if *each.Port == port {
			byHostname[strings.Join(planned.HostnamesOf(each), ",")] = &each
		}
	}
	found := byHostname[host]
	for index := 0; found == nil && index < len(host); index++ {
		found = byHostname["*"+host[index:]]
	}
	return cmp.Or(found, byHostname[""])
}

// byEmulator evaluates the planned rule sets and policy as the emulator would.
func byEmulator(t *testing.T, planned *ociconfig.Config, sent request) (routing, weights) {
	t.Helper()
	host, _, _ := strings.Cut(strings.ToLower(sent.received.Host), ":")
	listener := listenerFor(planned, sent.port, host)
	if listener == nil || (listener.SslConfiguration != nil) != (sent.scheme == "https") {
		return routing{backendSet: defaultSet}, nil
	}
	rules, err := planned.RulesOf(*listener)
	Must(t, err)
	result := byPolicy(t, planned, *listener, sent)
	result.redirect.Status, result.redirect.Location = rules.Redirect(ruleset.URI{
		Protocol: sent.scheme, Host: host, Port: fmt.Sprint(sent.port),
		Path: condition.RawPath(sent.received), Query: sent.received.URL.RawQuery,
	})
	shares := weights{}
	for _, member := range planned.BackendSets[result.backendSet].Backends {
		shares[*member.IpAddress] = *member.Weight
	}
	if result.pods = slices.Sorted(maps.Keys(shares)); len(shares) > 0 {
		result.requestHeaders, result.responseHeaders = sampleHeaders(), sampleHeaders()
		rules.EditRequest(result.requestHeaders)
		rules.EditResponse(result.responseHeaders)
	}
	return result, shares
}

func byPolicy(t *testing.T, planned *ociconfig.Config, listener loadbalancer.Listener, sent request) routing {
	t.Helper()
	result := routing{backendSet: *listener.DefaultBackendSetName}
	if listener.RoutingPolicyName == nil {
		return result
	}
	for _, each := range planned.RoutingPolicies[*listener.RoutingPolicyName].Rules {
		parsed, err := condition.Parse(*each.Condition)
		Must(t, err)
		if parsed.Matches(condition.NewRequest(sent.received)) {
			result.backendSet = ociconfig.TargetOf(each)
			if name := routeInRuleName.FindStringSubmatch(*each.Name); name != nil {
				result.route = "default/" + name[1]
			}
			break
		}
	}
	return result
}

func byExplain(t *testing.T, told explanation) (routing, weights) {
	t.Helper()
	result, shares := routing{route: told.Route, backendSet: defaultSet, redirect: told.Redirect}, weights{}
	// OCI holds the guard for a refused route as no route's, and so a rule that is suspended for one.
	if strings.Contains(told.Verdict, "the route does not fit") || strings.Contains(told.Verdict, "which came first") {
		result.route = ""
	}
	for _, each := range told.Backends {
		var index int
		_, err := fmt.Sscanf(each.Service, "default/s%d", &index)
		Must(t, err)
		result.backendSet = each.BackendSet
		shares[podOf(index)] += each.Weight
	}
	if result.pods = slices.Sorted(maps.Keys(shares)); len(shares) > 0 {
		result.requestHeaders, result.responseHeaders = edited(told.HeaderEdits, "request"), edited(told.HeaderEdits, "response")
	}
	return result, shares
}

// edited makes those of explain's edits that are for one side.
func edited(edits []string, side string) http.Header {
	headers := sampleHeaders()
	for _, edit := range edits {
		if header, found := strings.CutPrefix(edit, "set "+side+" header "); found {
			name, value, _ := strings.Cut(header, ": ")
			headers.Set(name, value)
		}
		if name, found := strings.CutPrefix(edit, "remove "+side+" header "); found {
			headers.Del(name)
		}
	}
	return headers
}

func (w weights) percentOf(pod string) float64 {
	total := 0
	for _, each := range w {
		total += each
	}
	return 100 * float64(w[pod]) / float64(total)
}

// tally counts the sorts of case that a comparison has met.
type tally map[string]int

// compare holds explain equal to the emulator for some requests to a shop.
func (seen tally) compare(t *testing.T, seed uint64, s *shop, manifests string) {
	t.Helper()
	planned := decode[plan](t, troupe(t, manifests, "plan", "--fallback=false", "-o", "json", "-f", "-"))
	Must(t, Equal("load balancers", len(planned.LoadBalancers), 1))
	for _, each := range planned.Objects {
		seen["route past the limit on conditions"] += strings.Count(string(each.Status), "200 conditions")
		seen["route past the limit on backend sets"] += strings.Count(string(each.Status), "16 backend sets")
	}
	for range requestsPerShop {
		sent := s.request()
		args := slices.Concat([]string{"explain", "--fallback=false", "-f", "-", "-o", "json"}, sent.args)
		told := decode[explanation](t, troupe(t, manifests, args...))
		got, gotShares := byExplain(t, told)
		want, wantShares := byEmulator(t, &ociconfig.Config{LoadBalancer: planned.LoadBalancers[0]}, sent)
		err := Equal("routing", got, want)
		for pod := range wantShares {
			err = errors.Join(err, Expect(math.Abs(gotShares.percentOf(pod)-wantShares.percentOf(pod)) <= 1, "weights are %v, not %v", gotShares, wantShares))
		}
		if mover, isNamed := moverIn(got.redirect.Location); isNamed {
			err = errors.Join(err, Equal("route that redirects", got.route, "default/"+mover))
		}
		if err != nil {
			t.Fatalf("seed %d, %q: %v\n%s\n%s", seed, args, err, told.Verdict, manifests)
		}
		seen.count(sent, told)
	}
}

func (seen tally) count(sent request, told explanation) {
	isHit := len(told.Backends) > 0
	for sort, applies := range map[string]bool{
		"hit":                     isHit,
		"miss":                    told.Route == "",
		"rule that fails closed":  told.Route != "" && !isHit && told.Redirect.Status == 0,
		"hit over HTTPS":          isHit && sent.scheme == "https",
		"redirect":                told.Redirect.Status != 0,
		"header edit":             len(told.HeaderEdits) > 0,
		"weighted rule":           len(told.Backends) > 1,
		"regular expression":      strings.Contains(told.Match, "that "),
		"ListenerSet's listener":  told.Route != "" && strings.HasPrefix(told.Listener, "extra"),
		"younger Gateway's route": told.Route != "" && told.Gateway == "default/young",
	} {
		if applies {
			seen[sort]++
		}
	}
}

func (seen tally) expect(t *testing.T, sorts ...string) {
	t.Helper()
	t.Log(seen)
	for _, sort := range sorts {
		if seen[sort] < 5 {
			t.Errorf("too few cases have a %s: %v", sort, seen)
		}
	}
}

func TestExplainAgreesWithTheEmulator(t *testing.T) {
	t.Parallel()
	seen := tally{}
	for seed := range uint64(shops) {
		s := &shop{Rand: rand.New(rand.NewPCG(seed, 0))}
		seen.compare(t, seed, s, s.manifests(seed%4 == 0))
	}
	seen.expect(t, "hit", "miss", "rule that fails closed", "route past the limit on conditions", "route past the limit on backend sets")
}

func TestExplainAgreesWithTheEmulatorOnASharedLoadBalancer(t *testing.T) {
	t.Parallel()
	seen := tally{}
	for seed := range uint64(malls) {
		m := &mall{shop: &shop{Rand: rand.New(rand.NewPCG(seed, 1)), services: 4}}
		seen.compare(t, seed, m.shop, m.manifests())
	}
	seen.expect(t, "miss", "rule that fails closed", "hit over HTTPS", "redirect", "header edit", "weighted rule",
		"regular expression", "ListenerSet's listener", "younger Gateway's route")
}
