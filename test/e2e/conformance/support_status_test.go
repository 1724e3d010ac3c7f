package conformance

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
	"sigs.k8s.io/gateway-api/conformance/utils/kubernetes"
	"sigs.k8s.io/gateway-api/conformance/utils/suite"
)

// check is a test that stands in for an exception. It waits and asserts with the suite's own helpers.
type check struct {
	*testing.T
	suite *suite.ConformanceTestSuite
}

// parent is a Gateway or a ListenerSet.
type parent struct {
	check
	name types.NamespacedName
}

// named reads NAMESPACE/NAME, or a NAME in the suite's main namespace.
func named(name string) types.NamespacedName {
	if namespace, rest, qualified := strings.Cut(name, "/"); qualified {
		return types.NamespacedName{Namespace: namespace, Name: rest}
	}
	return types.NamespacedName{Namespace: suite.InfrastructureNamespace, Name: name}
}

func holds(kind, reason string) metav1.Condition {
	return metav1.Condition{Type: kind, Status: metav1.ConditionTrue, Reason: reason}
}

func fails(kind, reason string) metav1.Condition {
	return metav1.Condition{Type: kind, Status: metav1.ConditionFalse, Reason: reason}
}

var (
	healthyListener = []metav1.Condition{holds("Accepted", ""), holds("ResolvedRefs", ""), holds("Programmed", "")}
	httpRoutes      = []gatewayv1.RouteGroupKind{{Group: new(gatewayv1.Group(gatewayv1.GroupName)), Kind: "HTTPRoute"}}
)

// reports waits for conditions in the route's status for this parent.
func (p parent) reports(route string, conditions ...metav1.Condition) {
	p.Helper()
	for _, condition := range conditions {
		kubernetes.HTTPRouteMustHaveCondition(p.T, p.suite.Client, p.suite.TimeoutConfig, named(route), p.name, condition)
	}
}

// serves waits until OCI has the routes. Before that, every request would get the 502 that these tests look for.
func (p parent) serves(routes ...string) {
	p.Helper()
	for _, route := range routes {
		p.reports(route, holds("Accepted", "Accepted"), holds("ResolvedRefs", "ResolvedRefs"), holds("Programmed", ""))
	}
}

// routeCounts gives the attachedRoutes of each listener.
type routeCounts map[gatewayv1.SectionName]int32

func (g gateway) hasListeners(counts routeCounts) {
	g.Helper()
	var want []gatewayv1.ListenerStatus
	for name, count := range counts {
		want = append(want, gatewayv1.ListenerStatus{Name: name, SupportedKinds: httpRoutes, AttachedRoutes: count, Conditions: healthyListener})
	}
	kubernetes.GatewayStatusMustHaveListeners(g.T, g.suite.Client, g.suite.TimeoutConfig, g.name, want)
}

func (g gateway) hasListenerSets(count int32) {
	g.Helper()
	kubernetes.GatewayMustHaveAttachedListeners(g.T, g.suite.Client, g.suite.TimeoutConfig, g.name, count)
}

// listenerSet waits until it has these listeners, all in good health.
func (c check) listenerSet(name string, counts routeCounts) parent {
	c.Helper()
	var want []gatewayv1.ListenerEntryStatus
	for name, count := range counts {
		want = append(want, gatewayv1.ListenerEntryStatus{Name: name, SupportedKinds: httpRoutes, AttachedRoutes: count, Conditions: healthyListener})
	}
	kubernetes.ListenerSetStatusMustHaveListeners(c.T, c.suite.Client, c.suite.TimeoutConfig, named(name), want)
	return parent{c, named(name)}
}
