package fallback

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

const plainSite = `
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: front}
spec: {parentRefs: [{name: web}], rules: [{backendRefs: [{name: front, port: 80}]}]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: web}
spec: {gatewayClassName: oci, listeners: [{name: main, port: 80, protocol: HTTP}, {name: other, port: 8080, protocol: HTTP}]}`

func TestALoadBalancerIsCreatedWithWhatThePlanSaid(t *testing.T) {
	f := New(t)
	f.Deploy("front")
	file := filepath.Join(t.TempDir(), "site.yaml")
	f.Must(os.WriteFile(file, []byte(plainSite), 0o600))
	plan := (&site{Fixture: f}).troupe("plan", "--live", "-f", file, "-n", f.Namespace, "--namespaces", f.Namespace+","+control.Namespace)

	f.Apply(plainSite)
	uid := string(Get(f, kube.Gateways, "web").UID)
	var creations []oci.Write
	f.Eventually(func() error {
		creations = slices.DeleteFunc(Fetch(f, f.Sandbox.OCIWrites), func(write oci.Write) bool {
			return !strings.HasSuffix(write.Path, "Balancers") || !strings.Contains(string(write.Body), uid)
		})
		return Equal("creations", len(creations), 1)
	})
	var sent struct{ BackendSets, Certificates, RuleSets, Listeners map[string]any }
	f.Must(json.Unmarshal(creations[0].Body, &sent))
	for kind, children := range map[string]map[string]any{
		"backend set": sent.BackendSets, "certificate": sent.Certificates, "rule set": sent.RuleSets, "listener": sent.Listeners,
	} {
		f.Must(Expect(len(children) > 0, "the creation has no %s", kind))
		f.Must(Equal("planned children of the kind "+kind, strings.Count(plan, "  with "+kind+" "), len(children)))
		for name := range children {
			f.Must(Contains(plan, "  with "+kind+" "+name+"\n"))
		}
	}
}
