package conformance

import (
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/gateway-api/conformance/utils/http"
	"sigs.k8s.io/gateway-api/conformance/utils/kubernetes"
	"sigs.k8s.io/gateway-api/conformance/utils/suite"
	"sigs.k8s.io/gateway-api/conformance/utils/tls"
)

func (c check) tlsRouteReports(route, gateway string, condition metav1.Condition) {
	c.Helper()
	kubernetes.TLSRouteMustHaveCondition(c.T, c.suite.Client, c.suite.TimeoutConfig, named(route), named(gateway), condition)
}

// oldestTLSRouteServes finds every route accepted, and all of a listener's connections with its first.
func oldestTLSRouteServes(c check) {
	authority, _, err := kubernetes.GetTLSSecret(c.suite.Client, named("tls-checks-certificate"))
	require.NoError(c, err)
	for gateway, routes := range map[string][]string{
		"gw-tlsroute-exact-hostname-x-1":            {"tlsroute-more-specific-wc-hostname-x-1"},
		"gw-tlsroute-more-specific-wc-hostname-x-2": {"tlsroute-exact-hostname-x-2", "tlsroute-less-specific-wc-hostname-x-2"},
		"gw-tlsroute-less-specific-wc-hostname-x-3": {"tlsroute-exact-hostname-x-3", "tlsroute-more-specific-wc-hostname-x-3"},
		"gw-tlsroute-empty-hostname-x-4":            {"tlsroute-exact-hostname-x-4", "tlsroute-less-specific-wc-hostname-x-4"},
	} {
		c.tlsRouteReports(routes[0], gateway, holds("Programmed", ""))
		for _, newer := range routes[1:] {
			c.tlsRouteReports(newer, gateway, holds("Accepted", "Accepted"))
			c.tlsRouteReports(newer, gateway, fails("Programmed", "Suspended"))
		}
		address, err := kubernetes.WaitForGatewayAddress(c.T, c.suite.Client, c.suite.TimeoutConfig, kubernetes.NewGatewayRef(named(gateway)))
		require.NoError(c, err)
		for _, host := range []string{"abc.example.com", "other.example.com"} {
			tls.MakeTLSRequestAndExpectEventuallyConsistentResponse(c.T, c.suite.RoundTripper, c.suite.TimeoutConfig, address, authority, nil, nil, host,
				http.ExpectedResponse{Request: http.Request{Host: host, Path: "/"}, Backend: "tls-backend", Namespace: suite.InfrastructureNamespace})
		}
	}
}

// noMatchingTLSListener checks the same verdicts, without waiting for the Gateways to be programmed.
func noMatchingTLSListener(c check) {
	c.tlsRouteReports("tlsroute-not-allowed-protocol-http", "gateway-tlsroute-http-only", fails("Accepted", "NotAllowedByListeners"))
	c.tlsRouteReports("tlsroute-not-allowed-protocol-https", "gateway-tlsroute-https-only", fails("Accepted", "NotAllowedByListeners"))
	c.tlsRouteReports("tlsroute-no-matching-section-name", "gateway-tlsroute-tls-passthrough-only", fails("Accepted", "NoMatchingParent"))
}
