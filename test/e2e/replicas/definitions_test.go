package replicas

import (
	"net/http"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/apiproxy"
	"troupe/test/sandbox/cluster"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

const bundleVersion = "gateway.networking.k8s.io/bundle-version"

func standardCRD(s *Scenario, name string) *unstructured.Unstructured {
	s.Helper()
	return Filter(s.Release(Checkout(s.T).GatewayAPICRDs), func(object *unstructured.Unstructured) bool { return object.GetName() == name })[0]
}

func installCRD(s *Scenario, crd *unstructured.Unstructured) {
	s.Helper()
	s.Must(cluster.InstallCRDs(s.Ctx, s.Kube, []*unstructured.Unstructured{crd}))
}

func removeCRD(s *Scenario, name string) (reinstall func()) {
	s.Helper()
	Remove(s.Fixture, kube.CRDs, name)
	return func() { installCRD(s, standardCRD(s, name)) }
}

func TestPreviousReleaseServesAndCanBeUpgraded(t *testing.T) {
	s := Exclusive(t)
	upgrade := func() { s.InstallRelease(Checkout(t).GatewayAPICRDs) }
	defer upgrade()
	s.StopReplicas()
	s.InstallRelease(Checkout(t).PreviousGatewayAPICRDs)
	s.StartReplicas()
	s.AwaitReplicasReady()
	routes := Get(s.Fixture, kube.CRDs, "httproutes.gateway.networking.k8s.io")
	s.Must(Contains(routes.GetAnnotations()[bundleVersion], "v1.6."))

	s.ApplyConfig("defaults", Location)
	s.ApplyClass().Await("SupportedVersion=True/SupportedVersion")
	g := s.ServingGateway("shop")
	g.UnderLoad(GET("/shop"), []string{"shop"}, func() {
		upgrade()
		s.ApplyRoute("later", Rules(Rule(Prefix("/later"), "shop"))).Await("Programmed=True")
		g.ExpectAnswer(GET("/later"), "shop")
	})
}

func TestPolicyOfAnOlderReleaseIsHonoured(t *testing.T) {
	const name = "backendtlspolicies.gateway.networking.k8s.io"
	s := Exclusive(t)
	s.ApplyConfig("defaults", Location)
	class := s.ApplyClass()
	class.Await("SupportedVersion=True/SupportedVersion")
	g, _ := s.GatewayToSecureApp()

	older := standardCRD(s, name)
	versions := older.Object["spec"].(map[string]any)["versions"].([]any)[:1]
	versions[0].(map[string]any)["name"] = "v1alpha3"
	s.Must(unstructured.SetNestedSlice(older.Object, versions, "spec", "versions"))
	s.Must(unstructured.SetNestedField(older.Object, "v1.2.0", "metadata", "annotations", bundleVersion))
	s.AdmitAnyRelease()
	removeCRD(s, name)
	defer func() {
		removeCRD(s, name)
		s.InstallRelease(Checkout(t).GatewayAPICRDs)
	}()
	s.Eventually(func() error { return cluster.InstallCRDs(s.Ctx, s.Kube, []*unstructured.Unstructured{older}) })

	s.ApplySpec("gateway.networking.k8s.io/v1alpha3", "BackendTLSPolicy", "shop",
		Targeting("shop", "sectionName: tls"), Trusting("ConfigMap", "ca"), Options(NoHostnameCheck))
	g.AwaitBackendTLS(GET("/shop"), "TLSv1.3")
	class.Await("SupportedVersion=False/UnsupportedVersion", "v1.2.0")
}

func TestCRDCanBeRemovedAndInstalledLater(t *testing.T) {
	s := Exclusive(t)
	other := s.Neighbour()
	other.Deploy("shop")
	other.Grant(s, "shop")
	g := s.ProgrammedGateway()
	route := s.RouteAcross(other, "shop")
	g.AwaitAnswer(GET("/shop"), "shop")
	before := s.Replicas()

	reinstall := removeCRD(s, "referencegrants.gateway.networking.k8s.io")
	defer reinstall()
	route.Await("ResolvedRefs=False/RefNotPermitted")
	g.AwaitAnswer(GET("/shop"), BadGateway)
	s.Must(Equal("replicas", s.Replicas(), before))

	// A missing CRD is an empty list at start-up too.
	s.StopReplicas()
	s.StartReplicas()
	s.AwaitReplicasReady()
	before = s.Replicas()

	reinstall()
	other.Grant(s, "shop")
	g.AwaitAnswer(GET("/shop"), "shop")
	s.Must(Equal("replicas", s.Replicas(), before))
}

func TestNotFoundIsNotAnEmptyListWhileTheCRDExists(t *testing.T) {
	s := Exclusive(t)
	g := s.ServingGateway("shop")
	g.UnderLoad(GET("/shop"), []string{"shop"}, func() {
		for _, paths := range []string{RouteCollection, "/(httproutes|customresourcedefinitions)$"} {
			since := time.Now()
			s.BreakKubernetes(apiproxy.Fault{Path: paths, Status: http.StatusNotFound})
			s.Eventually(func() error {
				return Expect(len(lists(s.KubernetesReads(since, "httproutes"))) >= 4, "the replicas have not listed twice each")
			})
			s.Must(s.Sandbox.ClearFaults())
			s.AwaitReplicasReady()
		}
	})
}
