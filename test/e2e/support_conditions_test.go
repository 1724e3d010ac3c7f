package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

// conditions is one list of conditions in some object's status.
type conditions struct {
	fixture *Fixture
	owner   string
	read    func() (generation int64, list []metav1.Condition)
}

// await waits for a condition such as "Accepted=True" or "Accepted=False/InvalidParameters", whose
// message has all the given parts. Every condition in the list must be of the current generation.
func (c conditions) await(want string, messageParts ...string) (found metav1.Condition) {
	c.fixture.Helper()
	c.fixture.Eventually(func() (err error) {
		generation, list := c.read()
		if found, err = match(generation, list, want, messageParts); err != nil {
			return fmt.Errorf("%s: want %s: %w%s", c.owner, want, err, describe(list))
		}
		return nil
	})
	return found
}

func match(generation int64, list []metav1.Condition, want string, messageParts []string) (metav1.Condition, error) {
	kind, state, _ := strings.Cut(want, "=")
	status, reason, _ := strings.Cut(state, "/")
	found := meta.FindStatusCondition(list, kind)
	if found == nil || string(found.Status) != status || reason != "" && found.Reason != reason {
		return metav1.Condition{}, errors.New("not among")
	}
	for _, condition := range list {
		if condition.ObservedGeneration != generation {
			return *found, fmt.Errorf("%s has observed generation %d of %d", condition.Type, condition.ObservedGeneration, generation)
		}
	}
	return *found, Contains(found.Message, messageParts...)
}

func describe(list []metav1.Condition) string {
	var text strings.Builder
	for _, c := range list {
		fmt.Fprintf(&text, "\n  %s=%s/%s: %s", c.Type, c.Status, c.Reason, c.Message)
	}
	return cmp.Or(text.String(), " (no conditions)")
}

func (s *scenario) classConditions() conditions {
	return conditions{s.Fixture, "the GatewayClass", func() (int64, []metav1.Condition) {
		class := Get(s.Fixture, kube.GatewayClasses, s.Namespace)
		return class.Generation, class.Status.Conditions
	}}
}

func (s *scenario) config(name string) conditions {
	return conditions{s.Fixture, "GatewayConfig " + name, func() (int64, []metav1.Condition) {
		config := Get(s.Fixture, kube.GatewayConfigs, name)
		return config.Generation, config.Status.Conditions
	}}
}

func (s *scenario) gatewayConditions(name string) conditions {
	return conditions{s.Fixture, "Gateway " + name, func() (int64, []metav1.Condition) {
		gateway := Get(s.Fixture, kube.Gateways, name)
		return gateway.Generation, gateway.Status.Conditions
	}}
}

func (g *gateway) listener(name string) conditions {
	return conditions{g.s.Fixture, "listener " + name, func() (int64, []metav1.Condition) {
		gateway := g.object()
		return gateway.Generation, listenerStatus(gateway, name).Conditions
	}}
}

func (g *gateway) awaitAttachedRoutes(listener string, count int32) {
	g.s.Helper()
	g.s.Eventually(func() error {
		return Equal("attachedRoutes of "+listener, listenerStatus(g.object(), listener).AttachedRoutes, count)
	})
}

func listenerStatus(gateway *gatewayv1.Gateway, name string) gatewayv1.ListenerStatus {
	for _, status := range gateway.Status.Listeners {
		if string(status.Name) == name {
			return status
		}
	}
	return gatewayv1.ListenerStatus{AttachedRoutes: -1}
}

func (s *scenario) route(name string) conditions { return s.routeParent(name, 0) }

// routeParent is our entry for the route's parentRef at that index.
func (s *scenario) routeParent(name string, index int) conditions {
	return conditions{s.Fixture, fmt.Sprintf("HTTPRoute %s, parent %d", name, index), func() (int64, []metav1.Condition) {
		route := Get(s.Fixture, kube.HTTPRoutes, name)
		for _, parent := range entriesOf(gatewayv1.GatewayController(s.controllerName), route) {
			if reflect.DeepEqual(parent.ParentRef, route.Spec.ParentRefs[index]) {
				return route.Generation, parent.Conditions
			}
		}
		return route.Generation, nil
	}}
}

func entriesOf(controller gatewayv1.GatewayController, route *gatewayv1.HTTPRoute) []gatewayv1.RouteParentStatus {
	return filter(route.Status.Parents, func(entry gatewayv1.RouteParentStatus) bool { return entry.ControllerName == controller })
}

func (s *scenario) grpcRoute(name string) conditions {
	return conditions{s.Fixture, "GRPCRoute " + name, func() (int64, []metav1.Condition) {
		route := Get(s.Fixture, kube.GRPCRoutes, name)
		if len(route.Status.Parents) == 0 {
			return route.Generation, nil
		}
		return route.Generation, route.Status.Parents[0].Conditions
	}}
}

// tlsPolicy is the BackendTLSPolicy's entry for a Gateway.
func (s *scenario) tlsPolicy(name, gateway string) conditions {
	return conditions{s.Fixture, "BackendTLSPolicy " + name, func() (int64, []metav1.Condition) {
		policy := Get(s.Fixture, kube.TLSPolicies, name)
		for _, ancestor := range policy.Status.Ancestors {
			if string(ancestor.AncestorRef.Name) == gateway {
				return policy.Generation, ancestor.Conditions
			}
		}
		return policy.Generation, nil
	}}
}

func (s *scenario) listenerSet(name string) conditions {
	return conditions{s.Fixture, "ListenerSet " + name, func() (int64, []metav1.Condition) {
		set := Get(s.Fixture, kube.ListenerSets, name)
		return set.Generation, set.Status.Conditions
	}}
}

func (s *scenario) listenerOfSet(set, name string) conditions {
	return conditions{s.Fixture, "listener " + name + " of ListenerSet " + set, func() (int64, []metav1.Condition) {
		object := Get(s.Fixture, kube.ListenerSets, set)
		for _, status := range object.Status.Listeners {
			if string(status.Name) == name {
				return object.Generation, status.Conditions
			}
		}
		return object.Generation, nil
	}}
}
