package kube

import (
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

// Kind ties a resource to the Go type of its objects.
type Kind[T any] struct{ group, resource string }

// In selects the kind's objects in a namespace; "" means all of them.
func (k Kind[T]) In(client *Client, namespace string) Objects[T] {
	resource := schema.GroupVersionResource{Group: k.group, Version: "v1", Resource: k.resource}
	return Objects[T]{Dynamic: client.dynamic.Resource(resource).Namespace(namespace)}
}

// Conditioned is the part of an object that most kinds share.
type Conditioned struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            struct {
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

// Lease is the part of a Lease that names the leader.
type Lease struct {
	Spec struct {
		HolderIdentity string `json:"holderIdentity"`
	} `json:"spec"`
}

// The kinds in use.
var (
	ConfigMaps      = Kind[corev1.ConfigMap]{"", "configmaps"}
	Events          = Kind[corev1.Event]{"", "events"}
	Namespaces      = Kind[corev1.Namespace]{"", "namespaces"}
	Nodes           = Kind[corev1.Node]{"", "nodes"}
	Pods            = Kind[corev1.Pod]{"", "pods"}
	ServiceAccounts = Kind[corev1.ServiceAccount]{"", "serviceaccounts"}
	Services        = Kind[corev1.Service]{"", "services"}
	CRDs            = Kind[Conditioned]{"apiextensions.k8s.io", "customresourcedefinitions"}
	Deployments     = Kind[Conditioned]{"apps", "deployments"}
	Leases          = Kind[Lease]{"coordination.k8s.io", "leases"}
	EndpointSlices  = Kind[discoveryv1.EndpointSlice]{"discovery.k8s.io", "endpointslices"}
	GatewayClasses  = Kind[gatewayv1.GatewayClass]{gatewayv1.GroupName, "gatewayclasses"}
	Gateways        = Kind[gatewayv1.Gateway]{gatewayv1.GroupName, "gateways"}
	HTTPRoutes      = Kind[gatewayv1.HTTPRoute]{gatewayv1.GroupName, "httproutes"}
	ReferenceGrants = Kind[gatewayv1.ReferenceGrant]{gatewayv1.GroupName, "referencegrants"}
	GatewayConfigs  = Kind[Conditioned]{"oke-gateway-api.jenyay.io", "gatewayconfigs"}
)
