package chart

import (
	"cmp"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/identity"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

func renderTestPod(t *testing.T, values string) *corev1.Pod {
	t.Helper()
	objects, err := kube.Parse(run(t, "helm", "template", "troupe", chartDir(t), "--namespace=troupe-system", valuesFlag(t, values)))
	Must(t, err)
	return only[corev1.Pod](t, objects, "Pod")
}

func TestTestPodIsTheControllersButForItsCommand(t *testing.T) {
	const values = `
ec2: {enabled: true, secretName: aws}
console: {tokenSecretName: token}
settings: {oci-profile: MINE}
imagePullSecrets: [{name: pull}]
nodeSelector: {pool: edge}
tolerations: [{key: edge}]
priorityClassName: high
affinity:
  nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: [{key: name}]}]}}
  podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: node}]}
podLabels: {team: edge, app.kubernetes.io/name: troupe}
podAnnotations: {note: mine}
env: [{name: HTTPS_PROXY, value: proxy}]
volumes: [{name: ca, configMap: {name: ca}}]
volumeMounts: [{name: ca, mountPath: /ca}]`
	pod, want := renderTestPod(t, values), renderPod(t, values).Spec
	want.RestartPolicy, want.ActiveDeadlineSeconds = corev1.RestartPolicyNever, pod.Spec.ActiveDeadlineSeconds
	want.TerminationGracePeriodSeconds, want.TopologySpreadConstraints, want.Affinity.PodAntiAffinity = nil, nil, nil
	container := &want.Containers[0]
	container.Name, container.Args[0] = "doctor", "doctor"
	container.Ports, container.LivenessProbe, container.ReadinessProbe = nil, nil, nil
	Must(t, Equal("the Pod", pod.Spec.String(), want.String()))

	Must(t, Equal("hook", pod.Annotations["helm.sh/hook"], "test"))
	Must(t, Equal("the user's metadata", []string{pod.Labels["team"], pod.Annotations["note"]}, []string{"edge", "mine"}))
	Must(t, Equal("the label that every selector has", pod.Labels["app.kubernetes.io/name"], "troupe-doctor"))
}

const checkedRelease = "checked"

// The release's Pods really run, with nothing but what the chart gives them.
func TestHelmTestRunsDoctor(t *testing.T) {
	r := release{Fixture: New(t)}
	Patch(r.Fixture, kube.Namespaces, r.Namespace, `metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}`)
	key, err := r.Sandbox.IssueCredential(identity.Request{Caller: "checked", Kind: identity.APIKey})
	r.Must(err)
	r.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: oci-api-key}, stringData: {config: %q, key.pem: %q}}`,
		key.Profile("DEFAULT", "key.pem"), key.PrivateKey)
	r.helm("install", checkedRelease, chartDir(t), "--wait", valuesFlag(t, fmt.Sprintf(`
replicas: 1
crds: {install: false}
fallback: {replicas: 1}
settings: {controller-name: example.com/checked, proxy-drain-time: 0s}
gatewayClass: {create: true, name: checked, config: {compartmentId: %s, subnetIds: [%s]}}`, control.CompartmentID, control.SubnetID)))
	r.Cleanup(func() { r.helm("uninstall", checkedRelease) })
	r.Must(Contains(r.helm("test", checkedRelease, "--logs"), "Succeeded", "credentials", "network-rules"))

	r.kubectl("delete", "rolebinding", checkedRelease+"-troupe-lease")
	r.Eventually(func() error {
		output, err := attempt(t, "helm", "test", checkedRelease, "--logs", "--namespace", r.Namespace)
		return cmp.Or(Expect(err != nil, "the test passes:\n%s", output), Contains(output, "rbac", "leases"))
	})
}
