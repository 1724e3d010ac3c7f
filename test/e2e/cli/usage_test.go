package cli

import (
	"strings"
	"testing"

	. "troupe/test/sandbox/sandboxtest"
)

func TestVersionIsAFlagAndACommand(t *testing.T) {
	got := troupe(t, "", "--version")
	Must(t, Expect(got.status == 0 && strings.HasPrefix(got.stdout, "troupe "), "%v", got))
	Must(t, Equal("troupe version", troupe(t, "", "version"), got))
}

func TestHelpNeedsNoFlag(t *testing.T) {
	for line, same := range map[string]string{"": "--help", "help": "--help", "help plan": "plan --help"} {
		got := troupe(t, "", line)
		Must(t, Expect(got.status == 0 && strings.Contains(got.stdout, "Usage: troupe") && got.stderr == "", "troupe %s: %v", line, got))
		Must(t, Equal("troupe "+line, got, troupe(t, "", same)))
	}
}

const site = `
{apiVersion: gateway.networking.k8s.io/v1, kind: GatewayClass, metadata: {name: oci}, spec: {controllerName: oke-gateway-api.jenyay.io/load-balancer,
  parametersRef: {group: oke-gateway-api.jenyay.io, kind: GatewayConfig, namespace: default, name: oci}}}
---
{apiVersion: oke-gateway-api.jenyay.io/v1, kind: GatewayConfig, metadata: {name: oci}, spec: {compartmentId: ocid1.a, subnetIds: [ocid1.b], placement: Direct}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {name: public}, spec: {gatewayClassName: oci, listeners: [{name: http, protocol: HTTP, port: 80}]}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: shop}, spec: {parentRefs: [{name: public}],
  rules: [{filters: [{type: RequestRedirect, requestRedirect: {scheme: https}}]}]}}`

func TestSlipsGetAdvice(t *testing.T) {
	dir := folderWith(t, map[string]string{
		"site.yaml":     site,
		"choice.yaml":   strings.Replace(site, "Direct", "Dierct", 1),
		"class.yaml":    strings.Replace(site, "gatewayClassName: oci", "gatewayClassName: oic", 1),
		"parent.yaml":   strings.Replace(site, "[{name: public}]", "[{name: pubic}]", 1),
		"settings.yaml": "log-levle: debug",
		"kubeconfig":    "contexts: [{name: production, context: {}}]",
	})
	for line, want := range map[string]string{
		"plna":                   `there is no command "plna"; did you mean plan?`,
		"tpo":                    "did you mean top?",
		"comp bash":              "did you mean completion?",
		"help explian":           "did you mean explain?",
		"frobnicate":             "expected start, fallback, plan",
		"--verison":              "did you mean --version?",
		"--kubeconfig=x plan":    "--kubeconfig must come after a command",
		"plan --lvie":            "plan has no flag --lvie; did you mean --live?",
		"plan -live":             "did you mean --live?",
		"plan live":              `plan does not take "live"; did you mean --live?`,
		"plan --region=a":        "did you mean --oci-region?",
		"plan --kube-context=a":  "did you mean --context?",
		"plan site.yaml":         "did you mean -f site.yaml?",
		"--version=1":            "--version takes no value",
		"plan --tree":            "it is for `troupe actors`",
		"plan --zzz":             "see `troupe plan --help`",
		"plan --\x1b[2J":         `--\x1b[2J`,
		"explain --gatway a b":   "did you mean --gateway?",
		"start --log-levle=info": "did you mean --log-level?",

		"plan -o jsno":             `must be text or json, not "jsno"; did you mean json?`,
		"completion zhs":           "did you mean zsh?",
		"start --log-level=debg":   "did you mean debug?",
		"plan --oci-auth=instance": "did you mean instance-principal?",
		"plan --fallback=flase":    "did you mean false?",
		"actors --state=idel":      "did you mean idle?",
		"top --sort=mailbx":        "did you mean mailbox?",

		"plan --config=settings.yaml":                              "line 1: log-levle is not a setting; did you mean log-level?",
		"TROUPE_LOG_LEVLE=debug plan":                              "the variable TROUPE_LOG_LEVLE is not read; did you mean TROUPE_LOG_LEVEL?",
		"plan -f stie.yaml":                                        "did you mean site.yaml?",
		"plan -f choice.yaml":                                      "did you mean Direct?",
		"plan -f class.yaml":                                       "did you mean oci?",
		"plan -f parent.yaml":                                      "did you mean public?",
		"explain http://a.test -f site.yaml --gateway=pubic":       "did you mean default/public?",
		"plan --live --kubeconfig=kubeconfig --context=prodcution": "did you mean production?",
	} {
		got := troupe(t, dir, line)
		if err := Contains(got.stdout+got.stderr, want); err != nil || got.status == 0 {
			t.Errorf("troupe %s: exit status %d: %v", line, got.status, err)
		}
	}
}

// Kubernetes makes such variables for Services that are named troupe and troupe-fallback.
func TestOtherVariablesGetNoWarning(t *testing.T) {
	dir := folderWith(t, map[string]string{"site.yaml": site})
	got := troupe(t, dir, "TROUPE_PORT=a TROUPE_SERVICE_HOST=a TROUPE_FALLBACK_PORT=a TROUPE_CONSOLE=a TROUPE_LOG_LEVEL=info plan -f site.yaml")
	Must(t, Expect(got.status == 0 && got.stderr == "", "%v", got))
}
