package chart

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"

	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

const proxyInUse = "oke-gateway-api.jenyay.io/ProxyInUse"

// The ways in which an upgrade can leave the proxy out.
var withoutProxy = []string{
	"fallback.enabled=false",
	"settings.fallback=false",
	"takeover.enabled=true",
	"gateway.enabled=false,ec2.enabled=true",
}

// checkProxyIsProtected needs a served Gateway.
func (r release) checkProxyIsProtected() {
	r.awaitProtection()
	before := r.kubectl("get", "deployments", "--output=jsonpath={.items[*].metadata.generation}")

	r.expectRefusal("uninstall", releaseName)
	for _, values := range withoutProxy {
		r.expectRefusal("upgrade", releaseName, chartDir(r.T), "--reuse-values", "--set="+values)
		r.Must(r.refuses(r.applyHookAsArgoDoes(values)))
	}
	r.helm("upgrade", releaseName, chartDir(r.T), "--reuse-values", "--dry-run=server", "--set=fallback.enabled=false,fallback.deleteProtection=false")

	var history []struct{ Status string }
	r.Must(json.Unmarshal([]byte(r.helm("history", releaseName, "--output=json")), &history))
	r.Must(Equal("the release's history", history, []struct{ Status string }{{"deployed"}}))
	r.Must(Equal("the Deployments' generations", r.kubectl("get", "deployments", "--output=jsonpath={.items[*].metadata.generation}"), before))
	// Only the proxy can answer 404.
	r.awaitStatus("http://"+Get(r.apps, kube.Gateways, "web").Status.Addresses[0].Value+"/nowhere", http.StatusNotFound)
}

// checkTheWayOn does what the refusal says, and then undoes it. That leaves a revision with no proxy to roll back to.
func (r release) checkTheWayOn() {
	r.apps.Apply(configManifest, "minimumBandwidthInMbps: 10, fallback: false")
	r.awaitProxyInUse(false)
	r.Eventually(func() error {
		_, err := r.applyHookAsArgoDoes(withoutProxy[0])
		return err
	})
	r.helm("upgrade", releaseName, chartDir(r.T), "--reuse-values", "--set="+withoutProxy[0])
	r.helm("rollback", releaseName)
	r.awaitRollout(proxyName)
	r.apps.Apply(configManifest, "minimumBandwidthInMbps: 10")
	r.awaitProtection()
}

// A refused rollback stays pending as the last revision, which is the one that Helm would uninstall.
func (r release) checkRollbackIsRefused() {
	output, err := attempt(r.T, "helm", "rollback", releaseName, "--namespace", r.Namespace)
	r.Must(r.refuses(output, err))
	r.expectRefusal("uninstall", releaseName)
	advice := regexp.MustCompile(`run: kubectl (.*)`).FindStringSubmatch(output)
	r.Must(Expect(advice != nil, "no command is given in:\n%s", output))
	run(r.T, "kubectl", strings.Fields(advice[1])...)
	r.Must(Contains(r.helm("status", releaseName), "STATUS: deployed"))
}

// awaitProtection gives the API server a moment to see the policy and the class's condition.
func (r release) awaitProtection() {
	r.Helper()
	r.awaitProxyInUse(true)
	r.Eventually(func() error { return r.refuses(r.applyHookAsArgoDoes(withoutProxy[0])) })
}

func (r release) awaitProxyInUse(want bool) {
	r.Helper()
	r.Eventually(func() error {
		conditions := Get(r.Fixture, kube.GatewayClasses, className).Status.Conditions
		return Equal(proxyInUse, meta.IsStatusConditionTrue(conditions, proxyInUse), want)
	})
}

// applyHookAsArgoDoes renders the chart with no access to the cluster, and tries the hook that would run before the sync.
func (r release) applyHookAsArgoDoes(values string) (string, error) {
	hook := r.helm("template", releaseName, chartDir(r.T), r.values(""), "--set="+values, "--show-only=templates/fallback-protection.yaml")
	r.Must(Contains(hook, "helm.sh/hook: pre-upgrade"))
	return attempt(r.T, "kubectl", "apply", "--dry-run=server", "--filename", writeFile(r.T, r.TempDir(), "hook.yaml", hook))
}

func (r release) expectRefusal(args ...string) {
	r.Helper()
	r.Must(r.refuses(attempt(r.T, "helm", append(args, "--namespace", r.Namespace)...)))
}

func (r release) refuses(output string, err error) error {
	if err == nil {
		return Expect(false, "it was not refused:\n%s", output)
	}
	return Contains(output, r.apps.Namespace+"/web", "fallback: false", "fallback.deleteProtection=false")
}

// No Pod of this release ever runs, as when its image cannot be pulled.
func TestReleaseThatNeverRanCanBeRemoved(t *testing.T) {
	r := release{Fixture: New(t)}
	values := valuesFlag(t, `
crds: {install: false}
gatewayClass: {create: true, name: never-ran}
nodeSelector: {pool: none}`)
	r.helm("install", "never-ran", chartDir(t), values)
	r.Apply(`
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: web}
spec: {gatewayClassName: never-ran, listeners: [{name: http, protocol: HTTP, port: 80}]}`)
	r.helm("upgrade", "never-ran", chartDir(t), values, "--set=fallback.enabled=false")
	r.helm("rollback", "never-ran")
	r.helm("uninstall", "never-ran")
	r.Must(Equal("what is left", r.kubectl("get", "deployments,configmaps", "--output=name", "--selector=app.kubernetes.io/instance"), ""))
}

func TestProtectionCanBeLeftOut(t *testing.T) {
	for flags, isWanted := range map[string]bool{
		"--kube-version=1.30.0":                 true,
		"--kube-version=1.29.9":                 false,
		"--set=fallback.deleteProtection=false": false,
	} {
		objects, err := kube.Parse(run(t, "helm", append(templateArgs(t, ""), flags)...))
		Must(t, err)
		Must(t, Equal("a policy with "+flags, len(manifests(objects).ofKind("ValidatingAdmissionPolicy")) == 1, isWanted))
	}
}
