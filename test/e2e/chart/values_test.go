package chart

import (
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
	"sigs.k8s.io/yaml"

	. "troupe/test/sandbox/sandboxtest"
)

func renderPod(t *testing.T, values string) corev1.PodTemplateSpec {
	t.Helper()
	return only[appsv1.Deployment](t, render(t, values), "Deployment").Spec.Template
}

func TestDefaultsSuitProduction(t *testing.T) {
	objects := render(t, "")
	deployment := only[appsv1.Deployment](t, objects, "Deployment")
	pod := deployment.Spec.Template.Spec
	container := pod.Containers[0]
	Must(t, Equal("replicas", *deployment.Spec.Replicas, 2))
	Must(t, Equal("disruption budgets", len(objects.ofKind("PodDisruptionBudget")), 1))
	Must(t, Equal("non-root", *pod.SecurityContext.RunAsNonRoot, true))
	Must(t, Equal("read-only", *container.SecurityContext.ReadOnlyRootFilesystem, true))
	Must(t, Equal("liveness", container.LivenessProbe.HTTPGet.Path, "/healthz"))
	Must(t, Equal("readiness", container.ReadinessProbe.HTTPGet.Path, "/readyz"))
	Must(t, Equal("requests and limits", len(container.Resources.Requests)+len(container.Resources.Limits), 4))
	Must(t, Equal("spread constraints", len(pod.TopologySpreadConstraints), 2))
	for _, constraint := range pod.TopologySpreadConstraints {
		Must(t, Equal("spread Pods", constraint.LabelSelector, deployment.Spec.Selector))
	}
}

func TestImageHasTheProgramsVersion(t *testing.T) {
	version := strings.Fields(troupe(t, "version"))[1]
	Must(t, Equal("image", renderPod(t, "").Spec.Containers[0].Image, repository+":"+version))
}

func TestOnlyAConfigFileNeedsTheSecret(t *testing.T) {
	pod := renderPod(t, "oci: {secretName: mine}").Spec
	Must(t, Equal("Secret", pod.Volumes[0].Secret.SecretName, "mine"))
	Must(t, hasFlags(pod, "--oci-config-file="+pod.Containers[0].VolumeMounts[0].MountPath+"/config"))

	for _, auth := range []string{"instance-principal", "workload-identity"} {
		pod := renderPod(t, fmt.Sprintf("oci: {auth: %s, region: emu-1}", auth)).Spec
		Must(t, Equal("volumes", pod.Volumes, nil))
		Must(t, hasFlags(pod, "--oci-auth="+auth, "--oci-region=emu-1"))
	}
}

func TestObjectsFollowTheSettings(t *testing.T) {
	objects := render(t, `
gatewayClass: {create: true}
settings: {metrics-address: ":9100", controller-name: example.com/edge, drift-interval: 0, lease-name: mine, lease-namespace: locks}`)
	pod := only[appsv1.Deployment](t, objects, "Deployment").Spec.Template.Spec
	Must(t, hasFlags(pod, "--metrics-address=:9100", "--drift-interval=0", "--lease-name=mine"))
	Must(t, Equal("port", pod.Containers[0].Ports[0].ContainerPort, 9100))

	class := only[gatewayv1.GatewayClass](t, objects, "GatewayClass")
	Must(t, Equal("controller", class.Spec.ControllerName, "example.com/edge"))
	Must(t, Equal("parameters", class.Spec.ParametersRef, nil))
	Must(t, Contains(fmt.Sprint(objects.ofKind("Role")[0].Object), "namespace:locks", "resourceNames:[mine]"))
}

func TestPodValuesArePassedOn(t *testing.T) {
	pod := renderPod(t, `
imagePullSecrets: [{name: my-pull-secret}]
nodeSelector: {pool: my-pool}
tolerations: [{key: my-taint}]
affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: my-key}]}}
topologySpreadConstraints: [{topologyKey: zone, labelSelector: {matchLabels: {app: my-peers}}}]
priorityClassName: my-priority
podAnnotations: {note: my-annotation}
podLabels: {team: my-label, app.kubernetes.io/name: other}
env: [{name: HTTPS_PROXY, value: my-proxy}]
volumes: [{name: ca, configMap: {name: my-volume}}]
volumeMounts: [{name: ca, mountPath: /my-mount}]`)
	Must(t, Contains(pod.String(), "my-pull-secret", "my-pool", "my-taint", "my-key", "my-peers", "my-priority",
		"my-annotation", "my-label", "my-proxy", "my-volume", "my-mount", "oci-api-key"))
	Must(t, Equal("the label that selectors use", pod.Labels["app.kubernetes.io/name"], "troupe"))
	Must(t, Equal("labels of the user's selector", len(pod.Spec.TopologySpreadConstraints[0].LabelSelector.MatchLabels), 1))
}

func TestPartsCanBeLeftOut(t *testing.T) {
	objects := render(t, "{crds: {install: false}, podDisruptionBudget: {enabled: false}}")
	for _, kind := range []string{"CustomResourceDefinition", "PodDisruptionBudget", "GatewayClass", "ConfigMap", "ServiceMonitor", "PrometheusRule"} {
		Must(t, Equal(kind, len(objects.ofKind(kind)), 0))
	}
}

func TestWrongValuesAreNamed(t *testing.T) {
	for values, name := range map[string]string{
		"replicaCount: 3": "replicaCount",
		"gatewayClass: {config: {subnetId: ocid1.a}}":           "subnetId",
		"gatewayClass: {config: {compartmentId: production}}":   "compartmentId",
		"gatewayClass: {config: {backendMode: Node}}":           "backendMode",
		"gatewayClass: {config: {limits: {backendSet: 32}}}":    "backendSet",
		"gatewayClass: {config: {limits: {listeners: 0}}}":      "listeners",
		"ec2: {secret: aws}":                                    "secret",
		"settings: {ec2-launch-rate: 0.5}":                      "ec2-launch-rate",
		"fallback: {enabled: maybe}":                            "enabled",
		"fallback: {serviceType: LoadBalancer}":                 "serviceType",
		"fallback: {networkPolicy: {trafficCIDRs: [10.0.0.1]}}": "trafficCIDRs",
		"fallback: {autoscaling: {minReplicas: 0}}":             "minReplicas",
		"fallback: {autoscaling: {targetCPU: 80%}}":             "targetCPU",
		"fallback: {autoscaling: {targetCPU: 0}}":               "targetCPU",
		"fallback: {autoscaling: {behavior: {scaledown: {}}}}":  "scaledown",
		"prometheusRule: {certificateExpiryDays: 0}":            "certificateExpiryDays",
		"grafanaDashboard: {labels: {grafana_dashboard: 1}}":    "grafana_dashboard",
		"settings: {proxy-access-log: some}":                    "proxy-access-log",
		"settings: {proxy-memory-mib: 1Gi}":                     "proxy-memory-mib",
		"replicas: -1":                                          "replicas",
		"oci: {auth: password}":                                 "auth",
		"oci: {auth: workload-identity}":                        "region",
		"namespaces: [Shop]":                                    "namespaces",
		"console: {port: 0}":                                    "port",
		"console: {token: sesame}":                              "token",
		"settings: {console-address: localhost}":                "console-address",
		"settings: {log-levle: debug}":                          "log-levle",
		"settings: {drift-interval: 30}":                        "drift-interval",
		"settings: {namespaces: shop}":                          "namespaces",
	} {
		output, err := attempt(t, "helm", templateArgs(t, values)...)
		Must(t, Expect(err != nil, "%s is accepted", values))
		Must(t, Contains(output, "schema", name))
	}
}

// A new setting of the controller fails this test until helm/values.schema.json has it.
func TestSchemaHasTheControllersSettings(t *testing.T) {
	withValuesOfTheirOwn := []string{"namespaces", "oci-auth", "oci-region"}
	reachable := slices.AppendSeq(withValuesOfTheirOwn, maps.Keys(valuesSchema(t)["settings"].Properties))
	Must(t, Equal("settings", slices.Sorted(slices.Values(reachable)), slices.Sorted(maps.Keys(defaultSettings(t)))))
}

func TestSchemaHasTheFieldsOfAConfig(t *testing.T) {
	var schema struct{ Definitions map[string]fieldSchema }
	Must(t, json.Unmarshal([]byte(readFile(t, chartDir(t)+"/values.schema.json")), &schema))
	inValues := schema.Definitions["gatewayConfig"].Properties
	inCRD := schemaOf(t, crdName)["spec"].Properties
	Must(t, Equal("fields", slices.Sorted(maps.Keys(inValues)), slices.Sorted(maps.Keys(inCRD))))
}

func TestSchemaAcceptsTheControllersDefaults(t *testing.T) {
	values := "settings:\n"
	for name, value := range defaultSettings(t) {
		if value != "" && name != "oci-auth" {
			values += fmt.Sprintf("  %s: %s\n", name, value)
		}
	}
	render(t, values)
}

func TestEveryValueIsDocumented(t *testing.T) {
	var values map[string]any
	Must(t, yaml.Unmarshal([]byte(readFile(t, chartDir(t)+"/values.yaml")), &values))
	page := readFile(t, Checkout(t).Path("docs/reference/helm-values.md"))
	for name := range values {
		Must(t, Expect(strings.Contains(page, "`"+name), "docs/reference/helm-values.md lacks %s", name))
	}
}

func valuesSchema(t *testing.T) map[string]fieldSchema {
	var schema fieldSchema
	Must(t, json.Unmarshal([]byte(readFile(t, chartDir(t)+"/values.schema.json")), &schema))
	return schema.Properties
}

var settingRow = regexp.MustCompile("(?m)^\\| `([a-z0-9-]+)` \\| `?(.*?)`? \\|")

func defaultSettings(t *testing.T) map[string]string {
	defaults := map[string]string{}
	for _, row := range settingRow.FindAllStringSubmatch(troupe(t, "settings"), -1) {
		defaults[row[1]] = row[2]
	}
	return defaults
}

func troupe(t *testing.T, subcommand string) string {
	t.Helper()
	output, err := exec.Command(Built(t, "troupe"), subcommand).Output()
	Must(t, err)
	return string(output)
}

func hasFlags(pod corev1.PodSpec, flags ...string) error {
	args := pod.Containers[0].Args
	lacksOne := slices.ContainsFunc(flags, func(flag string) bool { return !slices.Contains(args, flag) })
	return Expect(!lacksOne, "%q lacks one of %q", args, flags)
}
