package selftest

import (
	"errors"
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/vishvananda/netlink"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"troupe/test/sandbox/echo"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/network"
	"troupe/test/sandbox/node"
	. "troupe/test/sandbox/sandboxtest"
)

func TestEachPodAnswersOnAnAddressOfItsOwn(t *testing.T) {
	f := parallel(t)
	f.Deploy("shop")
	f.Scale("shop", 3)
	for _, pod := range List(f, kube.Pods, "app=shop") {
		f.Must(answers(pod, "8080"))
	}
}

func TestPodServesItsPorts(t *testing.T) {
	for name, test := range map[string]struct {
		container string
		ports     []string
	}{
		"none declared": {``, []string{"3000"}},
		"several":       {`ports: [{containerPort: 80}, {containerPort: 3001}]`, []string{"80", "3001"}},
		"own setting":   {`env: [{name: HTTP_PORT, value: "9000"}]`, []string{"9000"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := parallel(t)
			applyPod(f, test.container, "")
			pod := awaitCondition(f, corev1.PodReady, true)
			for _, port := range test.ports {
				f.Must(answers(pod, port))
			}
		})
	}
}

func TestReadinessGateHoldsAPodBack(t *testing.T) {
	f := parallel(t)
	applyPod(f, "", `readinessGates: [{conditionType: example.com/gate}]`)
	pod := awaitCondition(f, corev1.ContainersReady, true)
	f.Must(Equal("Ready", node.HasCondition(pod, corev1.PodReady), false))

	pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{Type: "example.com/gate", Status: corev1.ConditionTrue})
	f.Must(kube.Pods.In(f.Kube, f.Namespace).UpdateStatus(f.Ctx, pod))
	f.Must(Equal("the gate", node.HasCondition(awaitCondition(f, corev1.PodReady, true), "example.com/gate"), true))
}

func TestFailingProbeKeepsAPodUnready(t *testing.T) {
	f := parallel(t)
	applyPod(f, `ports: [{name: web, containerPort: 80}], readinessProbe: {httpGet: {port: web, path: /status/503}}`, "")
	f.Eventually(func() error { return answers(Get(f, kube.Pods, "one"), "80") })
	f.Consistently(1500*time.Millisecond, func() error {
		return Equal("Ready", node.HasCondition(Get(f, kube.Pods, "one"), corev1.PodReady), false)
	})
}

func TestAnnotationSwitchesReadiness(t *testing.T) {
	f := parallel(t)
	applyPod(f, `readinessProbe: {httpGet: {port: 3000, path: /health}}`, "")
	for _, ready := range []bool{true, false, true} {
		Patch(f, kube.Pods, "one", fmt.Sprintf(`metadata: {annotations: {%s: "%t"}}`, node.UnreadyAnnotation, !ready))
		f.Must(answers(awaitCondition(f, corev1.PodReady, ready), "3000"))
	}
}

func TestDeletingADeploymentEndsItsPods(t *testing.T) {
	f := parallel(t)
	f.Deploy("shop")
	pod := List(f, kube.Pods, "")[0]
	Delete(f, kube.Deployments, "shop")
	AwaitGone(f, kube.Pods, pod.Name)
	f.Must(Expect(answers(pod, "8080") != nil, "the Pod still answers"))
}

func TestPodServesThroughItsPreStopHook(t *testing.T) {
	f := parallel(t)
	applyPod(f, `lifecycle: {preStop: {exec: {command: [sleep, "3600"]}}}`, "terminationGracePeriodSeconds: 3600")
	pod := awaitCondition(f, corev1.PodReady, true)
	Delete(f, kube.Pods, "one")
	f.Consistently(time.Second, func() error {
		return errors.Join(answers(pod, "3000"), Equal("Ready", node.HasCondition(Get(f, kube.Pods, "one"), corev1.PodReady), true))
	})
	Patch(f, kube.Pods, "one", fmt.Sprintf(`metadata: {annotations: {%s: "true"}}`, node.UnreadyAnnotation))
	awaitCondition(f, corev1.PodReady, false)

	f.Must(kube.Pods.In(f.Kube, f.Namespace).Dynamic.Delete(f.Ctx, "one", metav1.DeleteOptions{GracePeriodSeconds: new(int64(2))}))
	AwaitGone(f, kube.Pods, "one")
}

func TestPodEndsAfterItsPreStopHook(t *testing.T) {
	f := parallel(t)
	applyPod(f, `lifecycle: {preStop: {sleep: {seconds: 1}}}`, "terminationGracePeriodSeconds: 3600")
	awaitCondition(f, corev1.PodReady, true)
	Patch(f, kube.Pods, "one", `metadata: {finalizers: [example.com/witness]}`)
	Delete(f, kube.Pods, "one")
	f.Must(Equal("phase", awaitCondition(f, corev1.PodReady, false).Status.Phase, corev1.PodFailed))
	Patch(f, kube.Pods, "one", `metadata: {finalizers: null}`)
	AwaitGone(f, kube.Pods, "one")
}

func TestNamespaceWithPodsCanBeDeleted(t *testing.T) {
	f := parallel(t)
	f.Deploy("shop")
	Remove(f, kube.Namespaces, f.Namespace)
}

func TestNothingHasARouteOut(t *testing.T) {
	f := parallel(t)
	routes, err := netlink.RouteList(nil, netlink.FAMILY_V4)
	f.Must(err)
	for _, route := range routes {
		f.Must(Equal("route", route.Dst.String(), network.PodRange.String()))
	}
}

func applyPod(f *Fixture, containerFields, specFields string) {
	f.Helper()
	f.Apply(`
apiVersion: v1
kind: Pod
metadata: {name: one}
spec:
  containers: [{name: echo, image: echo, %s}]
  %s`, containerFields, specFields)
}

func awaitCondition(f *Fixture, condition corev1.PodConditionType, want bool) (pod *corev1.Pod) {
	f.Helper()
	f.Eventually(func() error {
		pod = Get(f, kube.Pods, "one")
		return Equal(string(condition), node.HasCondition(pod, condition), want)
	})
	return pod
}

func answers(pod *corev1.Pod, port string) error {
	reply, err := echo.Get("http://" + net.JoinHostPort(pod.Status.PodIP, port))
	return errors.Join(err, Equal("reply", reply, echo.Reply{Status: 200, Pod: pod.Name, Namespace: pod.Namespace, Port: port}))
}
