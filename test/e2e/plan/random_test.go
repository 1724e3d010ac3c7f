package plan

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
)

// The choices are few, so that matches overlap and tie.
var (
	hostnames    = []string{"a.shop.test", "b.shop.test", "*.shop.test", "*.test", "x.a.shop.test"}
	requestHosts = []string{"a.shop.test", "b.shop.test", "A.Shop.test", "x.a.shop.test", "shop.test", "c.shop.test", "elsewhere.invalid"}
	paths        = []string{"/", "/a", "/a/", "/a/b", "/ab", "/A", "/a%20b"}
	requestPaths = append([]string{"/a/b/c", "/abc", "/a/bc", "/z", "/%61"}, paths...)
	headerNames  = []string{"x-one", "X-Two"}
	queryNames   = []string{"p", "q"}
	values       = []string{"v", "V", "v w"}
)

// shop makes up a Gateway with routes and Services, and requests to it.
type shop struct {
	*rand.Rand
	ports    []int
	services int
}

func pick[T any](s *shop, choices ...T) T { return choices[s.IntN(len(choices))] }

func (s *shop) oneIn(count int) bool { return s.IntN(count) == 0 }

func (s *shop) list(count int, item func() string) string {
	items := make([]string, count)
	for index := range items {
		items[index] = item()
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// manifests are for a Gateway called web. A crowded one passes OCI's limits.
func (s *shop) manifests(isCrowded bool) string {
	routes := 2 + s.IntN(7)
	s.services = 4
	if isCrowded {
		routes, s.services = 24, pick(s, 4, 30)
	}
	documents := []string{s.gateway()}
	for index := range routes {
		documents = append(documents, s.route(fmt.Sprint("r", index)))
	}
	return s.withClassAndServices(documents)
}

func (s *shop) withClassAndServices(documents []string) string {
	documents = append(documents, class)
	for index := range s.services {
		documents = append(documents, app(fmt.Sprint("s", index), podOf(index)))
	}
	s.Shuffle(len(documents), func(i, j int) { documents[i], documents[j] = documents[j], documents[i] })
	return strings.Join(documents, "\n---\n")
}

func podOf(service int) string { return fmt.Sprint("198.18.200.", service+1) }

func (s *shop) gateway() string {
	var bindings, all []string
	for range 1 + s.IntN(4) {
		port := pick(s, 80, 80, 8080)
		binding := fmt.Sprintf("port: %d, hostname: %s", port, pick(s, "null", "'"+pick(s, hostnames...)+"'"))
		if !slices.Contains(bindings, binding) {
			all = append(all, fmt.Sprintf("{name: l%d, protocol: HTTP, %s}", len(all), binding))
			bindings, s.ports = append(bindings, binding), append(s.ports, port)
		}
	}
	return strings.ReplaceAll(object(gatewayAPI, "Gateway", "spec: {gatewayClassName: oci, listeners: ["+strings.Join(all, ", ")+"]}"), "NAME", "web")
}

func (s *shop) route(name string) string {
	return fmt.Sprintf(`
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: %s, creationTimestamp: %s}
spec:
  parentRefs: [{name: web, %s}]
  hostnames: %s
  rules: %s`,
		name, pick(s, "null", "2025-01-01T00:00:00Z", "2025-01-02T00:00:00Z"),
		pick(s, "", "", "", "port: 80", fmt.Sprint("sectionName: l", s.IntN(len(s.ports)))),
		s.list(s.IntN(3), func() string { return "'" + pick(s, hostnames...) + "'" }),
		s.list(1+s.IntN(3), s.rule))
}

func (s *shop) rule() string {
	to := func(rest string) string { return fmt.Sprintf("{name: s%d, %s}", s.IntN(s.services), rest) }
	action := "backendRefs: [" + to("port: 80") + "]"
	if s.oneIn(5) {
		action = pick(s,
			"backendRefs: []",
			"backendRefs: [{name: absent, port: 80}]",
			"backendRefs: ["+to("port: 81")+"]",
			"backendRefs: ["+to("port: 80, namespace: other")+"]",
			"backendRefs: ["+to("port: 80")+", "+to("port: 80")+"]",
			"backendRefs: ["+to("port: 80, weight: 0")+", "+to("port: 80, weight: 3")+"]",
			action+", timeouts: {request: 1s}")
	}
	return fmt.Sprintf("{matches: %s, %s}", s.list(pick(s, 0, 1, 1, 1, 2, 3), s.match), action)
}

func (s *shop) match() string {
	pathType, method := pick(s, "PathPrefix", "PathPrefix", "Exact"), "null"
	if s.oneIn(30) {
		pathType = "RegularExpression"
	}
	if s.oneIn(30) {
		method = "GET"
	}
	return fmt.Sprintf("{path: {type: %s, value: '%s'}, method: %s, headers: %s, queryParams: %s}",
		pathType, pick(s, paths...), method, s.valueMatches(headerNames), s.valueMatches(queryNames))
}

func (s *shop) valueMatches(names []string) string {
	var tests []string
	for _, name := range names {
		if s.oneIn(6) {
			tests = append(tests, fmt.Sprintf("{name: %s, value: %s}", name, pick(s, values...)))
		}
	}
	return "[" + strings.Join(tests, ", ") + "]"
}

// request is one request twice: as arguments to `troupe explain`, and as a server would receive it.
type request struct {
	args     []string
	port     int
	scheme   string
	received *http.Request
}

func (s *shop) request() request {
	port, host, method := pick(s, s.ports...), pick(s, requestHosts...), pick(s, "GET", "POST")
	scheme := "http"
	if port == 443 || port == mixedPort && s.oneIn(2) {
		scheme = "https"
	}
	if port != 80 && port != 443 {
		host += fmt.Sprint(":", port)
	}
	var query []string
	for range s.IntN(4) {
		query = append(query, pick(s, "p", "q", "P")+pick(s, "=v", "=V", "=v+w", "=v%20w", "=%76", "=", ""))
	}
	target := strings.TrimSuffix(pick(s, requestPaths...)+"?"+strings.Join(query, "&"), "?")
	made := request{[]string{"-X", method, scheme + "://" + host + target}, port, scheme, httptest.NewRequest(method, target, nil)}
	made.received.Host = host
	for range s.IntN(4) {
		name, value := pick(s, "x-one", "X-ONE", "x-two"), pick(s, values...)
		made.args = append(made.args, "-H", name+": "+value)
		made.received.Header.Add(name, value)
	}
	return made
}
