package rollout

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

const defaultTuning = "TCP every 10000 ms, ROUND_ROBIN, no cookie"

// policy takes fields of the spec. The target is a Service, which other fields of the reference may follow.
func policy(name, target string, fields ...string) string {
	return fmt.Sprintf(`
apiVersion: oke-gateway-api.jenyay.io/v1
kind: BackendPolicy
metadata: {name: %s}
spec: {targetRefs: [{group: "", kind: Service, name: %s}], %s}`, name, target, strings.Join(fields, ", "))
}

func (s scenario) applyPolicy(name, target string, fields ...string) {
	s.Helper()
	s.Apply("%s", policy(name, target, fields...))
}

// checking is an HTTP check that decides on each result.
func checking(path string, fields ...string) string {
	return fmt.Sprintf("healthCheck: {protocol: HTTP, path: %s, intervalSeconds: 2, retries: 1, %s}", path, strings.Join(fields, ", "))
}

// awaitPolicy waits for the Accepted condition of the policy's one ancestor.
func (s scenario) awaitPolicy(name, gateway, want string) {
	s.Helper()
	s.ConditionsOf("BackendPolicy "+name, func() (int64, []metav1.Condition) {
		policy := Get(s.Fixture, kube.BackendPolicies, name)
		if ancestors := policy.Status.Ancestors; len(ancestors) == 1 && string(ancestors[0].AncestorRef.Name) == gateway {
			return policy.Generation, ancestors[0].Conditions
		}
		return policy.Generation, nil
	}).Await("Accepted=" + want)
}

// tuning is what a policy can change in the backend set.
func (g gateway) tuning() string {
	set := g.set()
	if set.Name == nil {
		return "no backend set"
	}
	check, cookie := *set.HealthChecker.Protocol, "no cookie"
	if check == "HTTP" {
		check = fmt.Sprint(check, " ", *set.HealthChecker.UrlPath, " ", *set.HealthChecker.ReturnCode)
	}
	if own := set.LbCookieSessionPersistenceConfiguration; own != nil {
		cookie = "cookie " + *own.CookieName
	} else if application := set.SessionPersistenceConfiguration; application != nil {
		cookie = "application cookie " + *application.CookieName
	}
	return fmt.Sprintf("%s every %d ms, %s, %s", check, *set.HealthChecker.IntervalInMillis, *set.Policy, cookie)
}

func (g gateway) awaitTuning(want string) {
	g.Helper()
	g.Eventually(func() error { return Equal("the backend set", g.tuning(), want) })
}

// newSession returns the cookie that a first request is given, as NAME=VALUE, and its attributes.
func (g gateway) newSession() (cookie, attributes string) {
	g.Helper()
	response, err := http.Get("http://" + g.Address)
	g.Must(err)
	response.Body.Close()
	cookie, attributes, _ = strings.Cut(response.Header.Get("Set-Cookie"), "; ")
	g.Must(Expect(cookie != "", "no cookie was set"))
	return cookie, attributes
}

func TestHTTPCheckTakesAPodOut(t *testing.T) {
	s := shared(t)
	s.startPods(podSpec{extraPort: 9000}, "well")
	s.startPods(podSpec{}, "ill")
	g := s.serveShop(overHTTP, "ill", "well")
	s.applyPolicy("check", "shop", checking("/status/204", "port: 9000", "expectedStatus: 204"))
	s.awaitPolicy("check", "web", "True/Accepted")
	g.awaitAnswers("well")
	s.applyPolicy("check", "shop", checking("/status/204"))
	g.awaitAnswers("502")
	s.applyPolicy("check", "shop", checking("/health"))
	g.awaitAnswers("ill", "well")
}

func TestIPHashKeepsAClientWithOnePod(t *testing.T) {
	t.Parallel()
	for _, of := range []flavour{overHTTP, overTCP} {
		t.Run(of.protocol, func(t *testing.T) {
			s := shared(t)
			s.startPods(podSpec{}, "a", "b")
			g := s.serveShop(of, "a", "b")
			s.applyPolicy("hash", "shop", "algorithm: IPHash")
			s.awaitPolicy("hash", "web", "True/Accepted")
			s.Eventually(func() error {
				answers := fmt.Sprint(g.answers())
				return Expect(answers == "[a]" || answers == "[b]", "the answers are %s", answers)
			})
			Delete(s.Fixture, kube.BackendPolicies, "hash")
			g.awaitAnswers("a", "b")
		})
	}
}

func TestCookieKeepsAClientWithOnePod(t *testing.T) {
	s := shared(t)
	s.startPods(podSpec{}, "a", "b")
	s.applyPolicy("sticky", "shop", "cookiePersistence: {type: LoadBalancer, name: route, domain: shop.test, path: /cart, maxAgeSeconds: 60}")
	g := s.serveShop(overHTTP, "a", "b")
	cookie, attributes := g.newSession()
	s.Must(Equal("attributes", attributes, "Path=/cart; Domain=shop.test; Max-Age=60; HttpOnly"))
	s.Must(Contains(cookie, "route="))
	first := g.answer("/cart", "Cookie", cookie)
	s.Must(Expect(first == "a" || first == "b", "the answer is %s", first))
	for range 4 {
		s.Must(Equal("Pod", g.answer("/cart", "Cookie", cookie), first))
	}

	s.applyPolicy("sticky", "shop", "cookiePersistence: {type: Application, name: session}")
	g.awaitTuning("TCP every 10000 ms, ROUND_ROBIN, application cookie session")

	s.applyPolicy("sticky", "shop", "cookiePersistence: {secure: true}")
	s.Route("web").Await("Programmed=True/Programmed", "cookiePersistence", "plain HTTP")
	g.awaitTuning(defaultTuning)
}

func TestPortBeatsServiceOldestWinsAndDeletionRestoresDefaults(t *testing.T) {
	s := shared(t)
	s.applyPolicy("older", "shop", "algorithm: LeastConnections", checking("/health"), "cookiePersistence: {name: route}")
	g := s.serveShop(overHTTP, "502") // This outlasts the second in which creation times count.
	s.applyPolicy("newer", "shop", "algorithm: IPHash")
	s.applyPolicy("misaimed", "shop, sectionName: absent", "algorithm: IPHash")
	s.awaitPolicy("older", "web", "True/Accepted")
	s.awaitPolicy("newer", "web", "False/Conflicted")
	s.awaitPolicy("misaimed", "web", "False/TargetNotFound")
	g.awaitTuning("HTTP /health 200 every 2000 ms, LEAST_CONNECTIONS, cookie route")

	s.applyPolicy("port", "shop, sectionName: http", checking("/port"))
	s.awaitPolicy("port", "web", "True/Accepted")
	g.awaitTuning("HTTP /port 200 every 2000 ms, ROUND_ROBIN, no cookie")

	Delete(s.Fixture, kube.BackendPolicies, "port")
	Delete(s.Fixture, kube.BackendPolicies, "older")
	s.awaitPolicy("newer", "web", "True/Accepted")
	g.awaitTuning("TCP every 10000 ms, IP_HASH, no cookie")
	Delete(s.Fixture, kube.BackendPolicies, "newer")
	g.awaitTuning(defaultTuning)
}

func TestInvalidPolicyIsRefused(t *testing.T) {
	s := shared(t)
	for field, reason := range map[string]string{
		"healthCheck: {protocol: TCP, path: /}":                          "only for protocol HTTP",
		"healthCheck: {protocol: TCP, timeoutSeconds: 10}":               "less than intervalSeconds",
		"healthCheck: {protocol: TCP, intervalSeconds: 1801}":            "1800",
		"healthCheck: {protocol: HTTP, path: health}":                    "healthCheck.path",
		"algorithm: Random":                                              "Unsupported value",
		"cookiePersistence: {type: Application}":                         "needs a name",
		"cookiePersistence: {type: Application, name: id, secure: true}": "only for type LoadBalancer",
	} {
		err := s.Kube.Apply(s.Ctx, s.Namespace, policy("invalid", "shop", field))
		if err := Contains(fmt.Sprint(err), reason); err != nil {
			t.Errorf("%s: %v", field, err)
		}
	}
}

func TestRestartWritesNothing(t *testing.T) {
	s := exclusive(t)
	s.applyPolicy("tuned", "shop", "algorithm: IPHash", checking("/health"))
	s.applyPolicy("sticky", "sticky", "cookiePersistence: {maxAgeSeconds: 60}")
	s.applyTimeouts("main: 300")
	s.expose("shop", "sticky")
	s.applyGateway("web", overHTTP, "shop", withTimeouts)
	s.applyGateway("second", overHTTP, "sticky")
	s.startPods(podSpec{gated: true, preStopSeconds: lingering.preStopSeconds}, "leaving", "staying")
	web, second := s.gateway("web"), s.gateway("second")
	s.awaitGate("leaving", "True/Healthy")
	s.awaitGate("staying", "True/Healthy")
	s.deletePod("leaving")
	web.awaitBackends(1, 1)
	s.awaitPolicy("tuned", "web", "True/Accepted")
	s.awaitPolicy("sticky", "second", "True/Accepted")
	second.awaitDriftChecks(2)

	s.Must(s.Sandbox.StopReplica(replica))
	stopped, before := time.Now(), len(web.Writes())+len(second.Writes())
	s.Must(s.Sandbox.StartReplica(replica))
	web.awaitDriftChecks(3)
	s.Must(Equal("writes to OCI", len(web.Writes())+len(second.Writes())-before, 0))
	for _, write := range Fetch(s.Fixture, s.Sandbox.KubernetesWrites) {
		if write.Time.After(stopped) && strings.Contains(write.Path, s.Namespace) {
			t.Errorf("after the restart: %s %s", write.Method, write.Path)
		}
	}
}
