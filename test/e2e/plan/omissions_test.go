package plan

import (
	"fmt"
	"strings"
	"testing"

	. "troupe/test/sandbox/sandboxtest"
)

var ingress = named("old", object("networking.k8s.io/v1", "Ingress", "spec: {defaultBackend: {service: {name: echo}}}"))

func annotated(t *testing.T, manifests, kind, annotation string) string {
	t.Helper()
	head := "\nkind: " + kind + "\nmetadata:\n"
	return replaced(t, manifests, head, head+"  annotations: {"+annotation+"}\n")
}

// expectNamed checks what plan and explain both say of an input that serves /echo.
func expectNamed(t *testing.T, input string, status int, says ...string) {
	t.Helper()
	if got := troupe(t, input, "plan", "-f", "-"); got.status != status || Contains(got.stdout, says...) != nil {
		t.Errorf("want status %d and %q, got %v", status, says, got)
	}
	if got := troupe(t, input, "explain", "shop.test/echo", "-f", "-"); got.status != 0 || Contains(got.stdout, says...) != nil {
		t.Errorf("want explain to say %q, got %v", says, got)
	}
}

func TestAnObjectThatBearsOnRoutingIsNamed(t *testing.T) {
	t.Parallel()
	const wrapped = "{apiVersion: " + gatewayAPI + ", kind: HTTPRoute, metadata: {name: b}, spec: {}}"
	policyOn := func(refs string) string {
		return object("gateway.envoyproxy.io/v1alpha1", "SecurityPolicy", "spec: {"+refs+"}")
	}
	for _, each := range []struct {
		manifest string
		status   int
		says     string
	}{
		{ingress, refused, "Ingress default/old: Troupe serves no Ingress"},
		{object("extensions/v1beta1", "ingress", ""), refused, "ingress default/a"},
		{object("networking.k8.io/v1", "Ingress", ""), refused, "Ingress default/a"},
		{object("networking.k8s.io/v1", "IngressList", "items: [{metadata: {name: b, namespace: c}}]"), refused, "Ingress c/b"},
		{object("gateway.networking.x-k8s.io/v1alpha1", "XListenerSet", ""), refused, "XListenerSet default/a: it is not in the Gateway API's standard"},
		{object("template.openshift.io/v1", "Template", "objects: ["+wrapped+"]"), refused, "the HTTPRoute in objects[0]"},
		{object("example.com/v1", "Bundle", "spec: {manifest: "+wrapped+"}"), refused, "the HTTPRoute in spec.manifest"},
		{object("gateway.example.com/v1", "HTTPRoute", "spec: {parentRefs: [{name: web}]}"), refused, "Gateway default/web"},
		{policyOn("targetRefs: [{group: gateway.networking.k8s.io, kind: HTTPRoute, name: echo}]"), refused, "SecurityPolicy default/a"},
		{policyOn("targetRef: {kind: Gateway, name: web}"), refused, "would not apply it to Gateway default/web"},
		{policyOn("targetRef: {kind: Gateway, name: theirs}"), 0, "Gateway default/theirs"},
		{policyOn("targetRef: {group: '', kind: Service, name: echo}"), 0, "Service default/echo"},
		{object("traefik.io/v1alpha1", "IngressRoute", ""), 0, "IngressRoute default/a"},
		{object("v1", "Endpoints", ""), 0, "Endpoints default/a"},
		{"{apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization}", 0, "Kustomization: it is not applied"},
	} {
		expectNamed(t, joined(samples(t), named("a", each.manifest)), each.status, "stdin:", each.says)
	}
}

func TestAnIngressAnnotationIsNamed(t *testing.T) {
	t.Parallel()
	const nginx = "nginx.ingress.kubernetes.io/"
	clean := samples(t)
	for _, name := range strings.Fields(`whitelist-source-range allowlist-source-range denylist-source-range auth-url auth-type
		auth-tls-verify-client enable-global-auth satisfy limit-rps limit-connections global-rate-limit configuration-snippet
		server-snippet enable-modsecurity enable-owasp-core-rules Auth-URL`) {
		expectNamed(t, annotated(t, clean, "HTTPRoute", nginx+name+": a"), refused, "HTTPRoute default/echo", nginx+name)
	}
	for _, key := range []string{nginx + "auth-tls-secret", "ingress.kubernetes.io/auth-url", "nginx.ingres.kubernetes.io/auth-url", "nginx.org/basic-auth-secret"} {
		expectNamed(t, annotated(t, clean, "Gateway", key+": a"), refused, "Gateway default/web", key)
	}
	for name, value := range map[string]string{"proxy-buffering": "'on'", "rewrite-target": "/", "enable-global-auth": "'false'"} {
		expectNamed(t, annotated(t, clean, "HTTPRoute", nginx+name+": "+value), 0, nginx+name)
	}
	replacedLater := joined(annotated(t, clean, "HTTPRoute", nginx+"auth-url: a"), clean)
	Must(t, Equal("exit status", troupe(t, replacedLater, "plan", "-f", "-").status, 0))
}

func TestWhatDoesNotBearOnRoutingChangesNothing(t *testing.T) {
	t.Parallel()
	clean := samples(t)
	want := troupe(t, clean, "plan", "-f", "-")
	others := named("a", joined(
		object("v1", "ServiceAccount", ""),
		object("batch/v1", "Job", "spec: {template: {metadata: {}, spec: {volumes: [{configMap: {items: [{key: a}]}}]}}}"),
		object("networking.k8s.io/v1", "NetworkPolicy", "spec: {policyTypes: [Ingress], ingress: [{}]}"),
		object("networking.k8s.io/v1", "IngressClass", ""),
		object("apiregistration.k8s.io/v1", "APIService", ""),
		object("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", "spec: {targetRef: {kind: Deployment, name: echo}}"),
		object("cert-manager.io/v1", "Issuer", "spec: {acme: {solvers: [{http01: {gatewayHTTPRoute: {parentRefs: [{name: web}]}}}]}}"),
	))
	withOwnAnnotation := annotated(t, clean, "HTTPRoute", "example.com/author: a")
	Must(t, Equal("beside other kinds", troupe(t, joined(withOwnAnnotation, others), "plan", "-f", "-"), want))
	Must(t, Equal("with --skip-kind", troupe(t, joined(clean, ingress), "plan", "--skip-kind", "Route,Ingress", "-f", "-"), want))
}

func TestTheOldControllersConfigIsReadOffline(t *testing.T) {
	t.Parallel()
	const group, id = "oke-gateway-api.gemyago.github.io", "ocid1.loadbalancer.oc1.phx.theirs"
	oldClass := named("legacy", object(gatewayAPI, "GatewayClass", "spec: {controllerName: "+group+"/oke-alb-gateway-controller}"))
	oldConfig := named("main", object(group+"/v1", "GatewayConfig", "spec: {loadBalancerId: "+id+"}"))
	namesake := named("main", config("loadBalancerId: ocid1.loadbalancer.oc1.phx.ours"))
	gatewayOf := func(class string) string {
		return named("web", object(gatewayAPI, "Gateway", fmt.Sprintf(`spec:
  gatewayClassName: %s
  infrastructure: {parametersRef: {group: %s, kind: GatewayConfig, name: main}}
  listeners: [{name: http, port: 80, protocol: HTTP}]`, class, group)))
	}
	site := joined(oldConfig, namesake, app("cart", "10.0.0.1"),
		named("cart", route("parentRefs: [{name: web}], rules: [{backendRefs: [{name: cart, port: 80}]}]")))
	whole := joined(site, oldClass, gatewayOf("legacy"))
	for _, each := range []struct {
		input, args string
		status      int
		says        string
	}{
		{whole, "plan --take-over", 0, "Load balancer " + id + ", for Gateway default/web"},
		{joined(site, gatewayOf("legacy")), "plan --take-over", 0, "Load balancer " + id + ", for Gateway default/web"},
		{whole, "explain shop.test/ --take-over", 0, "Service default/cart"},
		{whole, "plan", 0, "GatewayConfig default/main: it is oke-gateway-api's, and is read only with --take-over"},
		{joined(site, oldClass, gatewayOf("legasy")), "plan --take-over", refused, "waiting for GatewayClass legasy"},
		{replaced(t, whole, "loadBalancerId", "loadBalancerID"), "plan --take-over", unreadable, "did you mean loadBalancerId?"},
		{replaced(t, whole, group+"/v1", group+"/v2"), "plan --take-over", unreadable, "must be " + group + "/v1"},
	} {
		got := troupe(t, each.input, strings.Fields(each.args+" -f -")...)
		if got.status != each.status || Contains(got.stdout+got.stderr, each.says) != nil {
			t.Errorf("%s: want status %d and %q, got %v", each.args, each.status, each.says, got)
		}
	}
}
