package fallback

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// The choices are few, so that matches overlap and tie.
var (
	apps         = []string{"cart", "front", "search"}
	hostnames    = []string{"a.shop.test", "*.shop.test", "*.test"}
	requestHosts = []string{"a.shop.test", "A.Shop.test", "b.shop.test", "shop.test", "elsewhere.invalid", "192.0.2.7"}
	paths        = []string{"/", "/a", "/a/", "/a/b", "/ab", "/c"}
	patterns     = []string{"/a/[0-9]+", "^/a.*", "/(ab|c)", "b$"}
	requestPaths = append([]string{"/a/7", "/a/b/c", "/c/d", "/z"}, paths...)
	methods      = []string{"GET", "GET", "POST", "OPTIONS"}
	values       = []string{"v", "w", "vv"}
)

// Server-side apply refuses these.
var nullField = regexp.MustCompile(`\w+: null,?`)

const routesPerShop, rulesPerRoute = 5, 3

// shop makes up a Gateway with routes, and requests to it.
type shop struct {
	*rand.Rand
	name string
}

func pick[T any](s shop, choices ...T) T { return choices[s.IntN(len(choices))] }

// manifests leave OCI too few backend sets for all the Services.
func (s shop) manifests() string {
	documents := []string{fmt.Sprintf(`
apiVersion: v1
kind: ConfigMap
metadata: {name: %[1]s}
data: {limits: "{backendSets: 4}"}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: %[1]s}
spec:
  gatewayClassName: oci
  infrastructure: {parametersRef: {group: "", kind: ConfigMap, name: %[1]s}}
  listeners:
    - {name: any, port: 80, protocol: HTTP}
    - {name: narrow, port: 80, protocol: HTTP, hostname: "%[2]s"}
    - {name: other, port: 8080, protocol: HTTP}`, s.name, pick(s, hostnames[:2]...))}
	for index := range routesPerShop {
		documents = append(documents, s.route(index))
	}
	return nullField.ReplaceAllString(strings.Join(documents, "\n---\n"), "")
}

func (s shop) route(index int) string {
	rules := make([]string, rulesPerRoute)
	for each := range rules {
		rules[each] = s.rule()
	}
	return fmt.Sprintf(`
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: %[1]s-%[2]d}
spec: {parentRefs: [{name: %[1]s, sectionName: %[3]s}], hostnames: %[4]s, rules: [%[5]s]}`,
		s.name, index, pick(s, "null", "null", "any", "narrow"), pick(s, "[]", "[]", "['"+pick(s, hostnames...)+"']"), strings.Join(rules, ", "))
}

func (s shop) rule() string {
	to := func(service string) string { return "backendRefs: [{name: " + service + ", port: 80}]" }
	forward := to(pick(s, apps...))
	if s.IntN(4) > 0 {
		return fmt.Sprintf("{matches: [%s], %s}", s.match(), pick(s, forward, forward, forward, forward, forward, to("idle"), to("absent"),
			forward+", filters: [{type: CORS, cors: {allowOrigins: ['https://a.test']}}]"))
	}
	path := pick(s, "null", "{type: ReplaceFullPath, replaceFullPath: /new}",
		"{type: ReplacePrefixMatch, replacePrefixMatch: '"+pick(s, "", "/", "/new", "/new/")+"'}")
	hostname := pick(s, "null", "moved.test")
	action := pick(s,
		fmt.Sprintf("filters: [{type: RequestRedirect, requestRedirect: {scheme: %s, port: %s, hostname: %s, path: %s, statusCode: %d}}]",
			pick(s, "null", "http", "https"), pick(s, "null", "null", "443"), hostname, path, pick(s, 301, 307)),
		fmt.Sprintf("%s, filters: [{type: URLRewrite, urlRewrite: {hostname: %s, path: %s}}]", forward, hostname, path))
	return fmt.Sprintf("{matches: [{path: {value: %s}}], %s}", pick(s, paths...), action)
}

func (s shop) match() string {
	path := fmt.Sprintf("{type: %s, value: %s}", pick(s, "PathPrefix", "PathPrefix", "Exact"), pick(s, paths...))
	value := pick(s, "value: v", "type: RegularExpression, value: 'v{2}|w'", "type: RegularExpression, value: '^v'")
	return fmt.Sprintf("{path: %s, %s}",
		pick(s, path, path, path, "{type: RegularExpression, value: '"+pick(s, patterns...)+"'}"),
		pick(s, "", "", "", "", "method: "+pick(s, methods...), "headers: [{name: x-one, "+value+"}]", "queryParams: [{name: p, "+value+"}]"))
}

type request struct {
	method, host, target string
	port                 int
	// headers are as "Name: value".
	headers []string
}

func (s shop) request() request {
	made := request{method: pick(s, methods...), port: pick(s, 80, 80, 8080), target: pick(s, requestPaths...)}
	made.host = pick(s, requestHosts...) + pick(s, "", "", fmt.Sprint(":", made.port), ":81")
	made.target += pick(s, "", "?p="+pick(s, values...), "?p="+pick(s, values...)+"&p="+pick(s, values...))
	for range s.IntN(3) {
		made.headers = append(made.headers, "X-One: "+pick(s, values...))
	}
	if made.method == http.MethodOptions {
		made.headers = append(made.headers, "Origin: https://a.test", "Access-Control-Request-Method: PUT")
	}
	return made
}

func (r request) url(address string) string {
	return fmt.Sprintf("http://%s:%d%s", address, r.port, r.target)
}

func (r request) headersWithHost() []string { return append(slices.Clone(r.headers), "Host: "+r.host) }
