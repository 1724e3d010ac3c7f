// Package passthrough tests ports that OCI passes through as TCP, and whose HTTP and TLS end at the proxy.
package passthrough

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

const (
	replica    = "troupe-0"
	keysSecret = "troupe-fallback-keys"
	markHeader = "X-Troupe-Listener"
)

func TestMain(m *testing.M) {
	os.Setenv("TROUPE_DRIFT_INTERVAL", "1s")
	RunSuite(m, 100*time.Millisecond, "--replicas", "1", "--fallback")
}

// site is a Gateway with a config of its own name. Its Secret, named after its app, holds leaf.
type site struct {
	*Gateway
	root, leaf Certificate
}

// openSite routes /APP to the app on ports 80 and 443. It takes the fields of the config.
func openSite(s *Scenario, name, app string, config ...string) site {
	s.Helper()
	root := s.NewAuthority(name)
	leaf := root.Issue(ShopHost)
	s.ApplySecret(app, leaf)
	s.Deploy(app)
	s.ApplyConfig(name, config...)
	s.ApplyGateway(name, WithConfig(name), Listeners(HTTPListener("http", 80), HTTPSListener("https", "", FromSecrets(app))))
	s.RouteTo(app, "parentRefs: [{name: "+name+"}]").Await("Programmed=True")
	return site{s.AwaitGateway(name), root, leaf}
}

// openShop is the Gateway "web", passed through from the start.
func openShop(s *Scenario) site {
	s.Helper()
	shop := openSite(s, "web", "shop", AtProxy)
	shop.awaitProxied(shop.Route("shop"))
	shop.AwaitPassedThrough(80, 443)
	return shop
}

func (s site) awaitProxied(routes ...Conditions) {
	s.Helper()
	for _, route := range routes {
		route.Await(Proxied+"=True", "its port is passed through")
		route.Await("Programmed=True")
	}
}

// everyWay is one request as plain HTTP, as HTTP/2, and as HTTP/1.1 over TLS.
func (s site) everyWay(target string, headers ...string) []Request {
	secure := s.root.GET(ShopHost, target, headers...)
	return []Request{GET(target, headers...).At(ShopHost), secure, secure.Raw()}
}

func (s site) expectEveryWay(target, want string, headers ...string) {
	s.Helper()
	for _, request := range s.everyWay(target, headers...) {
		s.ExpectAnswer(request, want)
	}
}

func (s site) whileShopServes(action func()) {
	s.Helper()
	s.UnderLoads(Mapped(s.everyWay("/shop"), func(r Request) Load { return Always(r, "shop") }), action)
}

// awaitCopies counts the entries of the proxy's Secret that hold the certificate or its key.
func awaitCopies(s *Scenario, leaf Certificate, want int) {
	s.Helper()
	s.Eventually(func() error {
		secret, err := kube.Secrets.In(s.Kube, control.Namespace).Get(s.Ctx, keysSecret)
		if apierrors.IsNotFound(err) {
			return Expect(want == 0, "there is no Secret %s", keysSecret)
		}
		s.Must(err)
		entries := Filter(Names(secret.Data), func(name string) bool { return holds(string(secret.Data[name]), leaf) })
		return Expect(len(entries) == want, "the entries %v hold the certificate, want %d", entries, want)
	})
}

func holds(text string, leaf Certificate) bool {
	return strings.Contains(text, strings.TrimSpace(leaf.PEM())) || strings.Contains(text, strings.TrimSpace(leaf.KeyPEM()))
}

func (s site) ociLacks(leaf Certificate) error {
	for name, stored := range s.LoadBalancer().Certificates {
		if stored.PublicCertificate != nil && holds(*stored.PublicCertificate, leaf) {
			return fmt.Errorf("OCI has the certificate as %s", name)
		}
	}
	return nil
}

// proxyAddresses are the backends of a port that is passed through.
func (s site) proxyAddresses(port int) (addresses []string) {
	s.Helper()
	for _, backend := range s.LoadBalancer().BackendSets[ProxySetFor(port)].Backends {
		s.Must(Expect(20000 <= *backend.Port && *backend.Port <= 29999, "the proxy takes port %d on %d", port, *backend.Port))
		addresses = append(addresses, *backend.Name)
	}
	s.Must(Expect(len(addresses) > 0, "port %d has no backend", port))
	return addresses
}

// rollTheProxy returns once no old Pod is left.
func rollTheProxy(s *Scenario) {
	s.Helper()
	system := s.System()
	old := List(system, kube.Pods, control.FallbackPods)
	Patch(system, kube.Deployments, control.Fallback, fmt.Sprintf("spec: {template: {metadata: {annotations: {restarted-by: %s}}}}", s.Namespace))
	for _, pod := range old {
		AwaitGone(system, kube.Pods, pod.Name)
	}
}
