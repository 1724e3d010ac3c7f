package chart

import (
	"fmt"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	. "troupe/test/sandbox/sandboxtest"
)

const (
	crdName        = "gatewayconfigs.oke-gateway-api.jenyay.io"
	policyCRDName  = "backendpolicies.oke-gateway-api.jenyay.io"
	trafficCRDName = "trafficpolicies.oke-gateway-api.jenyay.io"
	configManifest = `{apiVersion: oke-gateway-api.jenyay.io/v1, kind: GatewayConfig, metadata: {name: mine}, spec: {%s}}`
)

func TestAPIServerRefusesWrongConfigs(t *testing.T) {
	f := New(t)
	for spec, complaint := range map[string]string{
		"loadBalancerId: ocid1.a, compartmentId: ocid1.b":        "cannot go with it",
		"minimumBandwidthInMbps: 20, maximumBandwidthInMbps: 10": "must not exceed",
		"minimumBandwidthInMbps: 9":                              "minimumBandwidthInMbps",
		"compartmentId: production":                              "compartmentId",
		"backendMode: Node":                                      "backendMode",
		"limits: {backendSets: 0}":                               "limits.backendSets",
		"subnetIds: []":                                          "subnetIds",
		"sourceRanges: [office]":                                 "sourceRanges",
		"deletionPolicy: Orphan":                                 "deletionPolicy",
	} {
		err := f.Kube.Apply(f.Ctx, f.Namespace, fmt.Sprintf(configManifest, spec))
		f.Must(Contains(fmt.Sprint(err), "is invalid", complaint))
	}
}

func TestAPIServerRefusesWrongTrafficPolicies(t *testing.T) {
	f := New(t)
	const manifest = `{apiVersion: oke-gateway-api.jenyay.io/v1, kind: TrafficPolicy, metadata: {name: mine}, spec: {targetRefs: [{kind: Gateway, name: web}], %s}}`
	for spec, complaint := range map[string]string{
		"allowedSourceRanges: []":                  "allowedSourceRanges",
		"allowedSourceRanges: [office]":            "allowedSourceRanges",
		"rateLimit: {requests: 0, per: Second}":    "rateLimit.requests",
		"rateLimit: {requests: 1, per: Hour}":      "rateLimit.per",
		"externalAuth: {backendRef: {name: auth}}": "backendRef.port",
		"maxRequestBodySize: 10MB":                 "maxRequestBodySize",
	} {
		f.Must(Contains(fmt.Sprint(f.Kube.Apply(f.Ctx, f.Namespace, fmt.Sprintf(manifest, spec))), "is invalid", complaint))
	}
	f.Apply(manifest, "maxRequestBodySize: 1024")
}

func TestKubectlShowsAndExplainsConfigs(t *testing.T) {
	f := New(t)
	f.Apply(configManifest, "loadBalancerId: ocid1.loadbalancer.mine")
	f.Must(Contains(run(t, "kubectl", "get", "gatewayconfigs", "--output=wide", "--namespace", f.Namespace),
		"ACCEPTED", "LOAD BALANCER", "ocid1.loadbalancer.mine"))
	f.Eventually(func() error {
		explanation, _ := attempt(t, "kubectl", "explain", "gatewayconfig.spec.deletionPolicy")
		return Contains(explanation, "What deleting the Gateway does")
	})
}

type fieldSchema struct {
	Description string                 `json:"description"`
	Properties  map[string]fieldSchema `json:"properties"`
	Items       *fieldSchema           `json:"items"`
}

type definition struct {
	Spec struct {
		Versions []struct {
			Schema struct {
				Root fieldSchema `json:"openAPIV3Schema"`
			} `json:"schema"`
		} `json:"versions"`
	} `json:"spec"`
}

func schemaOf(t *testing.T, crd string) map[string]fieldSchema {
	named := slices.DeleteFunc(render(t, ""), func(object *unstructured.Unstructured) bool { return object.GetName() != crd })
	return only[definition](t, named, "CustomResourceDefinition").Spec.Versions[0].Schema.Root.Properties
}

func TestEveryFieldIsDescribed(t *testing.T) {
	fields := schemaOf(t, crdName)
	for _, name := range []string{"spec", "status"} {
		Must(t, Equal("fields with no description", undescribed(name, fields[name]), nil))
	}
	for _, name := range []string{policyCRDName, trafficCRDName} {
		Must(t, Equal("a policy's fields with no description", undescribed("spec", schemaOf(t, name)["spec"]), nil))
	}
}

func undescribed(path string, field fieldSchema) (paths []string) {
	if field.Description == "" {
		paths = append(paths, path)
	}
	if field.Items != nil {
		field = *field.Items
	}
	for name, child := range field.Properties {
		paths = append(paths, undescribed(path+"."+name, child)...)
	}
	return paths
}
