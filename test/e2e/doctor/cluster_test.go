package doctor

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

func TestNoClusterIsOneFailure(t *testing.T) {
	l := withOwnClass(t)
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	l.Must(os.WriteFile(kubeconfig, []byte(strings.Replace(l.kubectl("", "config", "view", "--raw"),
		"server: ", "server: https://127.0.0.1:1 #", 1)), 0o600))
	l.doctor("--kubeconfig", kubeconfig).failsOnly("kubernetes").has("fail kubernetes", "127.0.0.1:1")
}

func TestTroupeIsNotInstalled(t *testing.T) {
	l := withOwnClass(t)
	l.doctor("--namespace", l.Namespace).failsOnly("controller").has("fail controller", "not installed", "helm install")
}

func TestNoClassAndABrokenConfig(t *testing.T) {
	l := withOwnClass(t)
	l.doctor("--controller-name", "example.com/none").failsOnly().has("warn config", "gatewayClass.create")
	l.ApplyConfig("defaults", "placement: Direct")
	l.doctor().failsOnly().has("warn config", "names no place")
	Remove(l.Fixture, kube.GatewayConfigs, "defaults")
	l.doctor().failsOnly("config").has("fail config", "GatewayConfig "+l.Namespace+"/defaults does not exist")
}

func TestDefinitionsThatAreOldOrMissing(t *testing.T) {
	l := newLaptop(Exclusive(t))
	const routes, configs = "crd/udproutes.gateway.networking.k8s.io", "crd/gatewayconfigs." + OurGroup
	const version = "gateway.networking.k8s.io/bundle-version"
	release := l.kubectl("", "get", routes, "-o", `go-template={{index .metadata.annotations "`+version+`"}}`)
	l.kubectl("", "annotate", "--overwrite", routes, version+"=v1.9.1")
	l.doctor().failsOnly().has("warn crds", "v1.9.1", "standard-install.yaml")
	l.kubectl("", "annotate", "--overwrite", routes, version+"="+release)

	const fields = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/"
	rename := func(from, to string) {
		l.kubectl("", "patch", configs, "--type=json", "-p", fmt.Sprintf(`[{"op": "move", "from": %q, "path": %q}]`, fields+from, fields+to))
	}
	rename("termination", "former")
	l.doctor().failsOnly("crds").has("fail crds", "is older", "spec.termination", "crds.install")
	rename("former", "termination")

	l.doctor("--enable-ec2").failsOnly("crds", "rbac").has("fail crds", "ec2instances.compute.cloud.com")
}

func TestTheGatewayAPIIsMissing(t *testing.T) {
	l := newLaptop(Exclusive(t))
	const routes = "crd/httproutes.gateway.networking.k8s.io"
	definition := l.kubectl("", "get", routes, "-o", "yaml")
	l.kubectl("", "delete", routes)
	r := l.doctor()
	l.kubectl(definition, "create", "-f", "-")
	l.kubectl("", "wait", "--for=condition=Established", routes)
	r.failsOnly("crds").has("fail crds", "HTTPRoute", "kubectl apply --server-side")
}

func TestOneRuleIsMissingFromEachRole(t *testing.T) {
	l := newLaptop(Exclusive(t))
	for role, lost := range map[string]string{"troupe": "watch nodes", "troupe-fallback": "watch namespaces"} {
		edit := func(verb string) {
			l.kubectl("", "patch", "clusterrole", role, "--type=json", "-p", `[{"op": "replace", "path": "/rules/0/verbs/1", "value": "`+verb+`"}]`)
		}
		edit("get")
		r := l.doctor()
		edit("watch")
		r.failsOnly("rbac").has("fail rbac", "troupe-system/"+role+" may not", lost, "helm upgrade troupe helm/ -n troupe-system")
	}
}

// An account with no role lacks everything that doctor asks for, so the report lists all of it.
func TestDoctorAsksForWhatTheChartGrants(t *testing.T) {
	l := newLaptop(Exclusive(t))
	l.Apply("apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: troupe, labels: {app.kubernetes.io/name: troupe, app.kubernetes.io/instance: other}}")
	defer Remove(l.Fixture, kube.ServiceAccounts, "troupe")
	output, status := l.run()
	l.Must(Equal("exit status with two releases", status, 2))
	l.Must(Contains(output, "other in "+l.Namespace, "troupe in troupe-system", "--namespace"))
	l.doctor("--release", "troupe").failsOnly()

	for values, flags := range map[string][]string{
		"fallback.enabled=true":                                         {"--fallback"},
		"fallback.enabled=true,namespaces={a,b}":                        {"--fallback", "--namespaces=a,b"},
		"fallback.enabled=false,takeover.enabled=true,ec2.enabled=true": {"--take-over", "--enable-ec2"},
		"gateway.enabled=false,ec2.enabled=true":                        {"--enable-gateway=false", "--enable-ec2"},
	} {
		r := l.doctor(append(flags, "-n", l.Namespace)...)
		for account, granted := range l.grantsOfChart(values) {
			_, listed, _ := strings.Cut(r.has("fail rbac", l.Namespace+"/"+account+" may not").Detail, "may not: ")
			l.Must(Equal(account+" with "+values, permissionsIn(listed), granted))
		}
	}
}

// permissionsIn splits "get, list pods; get secrets in a" into one entry for each verb.
func permissionsIn(text string) (all []string) {
	for group := range strings.SplitSeq(text, "; ") {
		verbs := strings.Split(group, ", ")
		last, resource, _ := strings.Cut(verbs[len(verbs)-1], " ")
		for _, verb := range append(verbs[:len(verbs)-1], last) {
			all = append(all, verb+" "+resource)
		}
	}
	return slices.Sorted(slices.Values(all))
}

func (l *laptop) grantsOfChart(values string) map[string][]string {
	l.Helper()
	rendered, err := Checkout(l.T).RenderChart(l.Namespace, "--set", values, "--show-only", "templates/rbac.yaml")
	l.Must(err)
	objects, err := kube.Parse(rendered)
	l.Must(err)
	granted := map[string][]string{}
	for _, object := range objects {
		if strings.HasSuffix(object.GetKind(), "Role") {
			role, err := kube.Decode[rbacv1.Role](object)
			l.Must(err)
			account := map[bool]string{false: "troupe", true: "troupe-fallback"}[strings.HasPrefix(role.Name, "troupe-fallback")]
			granted[account] = append(granted[account], permissionsOf(role)...)
		}
	}
	for account := range maps.Keys(granted) {
		granted[account] = slices.Compact(slices.Sorted(slices.Values(granted[account])))
	}
	return granted
}

func permissionsOf(role *rbacv1.Role) (all []string) {
	for _, rule := range role.Rules {
		// The first of the Secrets that hold keys stands for them all.
		names := Filter(rule.ResourceNames, func(name string) bool { return !strings.Contains(name, "-keys-") })
		if len(names) == 0 {
			names = []string{""}
		}
		for _, resource := range rule.Resources {
			plural, subresource, _ := strings.Cut(resource, "/")
			for _, name := range names {
				for _, verb := range rule.Verbs {
					all = append(all, verb+" "+plural+after(".", rule.APIGroups[0])+after("/", subresource)+after(" named ", name)+after(" in ", role.Namespace))
				}
			}
		}
	}
	return all
}

func after(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

func TestNobodyLeads(t *testing.T) {
	l := newLaptop(Exclusive(t))
	l.Must(l.Sandbox.StopReplica("troupe-0"))
	l.doctor().failsOnly("controller").has("fail controller", "no replica holds Lease troupe-system/troupe")
}

func TestTheProxyIsDown(t *testing.T) {
	l := newLaptop(Exclusive(t))
	l.SetProxyCrashed(true)
	defer l.SetProxyCrashed(false)
	r := l.doctor().failsOnly("proxy")
	r.has("fail proxy", "no ready Pod")
	r.has("warn proxy", "is not ready", "kubectl -n "+control.Namespace+" logs -l app.kubernetes.io/name=troupe-fallback")
}

func TestFlannelNeedsNodePorts(t *testing.T) {
	l := newLaptop(Exclusive(t))
	l.ControllerName = "example.com/" + l.Namespace
	l.flags = []string{"--controller-name", l.ControllerName}
	l.ApplyClass()
	l.configure()
	l.UseFlannel()
	r := l.doctor().failsOnly("network-plugin")
	r.has("fail network-plugin", "flannel", "backendMode: NodePort")
	r.has("warn network-rules", "in no subnet that shares a VCN")
	l.configure("backendMode: NodePort", "fallback: true")
	l.doctor().failsOnly("network-rules").has("fail network-rules", "fallback.serviceType=NodePort")
	l.configure("backendMode: NodePort")
	l.doctor().isAllPass()
}
