package chart

import (
	"strings"

	. "troupe/test/sandbox/sandboxtest"
)

const policiesManifest = `
apiVersion: oke-gateway-api.jenyay.io/v1
kind: BackendPolicy
metadata: {name: first}
spec: {targetRefs: [{group: "", kind: Service, name: shop}], algorithm: IPHash, placement: Proxy}
---
apiVersion: oke-gateway-api.jenyay.io/v1
kind: BackendPolicy
metadata: {name: second}
spec: {targetRefs: [{group: "", kind: Service, name: shop}], algorithm: RoundRobin}
---
apiVersion: oke-gateway-api.jenyay.io/v1
kind: TrafficPolicy
metadata: {name: small}
spec: {targetRefs: [{kind: HTTPRoute, name: shop}], maxRequestBodySize: 1Mi}
---
apiVersion: oke-gateway-api.jenyay.io/v1
kind: TrafficPolicy
metadata: {name: astray}
spec: {targetRefs: [{kind: Gateway, name: web, sectionName: nowhere}], maxRequestBodySize: 1Mi}
---
apiVersion: oke-gateway-api.jenyay.io/v1
kind: GatewayConfig
metadata: {name: tagged}
spec: {isPrivate: true, backendMode: Pod, placement: Direct, termination: Auto, freeformTags: {troupe-owner: me}}`

// checkColumns needs a served route, so that the controller writes the status that the columns show.
func (r release) checkColumns() {
	r.apps.Apply(policiesManifest)
	r.awaitRow("gatewayconfig/mine", "mine True", "")
	r.awaitRow("gatewayconfig/tagged", "tagged False true Pod Direct Auto", "troupe-owner is reserved")
	r.awaitRow("backendpolicy/first", "first shop IPHash Proxy True Accepted", " web ")
	r.awaitRow("backendpolicy/second", "second shop RoundRobin False Conflicted", "first")
	r.awaitRow("trafficpolicy/small", "small HTTPRoute shop True True", " web ")
	r.awaitRow("trafficpolicy/astray", "astray Gateway web False False TargetNotFound", "nowhere")

	run(r.T, "kubectl", "delete", "--filename", writeFile(r.T, r.TempDir(), "policies.yaml", policiesManifest), "--namespace", r.apps.Namespace)
}

// awaitRow takes the row less its age, and a part of what --output=wide adds.
func (r release) awaitRow(object, want, wide string) {
	r.Helper()
	get := []string{"get", object, "--no-headers", "--namespace", r.apps.Namespace}
	r.Eventually(func() error {
		cells := strings.Fields(run(r.T, "kubectl", get...))
		return Equal("the row of "+object, strings.Join(cells[:len(cells)-1], " "), want)
	})
	r.Must(Contains(run(r.T, "kubectl", append(get, "--output=wide")...), wide))
}
