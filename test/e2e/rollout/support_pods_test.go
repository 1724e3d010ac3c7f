package rollout

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/node"
	. "troupe/test/sandbox/sandboxtest"
)

const gate = "oke-gateway-api.jenyay.io/load-balancer-ready"

// podSpec is a Pod that listens on 8080.
type podSpec struct {
	gated          bool
	preStopSeconds int
	extraPort      int
}

// lingering serves after its deletion until the test kills it.
var lingering = podSpec{preStopSeconds: 3600}

func (p podSpec) String() string {
	ports, gates, hooks := "{containerPort: 8080}", "", ""
	if p.extraPort != 0 {
		ports += fmt.Sprintf(", {containerPort: %d}", p.extraPort)
	}
	if p.gated {
		gates = "{conditionType: " + gate + "}"
	}
	if p.preStopSeconds != 0 {
		hooks = fmt.Sprintf("preStop: {sleep: {seconds: %d}}", p.preStopSeconds)
	}
	return fmt.Sprintf("{terminationGracePeriodSeconds: %d, readinessGates: [%s], containers: [{name: echo, image: echo, ports: [%s], lifecycle: {%s}}]}",
		p.preStopSeconds+30, gates, ports, hooks)
}

// startPods gives each the label app=shop.
func (s scenario) startPods(spec podSpec, names ...string) {
	s.Helper()
	for _, name := range names {
		s.Apply("---\n{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {app: shop}}, spec: %s}", name, spec)
	}
}

func (s scenario) kill(pod string) {
	s.Helper()
	s.Must(kube.Pods.In(s.Kube, s.Namespace).Dynamic.Delete(s.Ctx, pod, metav1.DeleteOptions{GracePeriodSeconds: new(int64(1))}))
}

// expose makes Services for the Pods of app=shop, with the port "http".
func (s scenario) expose(services ...string) {
	s.Helper()
	for _, service := range services {
		s.Apply(`
apiVersion: v1
kind: Service
metadata: {name: %s}
spec: {selector: {app: shop}, ports: [{name: http, port: 80, targetPort: 8080}]}`, service)
	}
}

// gateIs takes a status and a reason, such as "False/Pending". The Pod must be Ready exactly if the gate is open.
func (s scenario) gateIs(name, want string, messageParts ...string) error {
	pod := Get(s.Fixture, kube.Pods, name)
	at := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == gate })
	if at < 0 {
		return fmt.Errorf("Pod %s has no condition for its gate", name)
	}
	found := pod.Status.Conditions[at]
	return errors.Join(
		Equal("the gate of "+name+", which says "+found.Message, fmt.Sprint(found.Status, "/", found.Reason), want),
		Contains(found.Message, messageParts...),
		Equal("Ready", node.HasCondition(pod, corev1.PodReady), found.Status == corev1.ConditionTrue),
	)
}

func (s scenario) awaitGate(pod, want string, messageParts ...string) {
	s.Helper()
	s.Eventually(func() error { return s.gateIs(pod, want, messageParts...) })
}

// deletePod returns once the actor of the Service shop has heard of it.
func (s scenario) deletePod(name string) {
	s.Helper()
	before := s.reconciles("Service")["shop"]
	Delete(s.Fixture, kube.Pods, name)
	s.Eventually(func() error {
		return Expect(s.reconciles("Service")["shop"] > before, "the controller has not noticed")
	})
}

// reconciles counts those of each of the namespace's actors of a kind, by the name of its object.
func (s scenario) reconciles(kind string) map[string]int {
	s.Helper()
	response, err := http.Get(Fetch(s.Fixture, s.Sandbox.Replicas)[0].Console + "/api/actors")
	s.Must(err)
	defer response.Body.Close()
	var actors []struct {
		Kind, Object, Namespace string
		Reconciles              int
	}
	s.Must(json.NewDecoder(response.Body).Decode(&actors))
	counts := map[string]int{}
	for _, actor := range actors {
		if actor.Kind == kind && actor.Namespace == s.Namespace {
			counts[path.Base(actor.Object)] = actor.Reconciles
		}
	}
	return counts
}
