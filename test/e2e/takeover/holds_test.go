package takeover

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

const oldName = "oke-gateway-api-controller"

func TestNothingIsClaimedWithoutTheFlagOrWhileTheOldControllerRuns(t *testing.T) {
	s := replay(t, "news")
	before, c := s.snapshot(), s.install()

	c.start()
	s.Apply("{apiVersion: %s, kind: Gateway, metadata: {name: own}, spec: {gatewayClassName: %s, listeners: [{name: http, port: 80, protocol: HTTP}]}}",
		gatewayAPI, control.Class)
	s.Eventually(func() error {
		return Expect(len(Get(s.Fixture, kube.Gateways, "own").Status.Addresses) > 0, "the controller is not at work")
	})
	Remove(s.Fixture, kube.Gateways, "own")
	s.expectUntouched(before)
	for _, path := range c.kubernetesWrites() {
		s.Must(Expect(!strings.Contains(path, gatewayName) && !strings.Contains(path, "oke-alb"), "it wrote to %s", path))
	}

	// Installed with nameOverride, it is known by its image alone, even in a namespace that Troupe does not serve.
	elsewhere := New(t)
	elsewhere.Apply(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: renamed}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: renamed}}
  template:
    metadata: {labels: {app.kubernetes.io/name: renamed}}
    spec: {containers: [{name: controller, image: "example.com/%s:v0.8.0"}]}`, oldName)
	c.start("--take-over", "--namespaces=news")
	s.Must(Contains(s.await(takenOver, "False/OldControllerRunning"), elsewhere.Namespace+"/renamed"))
	s.expectUntouched(before)
	planned := c.plan()
	s.Must(Expect(len(planned.Writes) > 0, "plan did not look past the old controller: %s", planned.text))

	// A Pod that is on its way out may still be writing.
	elsewhere.Apply(`
apiVersion: v1
kind: Pod
metadata: {name: leaving, labels: {app.kubernetes.io/name: %s}}
spec:
  terminationGracePeriodSeconds: 600
  containers: [{name: controller, image: mirror, lifecycle: {preStop: {sleep: {seconds: 600}}}}]`, oldName)
	s.Eventually(func() error { return Equal("phase", Get(elsewhere, kube.Pods, "leaving").Status.Phase, "Running") })
	Delete(elsewhere, kube.Pods, "leaving")
	Patch(elsewhere, kube.Deployments, "renamed", "spec: {replicas: 0}")
	s.Eventually(func() error {
		return Equal("Pods", len(List(elsewhere, kube.Pods, "app.kubernetes.io/name=renamed")), 0)
	})
	s.expectUntouched(before)
	s.await(takenOver, "False/OldControllerRunning")

	s.underLoad(answers{"http://a.example.com/today": "site"}, func() {
		s.Must(kube.Pods.In(s.Kube, elsewhere.Namespace).Dynamic.Delete(s.Ctx, "leaving", *metav1.NewDeleteOptions(0)))
		s.awaitTakeover()
		s.expectWritesOf(planned)
	})

	// If it comes back, Troupe stands still again.
	Patch(elsewhere, kube.Deployments, "renamed", "spec: {replicas: 1}")
	s.await(takenOver, "False/OldControllerRunning")
	Remove(s.Fixture, kube.HTTPRoutes, "site")
	s.Consistently(quiet, func() error { return Equal("writes to OCI", len(s.writes()), len(planned.Writes)) })
	Remove(elsewhere, kube.Deployments, "renamed")
	s.Eventually(func() error { return Equal("answer", s.AnswerTo("http://a.example.com/today"), badGateway) })
}

func TestRulesThatWouldBeLostHoldUntilTheyAreMended(t *testing.T) {
	s := replay(t, "blog")
	before, c := s.snapshot(), s.install()
	refused := []string{"blog/rewritten", "blog/borrowed", "library/guest"}

	planned := c.plan()
	s.Must(Equal("exit status of plan", planned.status, 1))
	s.Must(Equal("planned writes", s.describeWrites(planned.Writes), ""))
	s.Must(Contains(planned.text, refused...))

	s.underLoad(answers{
		"http://a.example.com/posts":   "posts",
		"http://a.example.com/archive": "archive",
		"http://a.example.com/books":   "books",
		"http://a.example.com/loans":   "books",
	}, func() {
		c.start("--take-over")
		message := s.await(takenOver, "False/RulesWouldBeLost")
		s.Must(Contains(message, refused...))
		s.Must(Expect(!strings.Contains(message, "blog/posts"), "a rule that stays is listed: %s", message))
		s.expectUntouched(before)

		Patch(s.Fixture, kube.HTTPRoutes, "rewritten", "spec: {rules: [{matches: [{path: {value: /archive}}], backendRefs: [{name: archive, port: 8080}]}]}")
		s.In("library").Apply(`
apiVersion: %s
kind: ReferenceGrant
metadata: {name: blog}
spec: {from: [{group: gateway.networking.k8s.io, kind: HTTPRoute, namespace: blog}], to: [{group: "", kind: Service}]}`, gatewayAPI)
		s.Eventually(func() error {
			message := s.await(takenOver, "False/RulesWouldBeLost")
			return Expect(!strings.Contains(message, "rewritten") && !strings.Contains(message, "borrowed"), "mended, but listed: %s", message)
		})
		s.Must(Equal("writes to OCI", s.describeWrites(s.writes()), ""))

		Patch(s.Fixture, kube.Gateways, gatewayName, "spec: {listeners: [{name: http, port: 80, protocol: HTTP, allowedRoutes: {namespaces: {from: All}}}]}")
		s.awaitTakeover()
		s.expectNoCopies()
	})
}

func TestAnAnnotationAcceptsTheLoss(t *testing.T) {
	s := replay(t, "wiki")
	c := s.install()
	s.Expect(answers{"http://a.example.com/history": "history", "http://a.example.com/drafts?mine=1": badGateway})

	s.underLoad(answers{"http://a.example.com/pages": "pages"}, func() {
		s.acceptLostRules("false")
		c.start("--take-over")
		s.Must(Contains(s.await(takenOver, "False/RulesWouldBeLost"), "wiki/rewritten"))
		s.acceptLostRules("true")
		s.awaitTakeover("rewritten")
		s.expectNoCopies("wiki-history-8080")
	})
	// The old controller refused the match on a query, after it had made the route's set.
	s.Expect(answers{"http://a.example.com/history": badGateway, "http://a.example.com/drafts?mine=1": "drafts"})
	parents := Get(s.Fixture, kube.HTTPRoutes, "rewritten").Status.Parents
	s.Must(Expect(len(parents) == 1 && meta.IsStatusConditionFalse(parents[0].Conditions, "Accepted"), "the lost route has %v", parents))
	Remove(s.Fixture, kube.HTTPRoutes, "rewritten")
}

func (s *site) acceptLostRules(value string) {
	s.Helper()
	Patch(s.Fixture, kube.Gateways, gatewayName, `metadata: {annotations: {`+ourGroup+`/accept-lost-rules: "`+value+`"}}`)
}
