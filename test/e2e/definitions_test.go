package e2e

import (
	"net/http"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"troupe/test/sandbox/apiproxy"
	"troupe/test/sandbox/cluster"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

func (s *scenario) standardCRD(name string) *unstructured.Unstructured {
	s.Helper()
	all, err := kube.Parse(Fetch(s.Fixture, Checkout(s.T).GatewayAPICRDs))
	s.Must(err)
	return filter(all, func(object *unstructured.Unstructured) bool { return object.GetName() == name })[0]
}

func (s *scenario) installCRD(crd *unstructured.Unstructured) {
	s.Helper()
	s.Must(cluster.InstallCRDs(s.Ctx, s.Kube, []*unstructured.Unstructured{crd}))
}

func (s *scenario) removeCRD(name string) (reinstall func()) {
	s.Helper()
	Remove(s.Fixture, kube.CRDs, name)
	return func() { s.installCRD(s.standardCRD(name)) }
}

func TestPolicyOfAnOlderReleaseIsHonoured(t *testing.T) {
	const name = "backendtlspolicies.gateway.networking.k8s.io"
	s := exclusive(t)
	s.applyConfig("defaults", location)
	class := s.applyClass()
	class.await("SupportedVersion=True/SupportedVersion")
	g, _ := s.gatewayToSecureApp()

	older := s.standardCRD(name)
	versions := older.Object["spec"].(map[string]any)["versions"].([]any)[:1]
	versions[0].(map[string]any)["name"] = "v1alpha3"
	s.Must(unstructured.SetNestedSlice(older.Object, versions, "spec", "versions"))
	// The standard channel's admission policy lets no older release in but a candidate.
	s.Must(unstructured.SetNestedField(older.Object, "v1.2.0-rc1", "metadata", "annotations", "gateway.networking.k8s.io/bundle-version"))
	s.removeCRD(name)
	defer func() { s.removeCRD(name)() }()
	s.installCRD(older)

	s.applySpec("gateway.networking.k8s.io/v1alpha3", "BackendTLSPolicy", "shop",
		targeting("shop", "sectionName: tls"), trusting("ConfigMap", "ca"), options(noHostnameCheck))
	g.awaitBackendTLS(get("/shop"), "TLSv1.3")
	class.await("SupportedVersion=False/UnsupportedVersion", "v1.2.0-rc1")
}

func TestCRDCanBeRemovedAndInstalledLater(t *testing.T) {
	s := exclusive(t)
	other := s.neighbour()
	other.Deploy("shop")
	other.grant(s, "shop")
	g := s.programmedGateway()
	route := s.routeAcross(other, "shop")
	g.awaitAnswer(get("/shop"), "shop")
	before := s.replicas()

	reinstall := s.removeCRD("referencegrants.gateway.networking.k8s.io")
	defer reinstall()
	route.await("ResolvedRefs=False/RefNotPermitted")
	g.awaitAnswer(get("/shop"), badGateway)
	s.Must(Equal("replicas", s.replicas(), before))

	// A missing CRD is an empty list at start-up too.
	s.stopReplicas()
	s.startReplicas()
	s.awaitReplicasReady()
	before = s.replicas()

	reinstall()
	other.grant(s, "shop")
	g.awaitAnswer(get("/shop"), "shop")
	s.Must(Equal("replicas", s.replicas(), before))
}

func TestNotFoundIsNotAnEmptyListWhileTheCRDExists(t *testing.T) {
	s := exclusive(t)
	g := s.servingGateway("shop")
	g.underLoad(get("/shop"), []string{"shop"}, func() {
		for _, paths := range []string{routeCollection, "/(httproutes|customresourcedefinitions)$"} {
			since := time.Now()
			s.breakKubernetes(apiproxy.Fault{Path: paths, Status: http.StatusNotFound})
			s.Eventually(func() error {
				return Expect(len(lists(s.kubernetesReads(since, "httproutes"))) >= 4, "the replicas have not listed twice each")
			})
			s.Must(s.Sandbox.ClearFaults())
			s.awaitReplicasReady()
		}
	})
}
