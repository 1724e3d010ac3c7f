package rollout

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/node"
	. "troupe/test/sandbox/sandboxtest"
)

var gated = podSpec{gated: true}

func TestUnhealthyPodStaysGatedAndAnOpenGateNeverCloses(t *testing.T) {
	s := shared(t)
	s.applyPolicy("check", "shop", checking("/status/503"))
	g := s.serveShop(overHTTP, "502")
	s.startPods(gated, "one")
	s.awaitGate("one", "False/Pending", g.LoadBalancerID(), "CRITICAL")
	s.Consistently(aWhile, func() error { return s.gateIs("one", "False/Pending") })

	s.applyPolicy("check", "shop", checking("/health"))
	s.awaitGate("one", "True/Healthy")
	s.Must(g.answersAre("one"))

	s.applyPolicy("check", "shop", checking("/status/503"))
	g.awaitAnswers("502")
	s.Consistently(aWhile, func() error { return s.gateIs("one", "True/Healthy") })
}

// The Pod is behind two Services, so that only the second load balancer's check fails.
func TestGateWaitsForEveryLoadBalancer(t *testing.T) {
	t.Parallel()
	for _, second := range []flavour{overHTTP, overTCP} {
		t.Run(second.protocol, func(t *testing.T) {
			s := shared(t)
			s.expose("strict")
			s.applyPolicy("check", "strict", checking("/status/503"))
			s.applyGateway("second", second, "strict")
			easy, strict := s.serveShop(overHTTP, "502"), s.gateway("second")
			s.startPods(gated, "one")
			easy.awaitAnswers("one")
			s.awaitGate("one", "False/Pending", strict.LoadBalancerID(), "CRITICAL")
			s.Consistently(aWhile, func() error { return s.gateIs("one", "False/Pending") })

			s.applyPolicy("check", "strict", checking("/health"))
			s.awaitGate("one", "True/Healthy")
			s.Must(strict.answersAre("one"))
		})
	}
}

func TestUnusedGatedPodsAreReleasedAndOnlyGatedPodsHaveActors(t *testing.T) {
	s := shared(t)
	s.expose("shop")
	s.startPods(podSpec{}, "ungated")
	s.startPods(gated, "unrouted")
	s.Apply("---\n{apiVersion: v1, kind: Pod, metadata: {name: unexposed}, spec: %s}", gated)
	s.awaitGate("unrouted", "True/NotUsed")
	s.awaitGate("unexposed", "True/NotUsed")
	actors := func() []string { return slices.Sorted(maps.Keys(s.reconciles("Pod"))) }
	s.Must(Equal("Pods with an actor", actors(), []string{"unexposed", "unrouted"}))

	Remove(s.Fixture, kube.Pods, "unexposed")
	s.Eventually(func() error { return Equal("Pods with an actor", actors(), []string{"unrouted"}) })
}

func TestGateIsLeftToTheInstallationThatUsesThePod(t *testing.T) {
	s := shared(t)
	s.expose("shop")
	s.applyGateway("theirs", flavour{"another", "HTTP", "HTTPRoute"}, "shop")
	record := fmt.Sprintf(`{"controller": "example.com/another", "gatewayUid": %q}`, Get(s.Fixture, kube.Gateways, "theirs").UID)
	Patch(s.Fixture, kube.Gateways, "theirs", fmt.Sprintf("metadata: {annotations: {%s: %q}}", LoadBalancerKey, record))
	s.startPods(gated, "theirs")
	has := func(condition corev1.PodConditionType) bool {
		return node.HasCondition(Get(s.Fixture, kube.Pods, "theirs"), condition)
	}
	s.Eventually(func() error { return Expect(has(corev1.ContainersReady), "the Pod has not started") })

	// Were both taken for unused, the younger would be released last.
	s.Apply("---\n{apiVersion: v1, kind: Pod, metadata: {name: younger}, spec: %s}", gated)
	s.awaitGate("younger", "True/NotUsed")
	s.Must(Expect(!has(gate), "the gate of another installation's Pod was opened"))
}
