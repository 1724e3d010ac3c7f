package takeover

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"troupe/test/e2e/support/recording"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

const (
	takenOver = ourGroup + "/TakenOver"
	// quiet is how long a test watches for a write that must not come. It spans a check for drift.
	quiet = 500 * time.Millisecond
)

// stored is what the tests read of a Gateway, a route or a policy.
type stored struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            struct {
		Conditions []metav1.Condition               `json:"conditions"`
		Parents    []gatewayv1.RouteParentStatus    `json:"parents"`
		Ancestors  []gatewayv1.PolicyAncestorStatus `json:"ancestors"`
	} `json:"status"`
}

func (s *site) current(object *unstructured.Unstructured) *stored {
	s.Helper()
	found, err := recording.KindOf[stored](s.Site, object).Get(s.Ctx, object.GetName())
	s.Must(err)
	return found
}

func (s *site) gateway() *gatewayv1.Gateway {
	s.Helper()
	return Get(s.Fixture, kube.Gateways, gatewayName)
}

// await waits for a condition of the Gateway, given as "True" or "False/Reason", and returns its message.
func (s *site) await(conditionType, want string) (message string) {
	s.Helper()
	s.Eventually(func() error {
		gateway := s.gateway()
		got := meta.FindStatusCondition(gateway.Status.Conditions, conditionType)
		if got == nil || got.ObservedGeneration != gateway.Generation ||
			!strings.HasPrefix(fmt.Sprint(got.Status, "/", got.Reason), want) {
			return fmt.Errorf("%s is not %s among %v", conditionType, want, gateway.Status.Conditions)
		}
		message = got.Message
		return nil
	})
	return message
}

func (s *site) awaitTakeover(lost ...string) {
	s.Helper()
	s.await(takenOver, "True")
	s.awaitRelease(lost...)
}

// awaitRelease waits until nothing is left of the old controller's claim, and all routes but the lost are served.
func (s *site) awaitRelease(lost ...string) {
	s.Helper()
	for _, object := range s.Objects {
		s.Eventually(func() error {
			now := s.current(object)
			err := isReleased(now)
			if strings.HasSuffix(object.GetKind(), "Route") && !slices.Contains(lost, now.Name) {
				err = errors.Join(err, isServed(now, object))
			}
			return err
		})
	}
	s.await("Programmed", "True")
}

func isReleased(object *stored) error {
	return Expect(!strings.Contains(fmt.Sprint(object.Finalizers), oldGroup), "%s has the finalizers %v", object.Name, object.Finalizers)
}

// isServed wants one entry for each parentRef, where the old controller wrote one for the Gateway and never Programmed.
func isServed(route *stored, recorded *unstructured.Unstructured) error {
	parentRefs, _, _ := unstructured.NestedSlice(recorded.Object, "spec", "parentRefs")
	problems := []error{Equal("status entries of "+route.Name, len(route.Status.Parents), len(parentRefs))}
	for _, parent := range route.Status.Parents {
		problems = append(problems, Expect(meta.IsStatusConditionTrue(parent.Conditions, "Programmed"), "%s has %v", route.Name, parent.Conditions))
	}
	return errors.Join(problems...)
}

// snapshot describes the objects, less the condition that a hold adds.
func (s *site) snapshot() (text string) {
	s.Helper()
	for _, object := range s.Objects {
		now := s.current(object)
		meta.RemoveStatusCondition(&now.Status.Conditions, takenOver)
		text += fmt.Sprintln(now.Name, now.Finalizers, now.Annotations, s.Encode(now.Status))
	}
	return text
}

// expectUntouched checks that the load balancer has had no write, and the objects are as in the snapshot.
func (s *site) expectUntouched(snapshot string) {
	s.Helper()
	s.Consistently(quiet, func() error { return Equal("writes to OCI", s.describeWrites(s.writes()), "") })
	s.Must(Equal("objects", s.snapshot(), snapshot))
}

// writes lists what Troupe has sent to the load balancer.
func (s *site) writes() []oci.Write {
	s.Helper()
	return slices.DeleteFunc(Fetch(s.Fixture, s.Sandbox.OCIWrites), func(write oci.Write) bool {
		return write.Caller == "console" || !strings.Contains(write.Path, s.ID)
	})
}

// describeWrites gives a line for each, with the keys of its body in order.
func (s *site) describeWrites(writes []oci.Write) (lines string) {
	for _, write := range writes {
		var body fields
		if len(write.Body) > 0 {
			body = recording.Decode[fields](s.Site, write.Body)
		}
		_, child, _ := strings.Cut(write.Path, s.ID)
		lines += fmt.Sprintln(write.Method, child, s.Encode(body))
	}
	return lines
}

// expectNoCopies wants the old listeners, policies and sets in place but for the unneeded sets, and none made.
func (s *site) expectNoCopies(unneededSets ...string) {
	s.Helper()
	wantedSets := slices.DeleteFunc(recording.Names(s.Recorded.BackendSets), func(name string) bool { return slices.Contains(unneededSets, name) })
	s.Eventually(func() error {
		now := s.LoadBalancer()
		return errors.Join(
			Equal("listeners", recording.Names(now.Listeners), recording.Names(s.Recorded.Listeners)),
			Equal("routing policies", recording.Names(now.RoutingPolicies), recording.Names(s.Recorded.RoutingPolicies)),
			Equal("backend sets", recording.Names(now.BackendSets), wantedSets))
	})
	for _, write := range s.writes() {
		// A backend's authority is uploaded, where the old controller kept it in the Certificates service.
		isAuthority := strings.HasSuffix(write.Path, "/certificates") && !strings.Contains(string(write.Body), "privateKey")
		isHeaderLimit := strings.HasSuffix(write.Path, "/ruleSets") && strings.Contains(string(write.Body), "HTTP_HEADER")
		isCopy := write.Method == http.MethodPost && !isAuthority && !isHeaderLimit && !strings.HasSuffix(write.Path, "/backends")
		s.Must(Expect(!isCopy && write.Status < 300, "status %d for: %s", write.Status, s.describeWrites([]oci.Write{write})))
	}
}

// deleteGateway wants the load balancer to stay, with nothing in it.
func (s *site) deleteGateway() {
	s.Helper()
	Remove(s.Fixture, kube.Gateways, gatewayName)
	now := s.LoadBalancer()
	s.Must(Equal("state", now.LifecycleState, "ACTIVE"))
	s.Must(Equal("what is left", now.Children(), nil))
}
