package conformance

import (
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
	"sigs.k8s.io/gateway-api/conformance/utils/http"
	"sigs.k8s.io/gateway-api/conformance/utils/kubernetes"
	"sigs.k8s.io/gateway-api/conformance/utils/suite"
	"sigs.k8s.io/gateway-api/conformance/utils/tls"
	"sigs.k8s.io/yaml"
)

// Who answers a request.
const (
	v1  = suite.InfraBackendServiceNameV1
	v2  = suite.InfraBackendServiceNameV2
	v3  = suite.InfraBackendServiceNameV3
	app = suite.AppBackendNamespace + "/app-backend-v1"
	web = suite.WebBackendNamespace + "/web-backend"
	// nobody is OCI's 502, where the suite asks for 404 or 500.
	nobody = "nobody"
)

// answers has keys of the form "HOST/PATH HEADER:VALUE...", where the host and the headers may be left out.
type answers map[string]string

// gateway sends requests to one port of a Gateway.
type gateway struct {
	parent
	address string
	// certificate, if set, is the one to trust. Requests then use HTTPS.
	certificate []byte
}

// gateway waits until it is serving on all its listeners, and chooses the first.
func (c check) gateway(name string) gateway {
	c.Helper()
	client, timeouts := c.suite.Client, c.suite.TimeoutConfig
	// The suite's next helper fails at once on a status that is not yet written.
	kubernetes.GatewayMustHaveLatestConditions(c.T, client, timeouts, named(name))
	kubernetes.GatewayMustHaveCondition(c.T, client, timeouts, named(name), holds("Accepted", ""))
	kubernetes.GatewayMustHaveCondition(c.T, client, timeouts, named(name), holds("Programmed", ""))
	address := kubernetes.GatewayAndHTTPRoutesMustBeAccepted(c.T, client, timeouts, c.suite.ControllerName, kubernetes.NewGatewayRef(named(name)))
	return gateway{parent: parent{c, named(name)}, address: address}
}

func (g gateway) onPort(port string) gateway {
	host, _, _ := net.SplitHostPort(g.address)
	g.address = net.JoinHostPort(host, port)
	return g
}

func (g gateway) trusting(secret string) gateway {
	g.Helper()
	var err error
	g.certificate, _, err = kubernetes.GetTLSSecret(g.suite.Client, named(secret))
	require.NoError(g, err)
	return g
}

// expect sends last the requests that nobody answers, when the others have shown that the rules are in place.
func (g gateway) expect(all answers) {
	for _, unanswered := range []bool{false, true} {
		for _, request := range slices.Sorted(maps.Keys(all)) {
			if (all[request] == nobody) == unanswered {
				g.Run(request, func(t *testing.T) { g.send(t, expectation(request, all[request])) })
			}
		}
	}
}

func (g gateway) send(t *testing.T, want http.ExpectedResponse) {
	sender, timeouts := g.suite.RoundTripper, g.suite.TimeoutConfig
	if g.certificate == nil {
		http.MakeRequestAndExpectEventuallyConsistentResponse(t, sender, timeouts, g.address, want)
	} else {
		tls.MakeTLSRequestAndExpectEventuallyConsistentResponse(t, sender, timeouts, g.address, g.certificate, nil, nil, want.Request.Host, want)
	}
}

func expectation(request, backend string) (want http.ExpectedResponse) {
	words := strings.Fields(request)
	host, path, _ := strings.Cut(words[0], "/")
	want.Request = http.Request{Host: host, Path: "/" + path, Headers: map[string]string{}}
	for _, header := range words[1:] {
		name, value, _ := strings.Cut(header, ":")
		want.Request.Headers[name] = value
	}
	if backend == nobody {
		want.Response.StatusCode = 502
	} else {
		want.Namespace, want.Backend = named(backend).Namespace, named(backend).Name
	}
	return want
}

// failsClosed tells a rule that refuses its requests from one that is missing. It adds a
// route that ranks last and takes any request, which the given ones must not reach.
func (g gateway) failsClosed(catchAllFilters []gatewayv1.HTTPRouteFilter, requests ...string) {
	g.Helper()
	// Its own path shows that OCI has this route, and not an earlier test's.
	ownPath := "/" + g.Name()
	var catchAll gatewayv1.HTTPRoute
	require.NoError(g, yaml.UnmarshalStrict(fmt.Appendf(nil, `
metadata: {name: zz-catch-all, namespace: %s}
spec:
  parentRefs: [{name: %s}]
  rules:
    - backendRefs: [{name: %s, port: 8080}]
    - backendRefs: [{name: %s, port: 8080}]
      matches: [{path: {type: Exact, value: %s}}]`, g.name.Namespace, g.name.Name, v2, v3, ownPath), &catchAll))
	for i := range catchAll.Spec.Rules {
		catchAll.Spec.Rules[i].Filters = catchAllFilters
	}
	require.NoError(g, g.suite.Client.Create(g.Context(), &catchAll))
	defer func() { require.NoError(g, g.suite.Client.Delete(g.Context(), &catchAll)) }()

	want := answers{ownPath: v3}
	for _, request := range requests {
		want[request] = nobody
	}
	g.expect(want)
}

// served is a path that one backend answers, on some hosts only.
type served struct {
	path, backend string
	hosts         []string
}

// grid asks for every path on every host.
func grid(hosts []string, paths ...served) answers {
	all := answers{}
	for _, path := range paths {
		for _, host := range hosts {
			all[host+path.path] = nobody
		}
		for _, host := range path.hosts {
			all[host+path.path] = path.backend
		}
	}
	return all
}
