package chart

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/echo"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/pki"
	. "troupe/test/sandbox/sandboxtest"
)

const (
	releaseName = "edge"
	objectName  = "edge-troupe"
	proxyName   = "edge-troupe-fallback"
	className   = "edge"
)

// release is installed in a namespace of its own, and serves only that of its apps.
type release struct {
	*Fixture
	apps *Fixture
}

// TestLifeOfARelease follows docs/install.md from a cluster that has never seen Troupe.
func TestLifeOfARelease(t *testing.T) {
	r := release{Fixture: New(t), apps: New(t)}
	r.removeSandboxCRDs()
	r.install()
	r.checkPermissions()
	controller := r.startController()
	r.serveARoute()
	r.checkProxy(controller.MetricsURL())
	r.checkClassDefaults()
	r.checkColumns()
	r.checkProxyIsProtected()
	r.upgrade()
	r.rollBack()

	r.deleteGateway()
	r.Eventually(func() error {
		return Equal("the class's finalizers", Get(r.Fixture, kube.GatewayClasses, className).Finalizers, nil)
	})
	controller.Stop()
	r.checkNothingWasForbiddenSince(time.Time{})
	r.uninstall()

	r.recoverFromEarlyUninstall()
}

func (r release) recoverFromEarlyUninstall() {
	installed := r.reinstall()
	controller := r.startController()
	r.serveARoute()
	r.awaitProtection()
	r.checkNothingWasForbiddenSince(installed)
	r.checkTheWayOn()
	r.checkRollbackIsRefused()
	controller.Stop()
	r.expectRefusal("uninstall", releaseName)
	r.helm("uninstall", releaseName, "--no-hooks")
	r.awaitBandwidth(30)

	installed = r.reinstall()
	controller = r.startController()
	r.deleteGateway()
	AwaitGone(r.Fixture, kube.GatewayClasses, className)
	controller.Stop()
	r.checkNothingWasForbiddenSince(installed)
	r.uninstall()
}

// reinstall returns the time by which the release had its permissions.
func (r release) reinstall() time.Time {
	r.helm("install", releaseName, chartDir(r.T), r.values("maximumBandwidthInMbps: 30"))
	r.awaitRollout(objectName)
	return time.Now()
}

func (r release) deleteGateway() {
	Remove(r.apps, kube.Gateways, "web")
	r.Must(Equal("load balancers", len(Fetch(r.Fixture, r.Sandbox.LoadBalancers)), 0))
}

func (r release) helm(args ...string) string {
	r.Helper()
	return run(r.T, "helm", append(args, "--namespace", r.Namespace)...)
}

func (r release) kubectl(args ...string) string {
	r.Helper()
	return run(r.T, "kubectl", append(args, "--namespace", r.Namespace)...)
}

func (r release) values(config string) string {
	return valuesFlag(r.T, fmt.Sprintf(`
image: {repository: registry.test/echo}
namespaces: [%s]
fallback: {minReadySeconds: 0}
settings: {proxy-drain-time: 2s}
gatewayClass:
  create: true
  name: %s
  config: {compartmentId: %s, subnetIds: [%s], backendMode: Pod, limits: {backends: 10000}, %s}`, r.apps.Namespace, className, control.CompartmentID, control.SubnetID, config))
}

func (r release) configField(name string) string {
	return Get(r.Fixture, kube.ConfigMaps, objectName).Data[name]
}

// The sandbox applies the chart without Helm. The test leaves the same CRDs behind.
func (r release) removeSandboxCRDs() {
	r.kubectl("delete", "gatewayclasses", "--all")
	Remove(r.Fixture, kube.CRDs, crdName)
	Remove(r.Fixture, kube.CRDs, policyCRDName)
	Remove(r.Fixture, kube.CRDs, trafficCRDName)
	r.Eventually(func() error {
		groups, err := r.Kube.GetPath(r.Ctx, "/apis")
		return Expect(err == nil && !strings.Contains(string(groups), "jenyay.io"), "the API group is still served (error: %v)", err)
	})
}

// The controller's Pods are echo servers, but they exist only if the API server finds their spec restricted enough.
func (r release) install() {
	Patch(r.Fixture, kube.Namespaces, r.Namespace, `metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}`)
	r.kubectl("create", "secret", "generic", "oci-api-key", "--from-literal=config=", "--from-literal=key.pem=")
	notes := r.helm("install", releaseName, chartDir(r.T), r.values("maximumBandwidthInMbps: 20, deletionPolicy: Delete, isPrivate: true, freeformTags: {team: shop, cost: '007'}"))
	r.awaitRollout(objectName)
	r.Must(Contains(notes, "rollout status deployment/"+objectName, "create secret generic oci-api-key", "gatewayClassName: "+className,
		"helm test "+releaseName+" -n "+r.Namespace+" --logs",
		"port-forward deployment/"+objectName+" 8090:8090", "rollout status deployment/"+proxyName))
	r.Eventually(func() error { return Equal("Pods, with the proxy's", len(List(r.Fixture, kube.Pods, "")), 4) })
	r.Must(Equal("bandwidth", r.configField("maximumBandwidthInMbps"), "20"))
}

func (r release) checkPermissions() {
	r.expectPermissions(objectName, map[string]string{
		"create secrets -n " + r.Namespace:                                     "yes",
		"create secrets -n " + r.apps.Namespace:                                "no",
		"update secrets/" + proxyName + " -n " + r.Namespace:                   "yes",
		"update secrets/oci-api-key -n " + r.Namespace:                         "no",
		"create events -n default":                                             "yes",
		"list services -n " + r.apps.Namespace:                                 "yes",
		"list services -n default":                                             "no",
		"list configmaps --all-namespaces":                                     "no",
		"get secrets -n " + r.apps.Namespace:                                   "yes",
		"get secrets -n default":                                               "no",
		"list secrets --all-namespaces":                                        "no",
		"patch secrets -n " + r.apps.Namespace:                                 "no",
		"watch nodes":                                                          "yes",
		"patch nodes":                                                          "no",
		"patch grpcroutes -n " + r.apps.Namespace:                              "no",
		"patch grpcroutes --subresource=status -n " + r.apps.Namespace:         "yes",
		"patch listenersets --subresource=status -n " + r.apps.Namespace:       "yes",
		"patch backendtlspolicies --subresource=status -n " + r.apps.Namespace: "yes",
		"patch tcproutes -n " + r.apps.Namespace:                               "no",
		"patch tcproutes --subresource=status -n " + r.apps.Namespace:          "yes",
		"patch udproutes --subresource=status -n " + r.apps.Namespace:          "yes",
		"patch tlsroutes --subresource=status -n " + r.apps.Namespace:          "yes",
		"delete gateways -n " + r.apps.Namespace:                               "no",
		"patch leases/edge-troupe-replicas -n " + r.Namespace:                  "yes",
		"patch leases/edge-troupe -n " + r.Namespace:                           "no",
		"update leases/another -n " + r.Namespace:                              "no",
		"update leases/edge-troupe -n " + r.apps.Namespace:                     "no",
	})
}

func (r release) awaitRollout(deployment string) {
	r.Helper()
	r.kubectl("rollout", "status", "deployment/"+deployment, "--timeout", Patience.String())
}

func (r release) expectPermissions(serviceAccount string, answers map[string]string) {
	for question, want := range answers {
		account := "--as=system:serviceaccount:" + r.Namespace + ":" + serviceAccount
		answer, _ := attempt(r.T, "kubectl", append([]string{"auth", "can-i", account}, strings.Fields(question)...)...)
		r.Must(Equal("can "+serviceAccount+" "+question, lastWordOf(answer), want))
	}
}

// lastWordOf passes over kubectl's warning that a resource has no namespace.
func lastWordOf(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndexAny(text, " \n")+1:]
}

func (r release) serveARoute() {
	r.apps.Deploy("shop")
	leaf := pki.NewAuthority("shop").Issue("shop.test")
	r.apps.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: shop}, stringData: {tls.crt: %q, tls.key: %q}}`,
		pki.CertificatePEM(leaf.Certificate[0]), pki.KeyPEM(leaf.PrivateKey))
	r.apps.Apply(configManifest, "minimumBandwidthInMbps: 10")
	r.apps.Apply(`
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: web}
spec:
  gatewayClassName: %s
  infrastructure: {parametersRef: {group: oke-gateway-api.jenyay.io, kind: GatewayConfig, name: mine}}
  listeners:
    - {name: http, protocol: HTTP, port: 80}
    - {name: https, protocol: HTTPS, port: 443, tls: {certificateRefs: [{name: shop}]}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: shop}
spec: {parentRefs: [{name: web}], rules: [{matches: [{path: {type: Exact, value: /}}], backendRefs: [{name: shop, port: 80}]}]}`, className)
	r.Eventually(func() error {
		status := Get(r.apps, kube.Gateways, "web").Status
		if !meta.IsStatusConditionTrue(status.Conditions, "Programmed") {
			return fmt.Errorf("the Gateway is not programmed: %v", status.Conditions)
		}
		reply, err := echo.Get("http://" + status.Addresses[0].Value)
		if err != nil {
			return err
		}
		return Equal("namespace", reply.Namespace, r.apps.Namespace)
	})
}

func (r release) checkClassDefaults() {
	r.awaitBandwidth(20)
	created := Fetch(r.Fixture, r.Sandbox.LoadBalancers)[0]
	r.Must(Equal("private", *created.IsPrivate, true))
	r.Must(Equal("tags", []string{created.FreeformTags["team"], created.FreeformTags["cost"]}, []string{"shop", "007"}))
}

func (r release) upgrade() {
	next := copyChartWith(r.T, r.TempDir(), "gatewayconfig-crd.yaml", "name: Compartment", "name: Next version")
	r.helm("upgrade", releaseName, next, r.values("maximumBandwidthInMbps: 40"))
	r.Must(Contains(r.kubectl("get", "crd", crdName, "--output=yaml"), "name: Next version"))
	r.Must(Equal("the field that was taken out", r.configField("deletionPolicy"), ""))
	r.awaitBandwidth(40)
}

func (r release) rollBack() {
	r.helm("rollback", releaseName)
	r.awaitBandwidth(20)
}

func (r release) awaitBandwidth(want int) {
	r.Helper()
	r.Eventually(func() error {
		all := Fetch(r.Fixture, r.Sandbox.LoadBalancers)
		r.Must(Equal("load balancers", len(all), 1))
		return Equal("the load balancer's bandwidth", *all[0].ShapeDetails.MaximumBandwidthInMbps, want)
	})
}

// checkNothingWasForbiddenSince belongs before an uninstall, which takes the proxy's Roles away while its Pods still drain.
func (r release) checkNothingWasForbiddenSince(since time.Time) {
	requests := slices.Concat(Fetch(r.Fixture, r.Sandbox.KubernetesReads), Fetch(r.Fixture, r.Sandbox.KubernetesWrites))
	r.Must(Expect(len(requests) > 0, "no request is on record"))
	for _, request := range requests {
		isOfAnotherTest := strings.HasPrefix(request.Caller, checkedRelease)
		r.Must(Expect(isOfAnotherTest || request.Time.Before(since) || request.Status != http.StatusForbidden, "forbidden: %s %s", request.Method, request.Path))
	}
}

func (r release) uninstall() {
	r.helm("uninstall", releaseName)
	const crd = "customresourcedefinition.apiextensions.k8s.io/"
	const kinds = "crds,configmaps,gatewayclasses,deployments,services,networkpolicies,pdb,serviceaccounts,roles,rolebindings,clusterroles,clusterrolebindings," +
		"validatingadmissionpolicies,validatingadmissionpolicybindings"
	r.Eventually(func() error {
		left := run(r.T, "kubectl", "get", kinds, "--all-namespaces", "--output=name", "--selector=app.kubernetes.io/instance="+releaseName)
		return Equal("objects left", strings.Fields(left), []string{crd + policyCRDName, crd + crdName, crd + trafficCRDName})
	})
	r.Must(Equal("the user's GatewayConfigs", len(List(r.apps, kube.GatewayConfigs, "")), 1))
}
