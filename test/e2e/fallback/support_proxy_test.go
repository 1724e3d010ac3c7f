package fallback

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/node"
	. "troupe/test/sandbox/sandboxtest"
)

const proxyReplicas = 2

// awaitProxyPods waits until there are just as many as wanted, and all are ready.
func (s scenario) awaitProxyPods() (pods []*corev1.Pod) {
	s.Helper()
	s.Eventually(func() error {
		pods = List(s.System(), kube.Pods, control.FallbackPods)
		isUnfit := func(pod *corev1.Pod) bool {
			return pod.DeletionTimestamp != nil || !node.HasCondition(pod, corev1.PodReady)
		}
		return errors.Join(
			Equal("Pods of the proxy", len(pods), proxyReplicas),
			Expect(!slices.ContainsFunc(pods, isUnfit), "a Pod of the proxy is unready, or ending"),
		)
	})
	return pods
}

// addressOf takes the name of a port.
func addressOf(pod *corev1.Pod, port string) string {
	ports := pod.Spec.Containers[0].Ports
	named := ports[slices.IndexFunc(ports, func(each corev1.ContainerPort) bool { return each.Name == port })]
	return net.JoinHostPort(pod.Status.PodIP, fmt.Sprint(named.ContainerPort))
}

// leadsTo checks that the default set holds these Pods of the proxy, and no other.
func (g gateway) leadsTo(pods ...*corev1.Pod) error {
	var got, want []string
	for _, backend := range g.defaultSet().Backends {
		got = append(got, *backend.Name)
	}
	for _, pod := range pods {
		want = append(want, addressOf(pod, "https"))
	}
	return Equal("backends of the default set", slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
}

func (s scenario) metricsPage(pod *corev1.Pod, port string) string {
	s.Helper()
	return s.page("http://" + addressOf(pod, port) + "/metrics")
}

func (s scenario) statusPage(pod *corev1.Pod, path string) string {
	s.Helper()
	return s.page("http://" + addressOf(pod, "status") + path)
}

func (s scenario) page(url string) string {
	s.Helper()
	response, err := http.Get(url)
	s.Must(err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	s.Must(errors.Join(err, Equal("status of "+url, response.StatusCode, http.StatusOK)))
	return string(page)
}

// metric adds up a series, which each Pod must have, from the port "status" or "haproxy".
func (s scenario) metric(port, series string) (total int) {
	s.Helper()
	for _, pod := range s.awaitProxyPods() {
		_, rest, found := strings.Cut(s.metricsPage(pod, port), "\n"+series+" ")
		s.Must(Expect(found, "%s has no series %s", pod.Name, series))
		value, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
		s.Must(err)
		total += int(value)
	}
	return total
}
