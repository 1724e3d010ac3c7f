package fallback

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os/exec"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/network"
	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/pki"
	. "troupe/test/sandbox/sandboxtest"
)

// firstMark is one that came with its load balancer: a provisional id, the port, and a secret.
var firstMark = regexp.MustCompile(`^created-\w{12}:80:\w{26}$`)

func TestClientCannotChooseAnotherGatewaysTable(t *testing.T) {
	s := shared(t)
	public := s.web("shop", "admin")
	private := s.openGateway("private", httpListener, "isPrivate: true")
	public.routeTo("shop", withTimeout).awaitOnProxy()
	private.routeTo("admin").awaitOnOCI()
	mark := private.send(get("/admin")).SeenHeaders.Get(listenerHeader)
	s.Must(Expect(firstMark.MatchString(mark), "%q is no mark", mark))
	// The proxy does serve that table, to requests that come through its Gateway.
	private.routeTo("admin", withTimeout).awaitOnProxy()
	private.expect(get("/admin"), byProxy("admin"))

	for _, headers := range [][]string{
		{listenerHeader, mark},
		{listenerHeader, mark, listenerHeader, mark},
		{strings.ToLower(listenerHeader), mark},
		{strings.ReplaceAll(listenerHeader, "-", "_"), mark},
		{listenerHeader, mark, "Connection", listenerHeader},
	} {
		public.expect(get("/admin", headers...), "404")
		public.expect(get("/shop", headers...), byProxy("shop"))
		if saw := fmt.Sprint(public.send(get("/shop", headers...)).SeenHeaders); strings.Contains(saw, "created-") {
			s.Errorf("sent %q, and the app saw a load balancer's mark: %s", headers, saw)
		}
	}
}

func TestPodThatHasSeenEveryHeaderGetsNothingFromTheProxy(t *testing.T) {
	s := shared(t)
	g := s.web("shop", "admin")
	g.routeTo("shop").awaitOnOCI()
	g.routeTo("admin", withTimeout).awaitOnProxy()
	seenByPod := g.send(get("/shop")).SeenHeaders
	mark := seenByPod.Get(listenerHeader)
	s.Must(Expect(firstMark.MatchString(mark), "the mark %q has no secret", mark))

	from := netip.MustParseAddr(List(s.Fixture, kube.Pods, "app=shop")[0].Status.PodIP)
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	for _, proxy := range s.awaitProxyPods() {
		tunnel, err := s.Sandbox.Tunnel(from, netip.MustParseAddrPort(addressOf(proxy, "https")))
		s.Must(err)
		for _, claimed := range []string{mark, mark[:strings.LastIndex(mark, ":")], g.LoadBalancerID() + ":80"} {
			sent, err := http.NewRequest(http.MethodGet, "https://"+tunnel+"/admin", nil)
			s.Must(err)
			sent.Header = seenByPod.Clone()
			sent.Header.Set(listenerHeader, claimed)
			response, err := client.Do(sent)
			s.Must(err)
			s.Must(errors.Join(response.Body.Close(), Equal("status for a Pod that sends "+claimed, response.StatusCode, http.StatusNotFound)))
		}
	}

	grants := Get(s.System(), kube.ConfigMaps, control.Fallback).Data["grants.json"]
	console := s.page(Fetch(s.Fixture, s.Sandbox.Replicas)[0].Console + "/api/load-balancers/" + g.LoadBalancerID())
	s.Must(errors.Join(Contains(grants, g.LoadBalancerID()), Expect(!strings.Contains(grants+console, mark), "the mark is in the grants or the console")))
}

func TestProxyHasNoTableWhereItIsOff(t *testing.T) {
	s := shared(t)
	g := s.web("shop")
	g.routeTo("shop").awaitOnOCI()
	tableSays := func(part string) {
		s.Eventually(func() error {
			return Contains(s.statusPage(s.awaitProxyPods()[0], "/loaded?loadBalancer="+g.LoadBalancerID()), part)
		})
	}
	tableSays(s.Namespace + "/web")
	s.applyConfig("web", "fallback: false")
	tableSays(`"generations":{}`)
}

func TestRestartWhileOCIIsDownKeepsServingListenersThatCheckClients(t *testing.T) {
	s := exclusive(t)
	s.Deploy("shop")
	client, clients := s.applyPublicCertificate(), pki.NewAuthority("clients")
	client.Certificates = []tls.Certificate{clients.Issue("client")}
	s.applyAuthority(clients)
	s.applyConfig("web", byDefault)
	s.applyGateway("web", httpsListener, `tls: {frontend: {default: {validation: {caCertificateRefs: [{group: "", kind: ConfigMap, name: ca}]}}}}`)
	g := s.gateway("web")
	g.routeTo("shop").awaitOnProxy()
	g.AwaitIdle()
	before := Get(s.Fixture, kube.Gateways, "web").Status.Listeners

	g.UnderLoads([]Load{Always(get("/shop").over(client), byProxy("shop"))}, func() {
		s.Must(s.Sandbox.BreakOCI(oci.Fault{Status: http.StatusServiceUnavailable}))
		s.Must(errors.Join(s.Sandbox.StopReplica(replica), s.Sandbox.StartReplica(replica)))
		s.Eventually(func() error {
			return Contains(fmt.Sprint(Get(s.Fixture, kube.Gateways, "web").Status.Conditions), "CloudError")
		})
		s.Consistently(2*time.Second, func() error {
			return Expect(reflect.DeepEqual(Get(s.Fixture, kube.Gateways, "web").Status.Listeners, before), "the listeners' status has changed")
		})
	})
}

func TestSecretLostWithNoControllerFailsNoRequest(t *testing.T) {
	s := exclusive(t)
	g := s.web("shop")
	g.routeTo("shop", withTimeout).awaitOnProxy()
	before := Get(s.System(), kube.Secrets, control.Fallback)
	g.UnderLoads([]Load{Always(get("/shop"), byProxy("shop"))}, func() {
		s.Must(s.Sandbox.StopReplica(replica))
		Delete(s.System(), kube.Secrets, control.Fallback)
		s.Must(s.Sandbox.StartReplica(replica))
		after := s.awaitProxySecret()
		s.Must(Expect(string(after.Data["ca.crt"]) != string(before.Data["ca.crt"]), "the authority is not new"))
		s.Eventually(func() error { return s.proxyPresents(after) })
		g.AwaitIdle()
	})
}

func (s scenario) awaitProxySecret() (secret *corev1.Secret) {
	s.Helper()
	s.Eventually(func() (err error) {
		secret, err = kube.Secrets.In(s.Kube, control.Namespace).Get(s.Ctx, control.Fallback)
		return err
	})
	return secret
}

func TestAppSeesTheSameClientAndSchemeEitherWay(t *testing.T) {
	s := shared(t)
	s.Deploy("shop")
	secure := s.applyPublicCertificate()
	g := s.openGateway("web", httpListener+", "+httpsListener)
	g.applyRoute("shop", Rule(Prefix("/direct"), "shop"), Rule(Prefix("/proxied"), "shop", withTimeout)).awaitOnProxy()
	client := network.BridgeAddress.String()

	for path, answer := range map[string]string{"/direct": byOCI("shop"), "/proxied": byProxy("shop")} {
		plain := get(path, "Host", publicHost, "X-Forwarded-For", "192.0.2.7", "X-Forwarded-Proto", "gopher")
		plain.From = &net.TCPAddr{IP: net.ParseIP(client)}
		for scheme, r := range map[string]request{"http": plain, "https": plain.over(secure)} {
			g.expect(r, answer)
			saw := g.send(r)
			s.Must(Equal("Host", saw.Host, publicHost))
			for name, want := range map[string]string{
				"X-Forwarded-For":   "192.0.2.7, " + client,
				"X-Real-IP":         client,
				"X-Forwarded-Proto": scheme,
				"X-Forwarded-Port":  fmt.Sprint(r.Port),
			} {
				s.Must(Equal(fmt.Sprint(name, " of ", r), saw.SeenHeaders.Values(name), []string{want}))
			}
		}
	}
}

func TestHopIsVerifiedTLSAndItsSecretIsPutBack(t *testing.T) {
	s := exclusive(t)
	g := s.web("shop")
	g.routeTo("shop", withTimeout).awaitOnProxy()
	before := Get(s.System(), kube.Secrets, control.Fallback)
	hop := g.defaultSet().SslConfiguration
	s.Must(Expect(hop != nil && *hop.VerifyPeerCertificate, "OCI does not verify the proxy: %v", hop))
	trusted := *g.LoadBalancer().Certificates[*hop.CertificateName].CaCertificate
	s.Must(Equal("the authority that OCI trusts", strings.TrimSpace(trusted), strings.TrimSpace(string(before.Data["ca.crt"]))))
	s.Must(s.proxyPresents(before))

	g.AwaitIdle()
	since := time.Now()
	g.UnderLoads([]Load{Always(get("/shop"), byProxy("shop"))}, func() {
		Delete(s.System(), kube.Secrets, control.Fallback)
		after := s.awaitProxySecret()
		s.Must(Equal("authority", string(after.Data["ca.crt"]), string(before.Data["ca.crt"])))
		s.Eventually(func() error { return s.proxyPresents(after) })
	})
	s.Must(Equal("writes to OCI", g.writesSince(since), nil))
}

// proxyPresents checks that each Pod has the Secret's certificate, and that the Secret's authority vouches for it.
func (s scenario) proxyPresents(secret *corev1.Secret) (err error) {
	client := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: control.Fallback + "." + control.Namespace + ".svc"}
	client.RootCAs.AppendCertsFromPEM(secret.Data["ca.crt"])
	want, _ := pem.Decode(secret.Data["tls.crt"])
	for _, pod := range s.awaitProxyPods() {
		connection, refusal := tls.Dial("tcp", addressOf(pod, "https"), client)
		if refusal != nil {
			return refusal
		}
		got := connection.ConnectionState().PeerCertificates[0].Raw
		err = errors.Join(err, connection.Close(), Expect(string(got) == string(want.Bytes), "%s has another certificate", pod.Name))
	}
	return err
}

func TestProxyCanReadNoSecretAndWritesNothing(t *testing.T) {
	s := shared(t)
	account := "--as=system:serviceaccount:" + control.Namespace + ":" + s.awaitProxyPods()[0].Spec.ServiceAccountName
	for question, want := range map[string]string{
		"watch httproutes --all-namespaces":                            "yes",
		"list secrets -n " + s.Namespace:                               "no",
		"watch secrets -n " + s.Namespace:                              "no",
		"get secrets -n " + s.Namespace:                                "no",
		"get secrets/" + control.Fallback + " -n " + control.Namespace: "no",
	} {
		// It exits with 1 for "no".
		answer, _ := exec.Command("kubectl", append([]string{"auth", "can-i", account}, strings.Fields(question)...)...).Output()
		s.Must(Equal("can it "+question, strings.TrimSpace(string(answer)), want))
	}

	reads := 0
	for _, read := range Fetch(s.Fixture, s.Sandbox.KubernetesReads) {
		if strings.HasPrefix(read.Caller, control.Fallback) {
			reads++
			s.Must(Expect(!strings.Contains(read.Path, "/secrets"), "%s asked for %s", read.Caller, read.Path))
		}
	}
	s.Must(Expect(reads > 0, "no read of the proxy's is on record"))
	for _, write := range Fetch(s.Fixture, s.Sandbox.KubernetesWrites) {
		s.Must(Equal("the writer of "+write.Path, write.Caller, replica))
	}
}
