package rollout

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/oracle/oci-go-sdk/v65/loadbalancer"
	"github.com/oracle/oci-go-sdk/v65/networkloadbalancer"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"troupe/test/sandbox/echo"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/poll"
	. "troupe/test/sandbox/sandboxtest"
)

const recordAnnotation = "oke-gateway-api.jenyay.io/load-balancer"

// flavour is a class, with the protocol of a listener and the kind of route that go with it.
type flavour struct{ class, protocol, routeKind string }

var (
	overHTTP = flavour{"oci", "HTTP", "HTTPRoute"}
	overTCP  = flavour{"oci-network", "TCP", "TCPRoute"}
)

// gateway has a listener "main" on port 80, and a route of its own name to one Service.
type gateway struct {
	scenario
	name, id, address string
}

// applyGateway takes further fields of the spec.
func (s scenario) applyGateway(name string, of flavour, service string, fields ...string) {
	s.Helper()
	s.Apply(`
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: %s}
spec: {gatewayClassName: %s, listeners: [{name: main, protocol: %s, port: 80}], %s}`, name, of.class, of.protocol, strings.Join(fields, ", "))
	s.Apply(`
apiVersion: gateway.networking.k8s.io/v1
kind: %s
metadata: {name: %s}
spec: {parentRefs: [{name: %[2]s}], rules: [{backendRefs: [{name: %s, port: 80}]}]}`, of.routeKind, name, service)
}

// gateway waits until the Gateway is programmed.
func (s scenario) gateway(name string) gateway {
	s.Helper()
	s.Eventually(func() error {
		object := Get(s.Fixture, kube.Gateways, name)
		return holds(object.Status.Conditions, object.Generation, "Programmed", "True/Programmed")
	})
	object := Get(s.Fixture, kube.Gateways, name)
	var record struct{ ID string }
	s.Must(json.Unmarshal([]byte(object.Annotations[recordAnnotation]), &record))
	return gateway{s, name, record.ID, object.Status.Addresses[0].Value}
}

// serveShop routes the Gateway "web" to the Service shop, and waits until exactly these Pods answer.
func (s scenario) serveShop(of flavour, pods ...string) gateway {
	s.Helper()
	s.expose("shop")
	s.applyGateway("web", of, "shop")
	g := s.gateway("web")
	g.awaitAnswers(pods...)
	return g
}

// holds takes a status and a reason, such as "False/Conflicted".
func holds(conditions []metav1.Condition, generation int64, kind, want string, messageParts ...string) error {
	found := cmp.Or(meta.FindStatusCondition(conditions, kind), &metav1.Condition{})
	return errors.Join(
		Equal(kind+", which says "+found.Message, fmt.Sprint(found.Status, "/", found.Reason), want),
		Equal("observedGeneration", found.ObservedGeneration, generation),
		Contains(found.Message, messageParts...),
	)
}

func (s scenario) awaitRouteProgrammed(name string, messageParts ...string) {
	s.Helper()
	s.Eventually(func() error {
		route := Get(s.Fixture, kube.HTTPRoutes, name)
		if len(route.Status.Parents) == 0 {
			return fmt.Errorf("HTTPRoute %s has no status", name)
		}
		return holds(route.Status.Parents[0].Conditions, route.Generation, "Programmed", "True/Programmed", messageParts...)
	})
}

// answer is the Pod that served a request on a new connection, or else the status or "failed".
func (g gateway) answer(portAndTarget string, headers ...string) string {
	switch reply, err := echo.Get("http://"+g.address+portAndTarget, headers...); {
	case err != nil:
		return "failed"
	case reply.Status != http.StatusOK:
		return strconv.Itoa(reply.Status)
	default:
		return reply.Pod
	}
}

// answers sends enough requests for even a hash to reach each of two Pods, but for one time in 30,000.
func (g gateway) answers() []string {
	seen := map[string]bool{}
	for range 16 {
		seen[g.answer("/")] = true
	}
	return slices.Sorted(maps.Keys(seen))
}

func (g gateway) answersAre(want ...string) error {
	return Equal("answers", g.answers(), slices.Sorted(slices.Values(want)))
}

func (g gateway) awaitAnswers(want ...string) {
	g.Helper()
	g.Eventually(func() error { return g.answersAre(want...) })
}

// underLoad counts the answers to clients that keep sending while action runs. There are several, since one may hang.
func (g gateway) underLoad(action func()) map[string]int {
	g.Helper()
	ctx, stop := context.WithTimeout(g.Context(), 3*Patience)
	defer stop()
	var clients sync.WaitGroup
	var counting sync.Mutex
	counts := map[string]int{}
	send := func() {
		answer := g.answer("/")
		counting.Lock()
		defer counting.Unlock()
		counts[answer]++
	}
	for range 3 {
		clients.Go(func() {
			for running := true; running; running = poll.Sleep(ctx, 50*time.Millisecond) {
				send()
			}
			// Every client may have hung until now, and so have seen nothing of the end state.
			send()
		})
	}
	action()
	stop()
	clients.Wait()
	return counts
}

// set is the backend set of the Service shop, or one with no name.
func (g gateway) set() loadbalancer.BackendSet {
	g.Helper()
	for name, set := range g.LoadBalancer(g.id).BackendSets {
		if strings.Contains(name, "shop") {
			return set
		}
	}
	return loadbalancer.BackendSet{}
}

func (g gateway) network() networkloadbalancer.NetworkLoadBalancer {
	g.Helper()
	all := Fetch(g.Fixture, g.Sandbox.NetworkLoadBalancers)
	return all[slices.IndexFunc(all, func(lb networkloadbalancer.NetworkLoadBalancer) bool { return *lb.Id == g.id })]
}

// backendsAre counts the backends of a load balancer, or of a network load balancer.
func (g gateway) backendsAre(active, drained int) error {
	byDrain := map[bool]int{}
	if strings.Contains(g.id, "networkloadbalancer") {
		for _, set := range g.network().BackendSets {
			for _, backend := range set.Backends {
				byDrain[*backend.IsDrain]++
			}
		}
	} else {
		for _, backend := range g.set().Backends {
			byDrain[*backend.Drain]++
		}
	}
	return Equal("active and drained backends", []int{byDrain[false], byDrain[true]}, []int{active, drained})
}

func (g gateway) awaitBackends(active, drained int) {
	g.Helper()
	g.Eventually(func() error { return g.backendsAre(active, drained) })
}

func (g gateway) writes() []oci.Write { return g.callsIn(g.Sandbox.OCIWrites) }

func (g gateway) callsIn(record func() ([]oci.Write, error)) []oci.Write {
	g.Helper()
	return slices.DeleteFunc(Fetch(g.Fixture, record), func(call oci.Write) bool { return !strings.Contains(call.Path, g.id) })
}

// awaitDriftChecks waits until the controller has read the load balancer that many more times.
func (g gateway) awaitDriftChecks(count int) {
	g.Helper()
	since := time.Now()
	g.Eventually(func() error {
		reads := slices.DeleteFunc(g.callsIn(g.Sandbox.OCIReads), func(read oci.Write) bool {
			return read.Time.Before(since) || !strings.HasSuffix(read.Path, g.id)
		})
		return Expect(len(reads) >= count, "the load balancer has been read %d times", len(reads))
	})
}
