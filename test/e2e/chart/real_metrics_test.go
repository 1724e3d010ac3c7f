package chart

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/echo"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

// This file holds the alerts and the dashboard against what the running processes expose.

type query struct {
	owner, expr string
	// shown are the labels that a legend or an alert's text takes from the result.
	shown []string
}

// scrape is the series that Prometheus would have, as their labels, by the metric's name.
type scrape map[string][]map[string]string

var (
	selectorPattern = regexp.MustCompile(`(\w+){([^}]*)}`)
	matcherPattern  = regexp.MustCompile(`(\w+)(=~|!~|!=|=)"([^"]*)"`)
	groupingPattern = regexp.MustCompile(`\b(?:by|on|without|ignoring) \(([^)]*)\)`)
	// notANamePattern matches the other words of a query: ranges, functions and operators.
	notANamePattern = regexp.MustCompile(`\[\w+\]|\w+\s*\(|\b(?:and|or|unless)\b`)
)

// captures gives the pattern's first group, for each match.
func captures(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// add takes in one target's page, with what the chart's monitors and Prometheus add to it.
func (s scrape) add(job, page string) {
	for line := range strings.Lines(page + "\nup 1") {
		name := captures(`^(\w+)`, line)
		if name == nil {
			continue
		}
		labels := map[string]string{"job": job, "namespace": "troupe-system", "pod": "any"}
		for _, pair := range matcherPattern.FindAllStringSubmatch(line, -1) {
			labels[pair[1]] = pair[3]
		}
		s[name[0]] = append(s[name[0]], labels)
	}
}

// find wants a series that has each label of the matchers, and each value that one of them spells out.
func (s scrape) find(name, matchers string) (map[string]string, error) {
	for _, labels := range s[name] {
		if !slices.ContainsFunc(matcherPattern.FindAllStringSubmatch(matchers, -1), func(matcher []string) bool {
			value, has := labels[matcher[1]]
			return !has || matcher[2] == "=" && value != matcher[3]
		}) {
			return labels, nil
		}
	}
	return nil, fmt.Errorf("no process exposes %s{%s}", name, matchers)
}

func (s scrape) check(q query) error {
	rest := selectorPattern.ReplaceAllString(q.expr, "")
	rest = notANamePattern.ReplaceAllString(groupingPattern.ReplaceAllString(rest, ""), "")
	if bare := captures(`\b([A-Za-z_]\w*)`, rest); bare != nil {
		return fmt.Errorf("%s: %v has no labels, so it would take in other releases", q.owner, bare)
	}
	known := map[string]string{}
	for _, selector := range selectorPattern.FindAllStringSubmatch(q.expr, -1) {
		labels, err := s.find(selector[1], selector[2])
		if err != nil {
			return fmt.Errorf("%s: %w", q.owner, err)
		}
		maps.Copy(known, labels)
	}
	grouped := captures(`(\w+)`, strings.Join(captures(groupingPattern.String(), q.expr), ","))
	for _, label := range slices.Concat(grouped, q.shown) {
		if _, has := known[label]; !has {
			return fmt.Errorf("%s: its metrics lack the label %s", q.owner, label)
		}
	}
	for _, label := range q.shown {
		if len(grouped) > 0 && !slices.Contains(grouped, label) {
			return fmt.Errorf("%s: it shows the label %s, which it has aggregated away", q.owner, label)
		}
	}
	return nil
}

func TestWrongQueriesAreCaught(t *testing.T) {
	exposed := scrape{}
	exposed.add("troupe", "# TYPE troupe_actors gauge\n"+`troupe_actors{kind="Gateway",state="idle"} 1`)
	Must(t, exposed.check(query{expr: `sum by (kind) (rate(troupe_actors{job="troupe", state="idle"}[5m])) or up{job="troupe"}`, shown: []string{"kind"}}))
	for expr, complaint := range map[string]string{
		`troupe_actor{job="troupe"}`:                   "no process exposes",
		`troupe_actors{job="troupe-fallback"}`:         "no process exposes",
		`troupe_actors{job="troupe", status=~".*"}`:    "no process exposes",
		`troupe_actors{job="troupe", state="busy"}`:    "no process exposes",
		`sum(troupe_actors)`:                           "has no labels",
		`sum by (kinds) (troupe_actors{job="troupe"})`: "lack the label kinds",
		`up{job="troupe"}`:                             "lack the label kind",
		`sum by (state) (troupe_actors{job="troupe"})`: "aggregated away",
	} {
		Must(t, Contains(fmt.Sprint(exposed.check(query{expr: expr, shown: []string{"kind"}})), complaint))
	}
}

// checkQueriesNameRealMetrics needs a leader whose Gateway has a certificate, routes on the proxy,
// and a route that is not Programmed.
func (r release) checkQueriesNameRealMetrics(controllerURL string) {
	queries := slices.Concat(alertQueries(r.T), renderDashboard(r.T, "").queries())
	r.apps.Apply(failingRouteManifest)
	gatewayURL := "http://" + Get(r.apps, kube.Gateways, "web").Status.Addresses[0].Value
	r.Eventually(func() (err error) {
		// Some series appear only with their first request.
		for _, path := range []string{"/status/500", "/unrouted"} {
			_, _ = echo.Get(gatewayURL + path)
		}
		exposed := r.scrapeAll(controllerURL)
		for _, each := range queries {
			err = errors.Join(err, exposed.check(each))
		}
		return err
	})
	Remove(r.apps, kube.HTTPRoutes, "failing")
}

// The method keeps the rule on the proxy. The echo server answers /status/500 with that status.
const failingRouteManifest = `
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: failing}
spec:
  parentRefs: [{name: web}]
  rules: [{matches: [{method: GET, path: {value: /status}}], backendRefs: [{name: shop, port: 80}]}]`

// scrapeAll names the jobs as for the release that the queries are rendered for.
func (r release) scrapeAll(controllerURL string) scrape {
	exposed := scrape{}
	add := func(job, url string) {
		_, page, err := control.Client(url).Call(http.MethodGet, "/metrics", nil)
		r.Must(err)
		exposed.add(job, string(page))
	}
	add("troupe", controllerURL)
	for _, pod := range List(r.Fixture, kube.Pods, "app.kubernetes.io/name="+proxyLabel) {
		add("troupe-fallback", fmt.Sprintf("http://%s:%d", pod.Status.PodIP, portsOf(pod.Spec)["status"]))
	}
	return exposed
}
