package chart

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	. "troupe/test/sandbox/sandboxtest"
)

func TestOnlyATakeoverGetsItsFlagAndPermissions(t *testing.T) {
	for values, isWanted := range map[string]bool{
		"":                          false,
		"takeover: {enabled: true}": true,
		"{settings: {take-over: true}, namespaces: [shop]}":         true,
		"{takeover: {enabled: true}, settings: {take-over: false}}": false,
	} {
		rendered := run(t, "helm", templateArgs(t, values)...)
		for _, part := range []string{"--take-over=true", "[gateway-configs]", "[deployments]"} {
			Must(t, Equal(fmt.Sprintf("%s with %q", part, values), strings.Contains(rendered, part), isWanted))
		}
	}
}

// The config in that Secret says key_file=/etc/oci/key.pem.
func TestTheOldSecretIsMountedWhereItWas(t *testing.T) {
	pod := renderPod(t, "takeover: {enabled: true}").Spec
	Must(t, Equal("Secret", pod.Volumes[0].Secret.SecretName, "oci-api-key"))
	Must(t, Equal("keys left out", pod.Volumes[0].Secret.Items, nil))
	Must(t, Equal("folder", pod.Containers[0].VolumeMounts[0].MountPath, "/etc/oci"))
}

func TestOldValuesThatCanWorkDo(t *testing.T) {
	const values = `
nameOverride: ""
fullnameOverride: ""
reconcile: {drift-interval: 5m}
serviceAccount: {create: true, name: "", annotations: {team: edge}}
deployment: {enabled: true, image: {tag: ""}, nodeSelector: {}, tolerations: [], affinity: {}}`
	Must(t, Equal("annotation", only[corev1.ServiceAccount](t, render(t, values), "ServiceAccount").Annotations["team"], "edge"))
	Must(t, hasFlags(renderPod(t, values).Spec, "--drift-interval=5m"))
	Must(t, hasFlags(renderPod(t, values+"\nsettings: {drift-interval: 0}").Spec, "--drift-interval=0"))
}

func TestOtherOldValuesNameTheirReplacements(t *testing.T) {
	output, err := attempt(t, "helm", templateArgs(t, `
nameOverride: edge
fullnameOverride: edge
serviceAccount: {create: false, name: edge}
deployment:
  enabled: false
  image: {repository: example.com/old, tag: v0.8.0, pullPolicy: Always}
  resources: {limits: {cpu: 200m}}
  nodeSelector: {pool: edge}
  tolerations: [{key: edge}]
  affinity: {nodeAffinity: {}}`)...)
	Must(t, Expect(err != nil, "they are accepted"))
	Must(t, Contains(output, " nameOverride: use the release's name", "fullnameOverride: use the release's name",
		"serviceAccount.name: use the release's name", "serviceAccount.create: use serviceAccount.annotations",
		"deployment.enabled: use replicas=0"))
	for _, name := range []string{"image.repository", "image.tag", "image.pullPolicy", "resources", "nodeSelector", "tolerations", "affinity"} {
		Must(t, Contains(output, fmt.Sprintf("deployment.%[1]s: use %[1]s", name)))
	}
}

func TestMistypedOldValuesAreNamed(t *testing.T) {
	for values, name := range map[string]string{
		"deployment: {replicaCount: 3}":      "replicaCount",
		"reconcile: {drift-interval: often}": "drift-interval",
		"reconcile: {log-level: debug}":      "log-level",
	} {
		output, err := attempt(t, "helm", templateArgs(t, values)...)
		Must(t, Expect(err != nil, "%s is accepted", values))
		Must(t, Contains(output, "schema", name))
	}
}
