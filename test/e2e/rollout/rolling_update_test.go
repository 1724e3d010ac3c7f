package rollout

import (
	"errors"
	"maps"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"troupe/test/sandbox/checkout"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/node"
	. "troupe/test/sandbox/sandboxtest"
)

const replicas = 3

func TestRollingUpdateFailsNoRequest(t *testing.T) {
	t.Parallel()
	for _, of := range []flavour{overHTTP, overTCP} {
		t.Run(of.protocol, func(t *testing.T) {
			s := shared(t)
			// The hook is far longer than the two writes that it must outlast, for the sake of a busy machine.
			s.Must(Equal("failed requests", s.failuresDuringUpdate(of, podSpec{gated: true, preStopSeconds: 12}), nil))
		})
	}
}

func TestRollingUpdateWithoutGateOrDelayFailsSomeRequests(t *testing.T) {
	s := shared(t)
	s.Must(Expect(len(s.failuresDuringUpdate(overHTTP, podSpec{})) > 0, "no request failed"))
}

// failuresDuringUpdate replaces each Pod of a Deployment under load, and counts the answers that came from none.
func (s scenario) failuresDuringUpdate(of flavour, spec podSpec) map[string]int {
	s.expose("shop")
	s.applyGateway("web", of, "shop")
	s.Apply(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  replicas: %d
  strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  selector: {matchLabels: {app: shop}}
  template: {metadata: {labels: {app: shop, version: old}}, spec: %s}`, replicas, spec)
	g := s.gateway("web")
	old := s.awaitOnlyPods("version=old", replicas)
	g.awaitAnswers(old...)

	var fresh []string
	answers := g.underLoad(func() {
		Patch(s.Fixture, kube.Deployments, "shop", `spec: {template: {metadata: {labels: {version: new}}}}`)
		fresh = s.awaitOnlyPods("version=new", replicas)
		g.awaitBackends(replicas, 0)
		g.awaitAnswers(fresh...)
	})
	s.Log("answers:", answers)
	s.Must(Expect(slices.ContainsFunc(fresh, func(pod string) bool { return answers[pod] > 0 }), "the load reached no new Pod"))
	maps.DeleteFunc(answers, func(answer string, _ int) bool { return slices.Contains(old, answer) || slices.Contains(fresh, answer) })
	return answers
}

// awaitOnlyPods waits until that many Pods match the selector and are Ready, and there is no other.
func (s scenario) awaitOnlyPods(selector string, count int) (ready []string) {
	s.Helper()
	s.Eventually(func() error {
		ready = nil
		for _, pod := range List(s.Fixture, kube.Pods, selector) {
			if node.HasCondition(pod, corev1.PodReady) {
				ready = append(ready, pod.Name)
			}
		}
		return errors.Join(Equal("ready Pods of "+selector, len(ready), count), Equal("Pods", len(List(s.Fixture, kube.Pods, "")), count))
	})
	return ready
}

func TestSamplesWorkAsTheyAre(t *testing.T) {
	s := shared(t)
	manifests, err := checkout.ReadManifests(Checkout(t).Path("config/samples/rollouts"))
	s.Must(err)
	s.Apply("%s", manifests)
	g := s.gateway("shop")
	s.awaitPolicy("shop", "shop", "True/Accepted")
	g.awaitTuning("HTTP /health 200 every 5000 ms, LEAST_CONNECTIONS, no cookie")
	pods := s.awaitOnlyPods("app=shop", 2)
	g.awaitAnswers(pods...)

	Delete(s.Fixture, kube.Pods, pods[0])
	g.awaitBackends(2, 1)
	for _, pod := range List(s.Fixture, kube.Pods, "") {
		if !slices.Contains(pods, pod.Name) {
			s.awaitGate(pod.Name, "True/Healthy")
		}
	}
}
