package chart

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

func renderProxyPod(t *testing.T, values string) corev1.PodTemplateSpec {
	t.Helper()
	return only[appsv1.Deployment](t, renderProxy(t, values), "Deployment").Spec.Template
}

func TestProxyIsOnUnlessTakingOver(t *testing.T) {
	for values, isWanted := range map[string]bool{
		"":                            true,
		"fallback: {enabled: false}":  false,
		"takeover: {enabled: true}":   false,
		"settings: {take-over: true}": false,
		"settings: {fallback: false}": false,
		"{takeover: {enabled: true}, fallback: {enabled: true}}":                       true,
		"{fallback: {enabled: false}, settings: {fallback: true}}":                     true,
		"{ec2: {enabled: true}, gateway: {enabled: false}, fallback: {enabled: true}}": false,
	} {
		all := renderAll(t, values)
		Must(t, Equal("objects with "+values, slices.ContainsFunc(all, isOfTheProxy), isWanted))
		for _, part := range []string{"--fallback=true", "resources:[configmaps secrets] verbs:[create]"} {
			Must(t, Equal(fmt.Sprintf("%s with %q", part, values), strings.Contains(all.text(), part), isWanted))
		}
	}
}

func TestProxyDefaultsSuitProduction(t *testing.T) {
	objects := renderProxy(t, "")
	deployment := only[appsv1.Deployment](t, objects, "Deployment").Spec
	pod := deployment.Template.Spec
	Must(t, Equal("replicas", *deployment.Replicas, 2))
	Must(t, Equal("unavailable", deployment.Strategy.RollingUpdate.MaxUnavailable.IntValue(), 0))
	Must(t, Equal("non-root", *pod.SecurityContext.RunAsNonRoot, true))
	Must(t, Equal("read-only", *pod.Containers[0].SecurityContext.ReadOnlyRootFilesystem, true))
	Must(t, Equal("ServiceAccount", pod.ServiceAccountName, only[corev1.ServiceAccount](t, objects, "ServiceAccount").Name))
	Must(t, Equal("spread Pods", pod.TopologySpreadConstraints[1].LabelSelector, deployment.Selector))
	Must(t, Equal("keys", pod.Volumes[0].Secret.Items, []corev1.KeyToPath{{Key: "tls.crt", Path: "tls.crt"}, {Key: "tls.key", Path: "tls.key"}}))
	Must(t, lacks(pod.String(), "oci-api-key", "--oci-"))
}

func TestSelectorsKeepTheTwoKindsOfPodApart(t *testing.T) {
	const values = "{serviceMonitor: {enabled: true}, fallback: {podLabels: {app.kubernetes.io/name: troupe}}}"
	check := func(objects manifests, own, other corev1.PodTemplateSpec) {
		for _, selector := range []map[string]string{
			only[appsv1.Deployment](t, objects, "Deployment").Spec.Selector.MatchLabels,
			only[policyv1.PodDisruptionBudget](t, objects, "PodDisruptionBudget").Spec.Selector.MatchLabels,
			only[corev1.Service](t, objects, "Service").Spec.Selector,
		} {
			Must(t, selects(selector, own.Labels))
			Must(t, Expect(selects(selector, other.Labels) != nil, "%v selects %v", selector, other.Labels))
		}
	}
	controller, proxy := renderPod(t, values), renderProxyPod(t, values)
	check(render(t, values), controller, proxy)
	check(renderProxy(t, values), proxy, controller)
}

func TestProxyFollowsTheSettings(t *testing.T) {
	const values = `
namespaces: [shop]
fallback: {serviceType: NodePort}
settings: {controller-name: example.com/edge, fallback-service: mine, lease-namespace: locks, drift-interval: 1m,
  proxy-address: ":9443", proxy-metrics-address: off, proxy-drain-time: 2m, metrics-address: ":9100",
  proxy-access-log: all, proxy-memory-mib: 1048576}`
	objects, controller := renderProxy(t, values), renderPod(t, values).Spec
	pod, service := renderProxyPod(t, values).Spec, only[corev1.Service](t, objects, "Service")
	Must(t, hasFlags(pod, "--controller-name=example.com/edge", "--namespaces=shop", "--fallback-service=mine", "--proxy-metrics-address=off"))
	Must(t, hasFlags(pod, "--proxy-access-log=all", "--proxy-memory-mib=1048576"))
	Must(t, hasFlags(controller, "--fallback-service=mine"))
	Must(t, lacks(pod.String(), "drift-interval"))
	Must(t, lacks(controller.String(), "--proxy-"))
	Must(t, Equal("ports", pod.Containers[0].Ports, []corev1.ContainerPort{{Name: "https", ContainerPort: 9443}, {Name: "status", ContainerPort: 9100}}))
	Must(t, Equal("grace period", *pod.TerminationGracePeriodSeconds, 745))
	Must(t, Equal("Service", []any{service.Namespace, service.Name, service.Spec.Type}, []any{"locks", "mine", "NodePort"}))
	Must(t, Equal("Secret", pod.Volumes[0].Secret.SecretName, "mine"))
}

func TestLongestReleaseNameFitsAService(t *testing.T) {
	rendered, err := kube.Parse(run(t, "helm", "template", strings.Repeat("a", 53), chartDir(t), valuesFlag(t, "")))
	Must(t, err)
	Must(t, Equal("length", len(only[corev1.Service](t, rendered, "Service").Name), 63))
}

func TestProxyInheritsTheChoiceOfNodes(t *testing.T) {
	pod := renderProxyPod(t, `
imagePullSecrets: [{name: my-pull-secret}]
nodeSelector: {pool: their-pool}
tolerations: [{key: my-taint}]
podLabels: {team: their-label}
env: [{name: AWS_REGION, value: their-variable}]
affinity:
  nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: [{key: my-field}]}]}}
  podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: their-key}]}
fallback: {nodeSelector: {pool: my-pool}, podLabels: {team: my-label}, podAnnotations: {note: my-annotation}}`)
	Must(t, Contains(pod.String(), "my-pull-secret", "my-pool", "my-taint", "my-field", "my-label", "my-annotation"))
	Must(t, lacks(pod.String(), "their-"))
}

func TestProxyMayOnlyReadAndNoSecretButItsKeys(t *testing.T) {
	keySecrets := []string{"troupe-fallback-keys"}
	for index := 1; index < 16; index++ {
		keySecrets = append(keySecrets, fmt.Sprint("troupe-fallback-keys-", index))
	}
	for values, count := range map[string]int{"": 2, "namespaces: [shop]": 4} {
		objects := renderProxy(t, values)
		roles := slices.Concat(objects.ofKind("ClusterRole"), objects.ofKind("Role"))
		Must(t, Equal("roles", len(roles), count))
		Must(t, lacks(roles.text(), "pods", "*"))
		for _, object := range roles {
			role, err := kube.Decode[rbacv1.Role](object)
			Must(t, err)
			for _, rule := range role.Rules {
				isWrite := func(verb string) bool { return verb != "get" && verb != "list" && verb != "watch" }
				Must(t, Expect(!slices.ContainsFunc(rule.Verbs, isWrite), "the proxy may %v %v", rule.Verbs, rule.Resources))
				if slices.Contains(rule.Resources, "secrets") {
					Must(t, Equal("its Secrets", []any{object.GetKind(), rule.Verbs, rule.ResourceNames},
						[]any{"Role", []string{"get"}, keySecrets}))
				}
			}
		}
	}
}

// admitted describes, by port, whom the proxy's NetworkPolicy lets in.
func admitted(t *testing.T, values string) map[string][]string {
	policy := only[networkingv1.NetworkPolicy](t, renderProxy(t, values), "NetworkPolicy").Spec
	Must(t, selects(policy.PodSelector.MatchLabels, renderProxyPod(t, values).Labels))
	peers := map[string][]string{}
	for _, rule := range policy.Ingress {
		for _, port := range rule.Ports {
			name := port.Port.String()
			if port.EndPort != nil {
				name += fmt.Sprint("-", *port.EndPort)
			}
			peers[name] = append(peers[name], describePeers(rule.From)...)
		}
	}
	return peers
}

func describePeers(peers []networkingv1.NetworkPolicyPeer) (described []string) {
	if len(peers) == 0 {
		return []string{"anyone"}
	}
	for _, peer := range peers {
		if peer.IPBlock != nil {
			described = append(described, peer.IPBlock.CIDR)
		} else {
			described = append(described, metav1.FormatLabelSelector(peer.NamespaceSelector)+" "+metav1.FormatLabelSelector(peer.PodSelector))
		}
	}
	return described
}

func TestNetworkPolicyAdmitsWhomItShould(t *testing.T) {
	const controller = "kubernetes.io/metadata.name=troupe-system app.kubernetes.io/instance=troupe,app.kubernetes.io/name=troupe"
	const anyPod, scraper = "<none> <none>", "team=metrics <none>"
	Must(t, Equal("by default", admitted(t, ""), map[string][]string{"https": {"anyone"}, "20000-29999": {"anyone"}, "status": {controller}}))
	Must(t, Equal("with a monitor", admitted(t, "serviceMonitor: {enabled: true}"),
		map[string][]string{"https": {"anyone"}, "20000-29999": {"anyone"}, "status": {controller, anyPod}, "haproxy": {anyPod}}))
	Must(t, Equal("narrowed", admitted(t, `
serviceMonitor: {enabled: true}
fallback: {networkPolicy: {trafficCIDRs: [10.0.20.0/24, "fd00::/64"], metricsFrom: [{namespaceSelector: {matchLabels: {team: metrics}}}]}}`),
		map[string][]string{"https": {"10.0.20.0/24", "fd00::/64"}, "20000-29999": {"10.0.20.0/24", "fd00::/64"}, "status": {controller, scraper}, "haproxy": {scraper}}))
	Must(t, Equal("when off", len(renderProxy(t, "fallback: {networkPolicy: {enabled: false}}").ofKind("NetworkPolicy")), 0))
}

func TestPodMonitorLeadsToBothMetricsPorts(t *testing.T) {
	const values = "serviceMonitor: {enabled: true, labels: {release: prometheus}}"
	monitors, pod := renderProxy(t, values).ofKind("PodMonitor"), renderProxyPod(t, values)
	Must(t, Equal("monitors", len(monitors), 1))
	selector, _, _ := unstructured.NestedStringMap(monitors[0].Object, "spec", "selector", "matchLabels")
	Must(t, selects(selector, pod.Labels))
	Must(t, Equal("label", monitors[0].GetLabels()["release"], "prometheus"))
	Must(t, Equal("ports", slices.Sorted(maps.Keys(portsOf(pod.Spec))), []string{"haproxy", "https", "status"}))
	Must(t, Contains(monitors.text(), "port:haproxy", "port:status", "replacement:troupe-fallback targetLabel:job"))
	Must(t, Contains(renderRules(t, ""), `job="troupe-fallback"`))
	Must(t, lacks(renderRules(t, "fallback: {enabled: false}"), "Fallback"))
}

func portsOf(pod corev1.PodSpec) map[string]int32 {
	ports := map[string]int32{}
	for _, port := range pod.Containers[0].Ports {
		ports[port.Name] = port.ContainerPort
	}
	return ports
}
