package upgrade

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"troupe/test/e2e/support/recording"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

func TestUpgradeFromEveryRelease(t *testing.T) {
	if *recordTo != "" {
		record(t, *recordTo)
		return
	}
	releases, err := filepath.Glob("testdata/releases/*")
	if err != nil || len(releases) == 0 {
		t.Fatal("there is no recorded release", err)
	}
	for _, folder := range releases {
		t.Run(filepath.Base(folder), func(t *testing.T) { upgradeFrom(t, folder) })
	}
}

func upgradeFrom(t *testing.T, folder string) {
	home := system(t)
	forEachReplica(home.Fixture, home.Sandbox.StopReplica)
	authority, substitutes := replayProxy(home, folder)
	instanceID := replayInstance(home, folder)
	var replayed []*recording.Site
	var loads []func()
	for name, answers := range sites {
		s := recording.Replay(t, filepath.Join(folder, name), slices.Clone(substitutes)...)
		s.AwaitAnswers(answers)
		replayed, loads = append(replayed, s), append(loads, s.Load(answers))
	}
	before := len(Fetch(home.Fixture, home.Sandbox.OCIWrites))

	forEachReplica(home.Fixture, home.Sandbox.StartReplica)
	for _, s := range replayed {
		expectNewRouteServed(s)
	}
	awaitRest(home, 3*time.Second)
	for index, s := range replayed {
		awaitProgrammed(s)
		loads[index]()
		expectSameLoadBalancer(s)
	}
	for _, write := range Fetch(home.Fixture, home.Sandbox.OCIWrites)[before:] {
		home.Must(Expect(!strings.HasSuffix(write.Path, "oadBalancers"), "%s made another load balancer", write.Caller))
	}
	home.Must(Equal("the proxy's authority", string(Get(home.Fixture, kube.Secrets, control.Fallback).Data["ca.crt"]), authority))
	expectInstanceKept(home, instanceID)
	for _, s := range replayed {
		expectCleanDeletion(s)
	}
}

// expectNewRouteServed shows that the controller has taken the site up, which its recorded status cannot.
func expectNewRouteServed(s *recording.Site) {
	service := map[string]string{"store": "front, port: 80", "depot": "stock, port: 80", "radio": "site, port: 8080"}[s.Namespace]
	if service == "" {
		return
	}
	s.Restore(s.Parse(`
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: added, namespace: ` + s.Namespace + `}
spec:
  parentRefs: [{name: edge, sectionName: http}]
  hostnames: [added.example.com]
  rules: [{matches: [{path: {value: /added}}], backendRefs: [{name: ` + service + `}]}]`)[0])
	awaitProgrammed(s)
	s.Expect(recording.Answers{"http://added.example.com/added": strings.Split(service, ",")[0]})
}

func recordOf(s *recording.Site) recording.Fields {
	annotation := Get(s.Fixture, kube.Gateways, gatewayName).Annotations["oke-gateway-api.jenyay.io/load-balancer"]
	return recording.Decode[recording.Fields](s, []byte(annotation))
}

func expectSameLoadBalancer(s *recording.Site) {
	s.Helper()
	gateway := Get(s.Fixture, kube.Gateways, gatewayName)
	s.Must(Equal("the load balancer of "+s.Namespace, recordOf(s)["id"].(string), s.ID))
	s.Must(Expect(len(gateway.Status.Addresses) > 0 && gateway.Status.Addresses[0].Value == s.Address, "%s has the addresses %v", s.Namespace, gateway.Status.Addresses))
	s.Must(Equal("listeners", recording.Names(s.LoadBalancer().Listeners), recording.Names(s.Recorded.Listeners)))
}

// expectCleanDeletion shows that the old names and tags still mark what is Troupe's.
func expectCleanDeletion(s *recording.Site) {
	s.Helper()
	Remove(s.Fixture, kube.Gateways, gatewayName)
	if s.Recorded.FreeformTags["troupe-gateway-uid"] == "" {
		s.Must(Equal("what is left in "+s.Namespace, s.LoadBalancer().Children(), nil))
		return
	}
	s.Must(Expect(slices.ContainsFunc(Fetch(s.Fixture, s.Sandbox.OCIWrites), func(write oci.Write) bool {
		return write.Method == "DELETE" && strings.HasSuffix(write.Path, s.ID)
	}), "the load balancer of %s was not deleted", s.Namespace))
}

func awaitProgrammed(s *recording.Site) {
	s.Helper()
	s.Eventually(func() error {
		conditions := Get(s.Fixture, kube.Gateways, gatewayName).Status.Conditions
		problems := []error{Expect(meta.IsStatusConditionTrue(conditions, "Programmed"), "the Gateway of %s has %v", s.Namespace, conditions)}
		for _, object := range s.Objects {
			if strings.HasSuffix(object.GetKind(), "Route") {
				status := recording.Decode[gatewayv1.RouteStatus](s, []byte(s.Encode(s.Current(object).Object["status"])))
				problems = append(problems, Expect(len(status.Parents) > 0 && meta.IsStatusConditionTrue(status.Parents[0].Conditions, "Programmed"),
					"%s/%s has %v", s.Namespace, object.GetName(), status.Parents))
			}
		}
		return errors.Join(problems...)
	})
}

// awaitRest waits until OCI has had no write for a while.
func awaitRest(s *recording.Site, quiet time.Duration) {
	s.Helper()
	s.Eventually(func() error {
		writes := Fetch(s.Fixture, s.Sandbox.OCIWrites)
		last := writes[len(writes)-1]
		return Expect(time.Since(last.Time) > quiet, "the writes go on: %s %s", last.Method, last.Path)
	})
}
