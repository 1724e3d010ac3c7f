// Package fallback holds `explain` equal to real requests, through the emulator and the fallback proxy.
package fallback

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

const (
	shops           = 8
	requestsPerShop = 80
	// Each run of `troupe explain --live` lists the cluster, so it is asked only so often.
	liveRequestsPerShop = 2
)

func TestMain(m *testing.M) {
	Main(m, "--replicas", "1", "--write-time", "20ms", "--fallback")
}

// answer is what comes of a request. The last four are as a pod sees it.
type answer struct {
	status            int
	location          string
	app, host, target string
	isDirect          bool
}

var client = http.Client{
	Timeout:       5 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func (r request) sendTo(address string) (answer, error) {
	sent, err := http.NewRequest(r.method, r.url(address), nil)
	if err != nil {
		return answer{}, err
	}
	sent.Host = r.host
	for _, header := range r.headers {
		name, value, _ := strings.Cut(header, ": ")
		sent.Header.Add(name, value)
	}
	received, err := client.Do(sent)
	if err != nil {
		return answer{}, err
	}
	defer received.Body.Close()
	if received.StatusCode != http.StatusOK {
		return answer{status: received.StatusCode, location: received.Header.Get("Location")}, nil
	}
	var seen struct {
		Pod, Host, Path string
		Headers         http.Header
	}
	err = json.NewDecoder(received.Body).Decode(&seen)
	app, _, _ := strings.Cut(seen.Pod, "-")
	// The proxy removes the header that OCI sets for it.
	return answer{http.StatusOK, "", app, seen.Host, seen.Path, seen.Headers.Get("X-Troupe-Listener") != ""}, err
}

type explanation struct {
	Verdict, ServedBy, Via, Reason, Route, Match string
	Status, Rule                                 int
	Redirect                                     struct{ Location string }
	Rewrite                                      struct{ Host, Path string }
	Backends                                     []struct{ Service string }
}

func (e explanation) answerTo(sent request) answer {
	if e.Status != 0 || len(e.Backends) == 0 {
		return answer{status: e.Status, location: e.Redirect.Location}
	}
	_, app, _ := strings.Cut(e.Backends[0].Service, "/")
	path, _, _ := strings.Cut(sent.target, "?")
	target := cmp.Or(e.Rewrite.Path, path) + sent.target[len(path):]
	return answer{http.StatusOK, "", app, cmp.Or(e.Rewrite.Host, sent.host), target, e.ServedBy == "oci"}
}

// site is a shop that has been applied.
type site struct {
	*Fixture
	console, address, loadBalancer string
}

func (s *site) read(path string, into any) {
	s.Helper()
	response, err := client.Get(s.console + "/api/" + path)
	s.Must(err)
	defer response.Body.Close()
	s.Must(Equal("status of "+path, response.StatusCode, http.StatusOK))
	s.Must(json.NewDecoder(response.Body).Decode(into))
}

func open(f *Fixture, made shop) *site {
	f.Helper()
	s := &site{Fixture: f, console: Fetch(f, f.Sandbox.Replicas)[0].Console}
	f.Apply("%s", made.manifests())
	f.Eventually(func() error {
		gateway := Get(f, kube.Gateways, made.name)
		if len(gateway.Status.Addresses) == 0 {
			return fmt.Errorf("Gateway %s has no address", made.name)
		}
		s.address = gateway.Status.Addresses[0].Value
		return s.findLoadBalancer()
	})
	return s
}

func (s *site) findLoadBalancer() error {
	var all []struct {
		ID        string
		Addresses []string
	}
	s.read("load-balancers", &all)
	for _, each := range all {
		if len(each.Addresses) > 0 && each.Addresses[0] == s.address {
			s.loadBalancer = each.ID
			return nil
		}
	}
	return fmt.Errorf("the console knows no load balancer at %s", s.address)
}

func (s *site) awaitRest() {
	s.Helper()
	s.Eventually(func() error {
		var details struct {
			Fallback string
			InFlight any
			Queue    []any
		}
		s.read("load-balancers/"+s.loadBalancer, &details)
		return Expect(details.Fallback == "on" && details.InFlight == nil && len(details.Queue) == 0, "it is not at rest: %+v", details)
	})
}

func (s *site) askConsole(sent request) (told explanation) {
	s.Helper()
	s.read("explain?"+url.Values{"url": {sent.url(s.address)}, "method": {sent.method}, "header": sent.headersWithHost()}.Encode(), &told)
	return told
}

func (s *site) askLive(sent request) (told explanation) {
	s.Helper()
	args := []string{"explain", "--live", "-o", "json", "-X", sent.method, sent.url(s.address)}
	for _, header := range sent.headersWithHost() {
		args = append(args, "-H", header)
	}
	s.Must(json.Unmarshal([]byte(s.troupe(args...)), &told))
	return told
}

func (s *site) troupe(args ...string) string {
	s.Helper()
	command := exec.Command(Built(s.T, "troupe"), args...)
	command.Env = append(s.OCIUser(), "KUBECONFIG="+os.Getenv("KUBECONFIG"), "TROUPE_CONSOLE="+s.console)
	command.Stderr = s.Output()
	output, err := command.Output()
	// A plan exits with 1 for the shops' broken backends.
	if args[0] != "plan" || command.ProcessState.ExitCode() != 1 {
		s.Must(err)
	}
	return string(output)
}

// compare waits, since nobody asks the proxy whether it has loaded a route that is wholly on OCI.
func (s *site) compare(sent request) (told explanation) {
	s.Helper()
	s.Eventually(func() error {
		told = s.askConsole(sent)
		got, err := sent.sendTo(s.address)
		return cmp.Or(err, Expect(got == told.answerTo(sent), "%+v got %+v, but explain says %+v", sent, got, told))
	})
	return told
}

func TestExplainAgreesWithRealRequests(t *testing.T) {
	f := New(t)
	deployApps(f)
	f.Expose("nobody", "idle")
	seen := map[string]int{}
	for seed := range uint64(shops) {
		made := shop{rand.New(rand.NewPCG(seed, 0)), fmt.Sprint("shop", seed)}
		s := open(f, made)
		s.awaitRest()
		for index := range requestsPerShop {
			sent := made.request()
			told := s.compare(sent)
			if index < liveRequestsPerShop {
				f.Eventually(func() error { return Equal("answer of --live", s.askLive(sent), s.askConsole(sent)) })
			}
			count(seen, told)
		}
	}
	t.Log(seen)
	for _, sort := range []string{"rule", "guard", "emptySet", "defaultSet", "204", "404", "500", "503", "redirect", "rewrite", "method", "pattern"} {
		f.Must(Expect(seen[sort] >= 3, "too few cases of %s", sort))
	}
}

// deployApps leaves the last app to the default placement, which sends its rules to the proxy.
func deployApps(f *Fixture) {
	f.Deploy(apps...)
	for _, service := range []string{apps[0], apps[1], "idle"} {
		f.Apply(`{apiVersion: oke-gateway-api.jenyay.io/v1, kind: BackendPolicy, metadata: {name: %s},
  spec: {targetRefs: [{group: "", kind: Service, name: %[1]s}], placement: Direct}}`, service)
	}
}

func count(seen map[string]int, told explanation) {
	for sort, applies := range map[string]bool{
		told.Via:                true,
		fmt.Sprint(told.Status): true,
		"redirect":              told.Redirect.Location != "",
		"rewrite":               told.Rewrite.Path != "",
		"method":                strings.Contains(told.Match, "method"),
		"pattern":               strings.Contains(told.Match, "pattern") || strings.Contains(told.Match, "that matches"),
	} {
		if applies {
			seen[sort]++
		}
	}
}

func TestTheTerminalAndALivePlanSayWhereRulesAreServed(t *testing.T) {
	f := New(t)
	deployApps(f)
	f.Expose("nobody", "idle")
	s := open(f, shop{rand.New(rand.NewPCG(0, 1)), "web"})
	// No closed rule of the shop has this Service behind it, so it goes straight from OCI.
	f.Expose(apps[0], "direct")
	f.Apply(`{apiVersion: oke-gateway-api.jenyay.io/v1, kind: BackendPolicy, metadata: {name: direct},
  spec: {targetRefs: [{group: "", kind: Service, name: direct}], placement: Direct}}`)
	f.Apply(`{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: direct},
  spec: {parentRefs: [{name: web}], hostnames: [direct.invalid], rules: [{backendRefs: [{name: direct, port: 80}]}]}}`)
	s.awaitRest()
	f.Eventually(func() error {
		return Contains(s.troupe("actors", "loadbalancer/"+s.loadBalancer), "Where rules are served", "OCI    HTTPRoute/"+f.Namespace, "proxy  HTTPRoute/"+f.Namespace)
	})
	f.Must(Contains(s.troupe("top", "--once"), "with proxy"))
	f.Must(Contains(s.troupe("actors", "proxyreceipts"), s.loadBalancer))

	f.Eventually(s.planAgreesWithConsole)
}

func (s *site) planAgreesWithConsole() error {
	type proxySplit struct {
		ID    string
		Rules []map[string]any
	}
	var shown proxySplit
	var planned struct {
		LoadBalancers []proxySplit
		Writes        []any
	}
	s.read("load-balancers/"+s.loadBalancer, &shown)
	// Only the console knows whether a rule is in place yet.
	for _, rule := range shown.Rules {
		if rule["state"] != "live" {
			return fmt.Errorf("a rule is not live: %v", rule)
		}
		delete(rule, "state")
		delete(rule, "stateReason")
	}
	output := s.troupe("plan", "--live", "-o", "json", "--namespaces", s.Namespace+","+control.Namespace)
	s.Must(json.Unmarshal([]byte(output), &planned))
	return cmp.Or(Equal("rules by the plan", planned.LoadBalancers, []proxySplit{shown}), Equal("writes", planned.Writes, nil))
}
