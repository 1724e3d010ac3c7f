package chart

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	policyv1 "k8s.io/api/policy/v1"

	. "troupe/test/sandbox/sandboxtest"
)

const (
	autoscalerKind = "HorizontalPodAutoscaler"
	withAutoscaler = "fallback: {autoscaling: {enabled: true}}\n"
)

func renderAutoscaler(t *testing.T, values string) autoscalingv2.HorizontalPodAutoscalerSpec {
	t.Helper()
	return only[autoscalingv2.HorizontalPodAutoscaler](t, renderProxy(t, values), autoscalerKind).Spec
}

func TestAutoscalerNeedsItsValueAndTheProxy(t *testing.T) {
	for _, values := range []string{"", "fallback: {enabled: false, autoscaling: {enabled: true}}"} {
		Must(t, Equal("autoscalers with "+values, len(renderAll(t, values).ofKind(autoscalerKind)), 0))
	}
}

func TestAutoscalerOwnsTheProxysReplicas(t *testing.T) {
	objects := renderProxy(t, withAutoscaler+"settings: {fallback-service: mine, lease-namespace: locks}")
	autoscaler := only[autoscalingv2.HorizontalPodAutoscaler](t, objects, autoscalerKind)
	deployment := only[appsv1.Deployment](t, objects, "Deployment")
	Must(t, Equal("the Deployment's replicas", deployment.Spec.Replicas, nil))
	Must(t, Equal("namespace", autoscaler.Namespace, deployment.Namespace))
	Must(t, Equal("target", autoscaler.Spec.ScaleTargetRef,
		autoscalingv2.CrossVersionObjectReference{APIVersion: deployment.APIVersion, Kind: deployment.Kind, Name: deployment.Name}))
	Must(t, Equal("least replicas", *autoscaler.Spec.MinReplicas, 2))
	Must(t, Equal("CPU", autoscaler.Spec.Metrics[0].Resource.Target.AverageValue.String(), "500m"))

	budget := only[policyv1.PodDisruptionBudget](t, objects, "PodDisruptionBudget").Spec
	Must(t, Expect(budget.MinAvailable == nil && budget.MaxUnavailable.String() == "1", "the budget depends on the number of Pods: %v", budget))
}

func TestAutoscalerLetsOnePodDrainAtATime(t *testing.T) {
	// Kubernetes takes no period of over half an hour.
	for drainTime, period := range map[string]int32{"60s": 685, "5m": 925, "1h": 1800} {
		down := renderAutoscaler(t, withAutoscaler+"settings: {proxy-drain-time: "+drainTime+"}").Behavior.ScaleDown
		Must(t, Equal("policies", down.Policies, []autoscalingv2.HPAScalingPolicy{{Type: "Pods", Value: 1, PeriodSeconds: period}}))
	}
}

func TestAutoscalerFollowsItsValues(t *testing.T) {
	spec := renderAutoscaler(t, `
fallback:
  autoscaling: {enabled: true, minReplicas: 3, maxReplicas: 20, targetCPU: 1.5, behavior: {scaleUp: {stabilizationWindowSeconds: 0}}}`)
	Must(t, Equal("replicas", []int32{*spec.MinReplicas, spec.MaxReplicas}, []int32{3, 20}))
	Must(t, Equal("CPU", spec.Metrics[0].Resource.Target.AverageValue.String(), "1500m"))
	Must(t, Equal("the window that was given", *spec.Behavior.ScaleUp.StabilizationWindowSeconds, 0))
	Must(t, Equal("the policies that were not", len(spec.Behavior.ScaleUp.Policies), 1))

	output, err := attempt(t, "helm", templateArgs(t, "fallback: {autoscaling: {enabled: true, minReplicas: 9}}")...)
	Must(t, Expect(err != nil, "more than maxReplicas is accepted"))
	Must(t, Contains(output, "minReplicas is more than maxReplicas"))
}

func TestAPIServerTakesTheAutoscalerAndTheDashboard(t *testing.T) {
	args := templateArgs(t, withAutoscaler+withDashboard)
	rendered := run(t, "helm", append(args, "--show-only=templates/fallback-autoscaler.yaml", "--show-only=templates/dashboard.yaml")...)
	answer := run(t, "kubectl", "create", "--dry-run=server", "--output=name", "--filename", writeFile(t, t.TempDir(), "objects.yaml", rendered))
	Must(t, Contains(answer, "horizontalpodautoscaler.autoscaling/troupe-fallback", "configmap/troupe-dashboard"))
}
