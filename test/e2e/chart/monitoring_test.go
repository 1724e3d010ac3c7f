package chart

import (
	"fmt"
	"regexp"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	. "troupe/test/sandbox/sandboxtest"
)

type serviceMonitor struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Selector  metav1.LabelSelector `json:"selector"`
		Endpoints []struct {
			Port string `json:"port"`
		} `json:"endpoints"`
	} `json:"spec"`
}

func TestServiceMonitorLeadsToTheMetricsPort(t *testing.T) {
	objects := render(t, "serviceMonitor: {enabled: true, labels: {release: prometheus}}")
	monitor := only[serviceMonitor](t, objects, "ServiceMonitor")
	service := only[corev1.Service](t, objects, "Service")
	pod := only[appsv1.Deployment](t, objects, "Deployment").Spec.Template
	Must(t, Equal("label", monitor.Labels["release"], "prometheus"))
	Must(t, selects(monitor.Spec.Selector.MatchLabels, service.Labels))
	Must(t, selects(service.Spec.Selector, pod.Labels))
	Must(t, Equal("the Service's port", monitor.Spec.Endpoints[0].Port, service.Spec.Ports[0].Name))
	Must(t, Equal("the Pod's port", service.Spec.Ports[0].TargetPort.String(), pod.Spec.Containers[0].Ports[0].Name))
	Must(t, Contains(renderRules(t, ""), fmt.Sprintf("job=%q", service.Name)))
}

func TestAlertsFireWhenTheyShould(t *testing.T) {
	var checked string
	for file, values := range map[string]string{"alerts_test.yaml": "fallback: {enabled: false}", "fallback_alerts_test.yaml": ""} {
		dir, cases := t.TempDir(), readFile(t, "testdata/"+file)
		run(t, "promtool", "check", "rules", writeFile(t, dir, "rules.yaml", renderRules(t, values)))
		run(t, "promtool", "test", "rules", writeFile(t, dir, file, cases))
		checked += cases
	}
	for _, alert := range regexp.MustCompile(`alert: (\w+)`).FindAllStringSubmatch(renderRules(t, ""), -1) {
		Must(t, Contains(checked, `'{alertname="`+alert[1]+`"`))
	}
}

func TestWatchAlertFollowsTheTimeout(t *testing.T) {
	Must(t, Contains(renderRules(t, "settings: {watch-timeout: 1h30m}"), "10800"))
}

func TestCertificateAlertFollowsItsValue(t *testing.T) {
	Must(t, Contains(render(t, "prometheusRule: {enabled: true, certificateExpiryDays: 3}").text(), "< 3 * 86400"))
}

// alertQueries gives each alert's expression, with the labels that its texts use.
func alertQueries(t *testing.T) (queries []query) {
	var spec struct {
		Groups []struct {
			Rules []struct {
				Alert, Expr string
				Annotations map[string]string
			}
		}
	}
	Must(t, yaml.Unmarshal([]byte(renderRules(t, "")), &spec))
	for _, group := range spec.Groups {
		for _, rule := range group.Rules {
			queries = append(queries, query{rule.Alert, rule.Expr, captures(`\$labels\.(\w+)`, fmt.Sprint(rule.Annotations))})
		}
	}
	return queries
}

func renderRules(t *testing.T, values string) string {
	t.Helper()
	objects := render(t, "prometheusRule: {enabled: true}\n"+values)
	rules, err := yaml.Marshal((*only[map[string]any](t, objects, "PrometheusRule"))["spec"])
	Must(t, err)
	return string(rules)
}

func selects(selector, of map[string]string) error {
	return Expect(len(selector) > 0 && labels.SelectorFromSet(selector).Matches(labels.Set(of)), "%v does not select %v", selector, of)
}
