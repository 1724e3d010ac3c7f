package chart

import (
	"cmp"
	"fmt"
	"net/http"

	corev1 "k8s.io/api/core/v1"

	"troupe/test/sandbox/echo"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/node"
	. "troupe/test/sandbox/sandboxtest"
)

// checkProxy needs a served Gateway. The Pods really run the proxy, with the release's permissions.
func (r release) checkProxy(controllerURL string) {
	r.expectPermissions(proxyName, map[string]string{
		"watch httproutes -n " + r.apps.Namespace: "yes",
		"watch httproutes -n default":             "no",
		"get secrets -n " + r.Namespace:           "no",
		"get secrets -n " + r.apps.Namespace:      "no",
	})
	r.awaitRollout(proxyName)
	r.apps.Apply(`
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: proxied}
spec:
  parentRefs: [{name: web}]
  rules: [{matches: [{method: GET, path: {value: /broken}}], backendRefs: [{name: missing, port: 80}]}]`)
	r.awaitStatus("http://"+Get(r.apps, kube.Gateways, "web").Status.Addresses[0].Value+"/broken", http.StatusInternalServerError)

	pod := List(r.Fixture, kube.Pods, "app.kubernetes.io/name="+proxyLabel)[0]
	for _, port := range []string{"status", "haproxy"} {
		r.awaitStatus(fmt.Sprintf("http://%s:%d/metrics", pod.Status.PodIP, portsOf(pod.Spec)[port]), http.StatusOK)
	}
	r.checkQueriesNameRealMetrics(controllerURL)
	r.crashAndRestart(pod.Name)
	r.endGracefully(pod.Name)
	Remove(r.apps, kube.HTTPRoutes, "proxied")
}

func (r release) awaitStatus(url string, want int) {
	r.Helper()
	r.Eventually(func() error {
		reply, err := echo.Get(url)
		if reply.Status == want {
			return nil // It need not be an echo server's.
		}
		return cmp.Or(err, Equal("status of "+url, reply.Status, want))
	})
}

// crashAndRestart leaves the new process what the old one wrote in its emptyDir.
func (r release) crashAndRestart(pod string) {
	for _, isCrashed := range []bool{true, false} {
		Patch(r.Fixture, kube.Pods, pod, fmt.Sprintf(`metadata: {annotations: {%s: "%v"}}`, node.CrashedAnnotation, isCrashed))
		r.Eventually(func() error {
			return Equal("ready", node.HasCondition(Get(r.Fixture, kube.Pods, pod), corev1.PodReady), !isCrashed)
		})
	}
	r.Must(Equal("restarts", Get(r.Fixture, kube.Pods, pod).Status.ContainerStatuses[0].RestartCount, 1))
}

// endGracefully shows that the grace period outlasts the drain. A finalizer keeps the Pod's last status.
func (r release) endGracefully(pod string) {
	Patch(r.Fixture, kube.Pods, pod, `metadata: {finalizers: [sandbox.test/hold]}`)
	Delete(r.Fixture, kube.Pods, pod)
	r.Eventually(func() error { return Equal("phase", Get(r.Fixture, kube.Pods, pod).Status.Phase, corev1.PodSucceeded) })
	Patch(r.Fixture, kube.Pods, pod, `metadata: {finalizers: null}`)
}
