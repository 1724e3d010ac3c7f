package chart

import (
	"strings"
	"testing"

	. "troupe/test/sandbox/sandboxtest"
)

var digest = "sha256:" + strings.Repeat("4f", 32)

func TestImageNameIsPutTogether(t *testing.T) {
	for values, want := range map[string]string{
		"{repository: localhost:5000/troupe, tag: v1}": "localhost:5000/troupe:v1",
		"{repository: localhost/troupe, tag: v1}":      "localhost/troupe:v1",
		"{digest: " + digest + "}":                     repository + "@" + digest,
		"{tag: v1, digest: " + digest + "}":            repository + ":v1@" + digest,
		"{tag: v1@" + digest + "}":                     repository + ":v1@" + digest,
	} {
		Must(t, Equal("the controller's image", renderPod(t, "image: "+values).Spec.Containers[0].Image, want))
		Must(t, Equal("the proxy's image", renderProxyPod(t, "image: "+values).Spec.Containers[0].Image, want))
	}
}

// class returns values that create a class with that config. More values may follow.
func class(config string) string { return "gatewayClass: {create: true, config: {" + config + "}}\n" }

const fiveGroups = "networkSecurityGroupIds: [ocid1.a, ocid1.b, ocid1.c, ocid1.d, ocid1.e]"

// Each refusal names the values at fault, and then the remedy.
func TestValuesThatCannotWorkAreRefused(t *testing.T) {
	for values, words := range map[string][]string{
		`image: {repository: ""}`:                {"image.repository is not set", "--set image.repository="},
		"image: {repository: troupe}":            {"short name", "--set image.repository="},
		"image: {repository: team/troupe}":       {"short name"},
		"image: {repository: https://a.io/b}":    {"Leave out the scheme"},
		"image: {repository: 'a.io/troupe:0.2'}": {"only in image.tag"},
		"image: {digest: 4f53}":                  {"digest"},

		"{takeover: {enabled: true}, gateway: {enabled: false}, ec2: {enabled: true}}": {"takeover.enabled", "gateway.enabled", "Set"},
		"settings: {controller-name: a.io/b, network-controller-name: a.io/b}":         {"network-controller-name", "settings.controller-name", "of its own"},

		"settings: {lease-duration: 10s}":    {"lease-duration (10s)", "renew-deadline (10s)", "Raise"},
		"settings: {retry-period: 8500ms}":   {"renew-deadline (10s)", "retry-period (8500ms)", "Raise"},
		"settings: {lease-duration: 20.5s}":  {"lease-duration", "whole seconds"},
		"console: {port: 8080}":              {"metrics-address", "console.port", "Change"},
		"settings: {proxy-address: ':8080'}": {"metrics-address", "proxy-address", "Change"},

		"settings: {metrics-address: ':8404'}":             {"settings.metrics-address", "proxy-metrics-address"},
		"settings: {metrics-address: '127.0.0.1:8080'}":    {"metrics-address", "probes", "Leave out the host"},
		"settings: {proxy-address: 'localhost:8443'}":      {"proxy-address", "load balancers"},
		"settings: {console-address: ':8090'}":             {"console-address", "console.tokenSecretName"},
		"settings: {proxy-work-dir: /etc/troupe/fallback}": {"proxy-work-dir", "proxy-certificate-dir"},
		"settings: {fallback-service: troupe}":             {"fallback-service", "release's name"},

		"env: [{name: TROUPE_FALLBACK, value: 'false'}]":         {"TROUPE_FALLBACK", "--fallback=true", "settings.fallback"},
		"env: [{name: TROUPE_CONTROLLER_NAME, value: a.io/b}]":   {"TROUPE_CONTROLLER_NAME", "proxy", "settings.controller-name"},
		"volumes: [{name: oci, emptyDir: {}}]":                   {"volumes", "oci.secretName", "Rename"},
		"volumeMounts: [{name: mine, mountPath: /etc/oci}]":      {"volumeMounts", "oci.secretName"},
		"resources: {requests: {memory: 2Gi}}":                   {"resources.requests.memory (2Gi)", "resources.limits.memory (1Gi)", "Raise"},
		"fallback: {resources: {requests: {cpu: 2500m}}}":        {"fallback.resources.requests.cpu", "fallback.resources.limits.cpu"},
		"fallback: {autoscaling: {enabled: true, targetCPU: 2}}": {"targetCPU", "limits.cpu", "Lower"},

		class("loadBalancerId: ocid1.a, subnetIds: [ocid1.b]"):            {"loadBalancerId", "subnetIds", "Take out"},
		class("loadBalancerId: ocid1.networkloadbalancer.a"):              {"loadBalancerId", "gatewayClass.create", "class of your own"},
		class("allowOverrides: false, compartmentId: ocid1.a"):            {"allowOverrides", "subnetIds"},
		class("minimumBandwidthInMbps: 200, maximumBandwidthInMbps: 100"): {"minimumBandwidthInMbps", "maximumBandwidthInMbps", "Raise"},
		class(fiveGroups + ", sourceRanges: [192.0.2.0/24]"):              {"networkSecurityGroupIds", "sourceRanges", "at most 4"},
		class("isPrivate: true, reservedIpIds: [ocid1.publicip.a]"):       {"isPrivate", "reservedIpIds"},
		class("freeformTags: {troupe-owner: me}"):                         {"troupe-owner", "Rename"},

		class("backendMode: NodePort, fallback: true"):            {"backendMode: NodePort", "fallback.serviceType=NodePort"},
		class("backendMode: NodePort, placement: Proxy"):          {"placement", "backendMode: NodePort", "Set fallback: true"},
		class("fallback: false, termination: Proxy"):              {"termination", "fallback: false"},
		class("placement: Proxy") + "fallback: {enabled: false}":  {"placement", "fallback.enabled is false", "Turn the proxy on"},
		class("termination: Proxy") + "takeover: {enabled: true}": {"termination", "takeover.enabled"},
		class("fallback: true") + "settings: {fallback: false}":   {"config.fallback", "settings.fallback is false"},

		class("backendMode: NodePort, fallback: true, termination: Proxy") + "fallback: {serviceType: NodePort}": {"termination", "backendMode: NodePort"},
		// Every problem is named at once.
		"{image: {repository: troupe}, console: {port: 8080}}": {"short name", "console.port"},
	} {
		output, err := attempt(t, "helm", templateArgs(t, values)...)
		Must(t, Expect(err != nil, "%s is accepted", values))
		Must(t, Contains(output, words...))
	}
}

func TestValuesThatOnlyLookWrongAreTaken(t *testing.T) {
	for _, values := range []string{
		"settings: {lease-duration: 1m, renew-deadline: 59.5s, retry-period: 500ms}",
		"{settings: {renew-deadline: 20s}, env: [{name: TROUPE_LEASE_DURATION, value: 30s}]}",
		"env: [{name: TROUPE_LOG_LEVEL, value: debug}, {name: TROUPE_FALLBACK, value: 'true'}]",
		"console: {enabled: false, port: 8080}",
		"console: {port: 8443}",
		"{settings: {console-address: ':9000'}, console: {tokenSecretName: mine}}",
		"settings: {console-address: '[::1]:9000'}",
		"{settings: {metrics-address: ':8443'}, fallback: {enabled: false}}",
		"{oci: {auth: instance-principal}, volumes: [{name: oci, emptyDir: {}}], volumeMounts: [{name: oci, mountPath: /etc/oci}]}",
		"resources: {requests: {cpu: 2000m, memory: 1073741824}}",
		"resources: {requests: {memory: 4Gi}, limits: null}",
		"{resources: null, env: null, volumes: null, fallback: {resources: null, deleteProtection: null}}",
		"fallback: {autoscaling: {enabled: false, minReplicas: 9}}",
		class("backendMode: NodePort"),
		class("backendMode: NodePort, fallback: true, placement: Proxy") + "fallback: {serviceType: NodePort}",
		class("fallback: false, placement: Direct") + "fallback: {enabled: false}",
		class("compartmentId: ocid1.a, " + fiveGroups),
		class("minimumBandwidthInMbps: 400"),
		"{gatewayClass: {config: {placement: Proxy}}, fallback: {enabled: false}}",
	} {
		renderAll(t, values)
	}
}
