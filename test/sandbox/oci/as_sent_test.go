package oci_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"testing"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"
)

// rawGET sends the target and the header lines byte for byte. It returns the body of a 200, or else the status.
func rawGET(address, target string, headerLines ...string) string {
	connection := must(net.Dial("tcp", address))
	defer connection.Close()
	request := "GET " + target + " HTTP/1.1\r\n"
	for _, line := range headerLines {
		request += line + "\r\n"
	}
	must(io.WriteString(connection, request+"\r\n"))
	response := must(http.ReadResponse(bufio.NewReader(connection), nil))
	if response.StatusCode != http.StatusOK {
		return strconv.Itoa(response.StatusCode)
	}
	return string(must(io.ReadAll(response.Body)))
}

func ruleTo(set, condition string) sdk.RoutingRule {
	rule := prefixRule("r", "", set)
	rule.Condition = &condition
	return rule
}

// newMatchingCloud answers "yes" to a request that meets the one rule of the policy "routes", and "no" to any other.
func newMatchingCloud(t *testing.T, condition string) *cloud {
	c := newActiveCloud(t)
	c.replaceSet("default", named(t, "no"))
	c.addSet("yes", "ROUND_ROBIN", named(t, "yes"))
	c.addPolicy("routes", ruleTo("yes", condition))
	c.addListener(sdk.CreateListenerDetails{RoutingPolicyName: new("routes")})
	return c
}

func TestConditionsSeeTheRequestAsSent(t *testing.T) {
	const path, headers, query = "http.request.url.path", "http.request.headers", "http.request.url.query"
	c := newMatchingCloud(t, anyPath)
	address := c.address()
	for _, test := range []struct{ condition, target, header, want string }{
		{headers + "[(i 'host')] eq (i 'a.test')", "/", "", "no"},
		{headers + "[(i 'host')][0] ew '.test'", "/", "", "no"},
		{headers + "[(i 'host')] eq 'a.test.'", "/", "", "yes"},

		{headers + "[(i 'x-real-ip')] eq '192.0.2.9'", "/", "X-Real-IP: 192.0.2.9", "yes"},
		{headers + "[(i 'x-forwarded-for')] eq '192.0.2.9'", "/", "X-Forwarded-For: 192.0.2.9", "yes"},
		{headers + "[(i 'x-forwarded-proto')] eq 'https'", "/", "X-Forwarded-Proto: https", "yes"},
		{"(i 'x-forwarded-proto') in (" + headers + ")", "/", "", "no"},

		{path + " eq '/café'", "/café", "", "yes"},
		{path + " eq '/café'", "http://a.test/café", "", "yes"},
		{path + " eq '/café'", "/caf%C3%A9", "", "no"},
		{path + " eq '/caf%C3%A9'", "/café", "", "no"},
		{path + " eq (i '/CAFé')", "/café", "", "yes"},
		{path + " eq (i '/CAFÉ')", "/café", "", "no"},
		{query + "['k'] eq 'é'", "/?k=é", "", "yes"},
		{path + " sw '/a'", "/x/../a", "", "no"},
		{path + " sw '/a'", "//a", "", "no"},

		{"'k' in (" + query + ")", "/?k=", "", "yes"},
		{"'k' in (" + query + ")", "/?k", "", "no"},
		{"'k' not in (" + query + ")", "/?j=1", "", "yes"},
		{query + "['k'] not eq '1'", "/?k=2&k=1", "", "no"},
		{query + "['k'] not eq '1'", "/", "", "yes"},
		{"not any(" + path + " eq '/a', " + path + " eq '/b')", "/b", "", "no"},
		{"not any(" + path + " eq '/a', " + path + " eq '/b')", "/c", "", "yes"},
	} {
		c.replacePolicy("routes", ruleTo("yes", test.condition))
		wantEqual(t, test.condition+" on "+test.target, rawGET(address, test.target, "Host: a.test.", test.header), test.want)
	}
}

func TestVirtualHostnameDoesNotMatchAFinalDot(t *testing.T) {
	c := newServingCloud(t, "ROUND_ROBIN", named(t, "default"))
	c.addSet("named", "ROUND_ROBIN", named(t, "named"))
	c.addHostname("exact", "a.test")
	c.addHostname("wild", "*.b.test")
	c.addListener(sdk.CreateListenerDetails{Name: new("named"), HostnameNames: []string{"exact", "wild"}, DefaultBackendSetName: new("named")})
	for host, want := range map[string]string{
		"a.test": "named", "a.test.": "default", "a.test.:80": "default", "x.b.test": "named", "x.b.test.": "default",
	} {
		wantEqual(t, host, rawGET(c.address(), "/", "Host: "+host), want)
	}
}

var untidyTargets = []string{"/café/\xff?q=é\xfe", "/a/./../%2e%2E//b%2f", "//", "//café/../%41|{}\"?q=é", "///a^b?"}

func echoTarget(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.RequestURI) }

func TestTargetReachesTheBackendByteForByte(t *testing.T) {
	c, root := newTLSCloud(t)
	for _, prepare := range []func(){
		func() { c.replaceSet("default", serve(t, echoTarget)) },
		func() {
			c.setBackendTLS(withCertificate("rsa", rsaOnlySuite), serveTLS(t, root.rsaLeaf("b"), echoTarget))
		},
	} {
		prepare()
		for _, target := range untidyTargets {
			wantEqual(t, "target", strconv.Quote(rawGET(c.address(), target, "Host: a")), strconv.Quote(target))
		}
	}
}

func TestTargetReachesAGRPCBackendByteForByte(t *testing.T) {
	c, root := newTLSCloud(t)
	c.setBackendTLS(withCertificate("rsa", http2Suite), serveTLS(t, root.rsaLeaf("b"), echoTarget))
	c.setListener("GRPC", withCertificate("ecdsa", http2Suite))
	transport := &http.Transport{TLSClientConfig: root.trusted("a.test"), ForceAttemptHTTP2: true}
	defer transport.CloseIdleConnections()
	for _, target := range untidyTargets {
		request := must(http.NewRequest("POST", "https://"+c.address(), nil))
		request.URL.Opaque = "//" + request.Host + target
		request.Header.Set("Content-Type", "application/grpc")
		wantEqual(t, "target", strconv.Quote(string(must(io.ReadAll(must(transport.RoundTrip(request)).Body)))), strconv.Quote(target))
	}
}
