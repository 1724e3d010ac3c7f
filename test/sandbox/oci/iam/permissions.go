package iam

import "slices"

// Verb is a level of access. Each includes those before it.
type Verb int

// The verbs of a statement.
const (
	Inspect Verb = iota
	Read
	Use
	Manage
)

var verbNames = []string{"inspect", "read", "use", "manage"}

// Permission is one of Oracle's policy reference, with the least verb on a resource type that grants it.
type Permission struct {
	Name         string
	Verb         Verb
	ResourceType string
}

// The permissions of the operations that are emulated.
var (
	LoadBalancerInspect = Permission{"LOAD_BALANCER_INSPECT", Inspect, "load-balancers"}
	LoadBalancerRead    = Permission{"LOAD_BALANCER_READ", Read, "load-balancers"}
	LoadBalancerUpdate  = Permission{"LOAD_BALANCER_UPDATE", Use, "load-balancers"}
	LoadBalancerCreate  = Permission{"LOAD_BALANCER_CREATE", Manage, "load-balancers"}
	LoadBalancerDelete  = Permission{"LOAD_BALANCER_DELETE", Manage, "load-balancers"}

	NetworkLoadBalancerInspect = Permission{"NETWORK_LOAD_BALANCER_INSPECT", Inspect, "network-load-balancers"}
	NetworkLoadBalancerRead    = Permission{"NETWORK_LOAD_BALANCER_READ", Read, "network-load-balancers"}
	NetworkLoadBalancerUpdate  = Permission{"NETWORK_LOAD_BALANCER_UPDATE", Use, "network-load-balancers"}
	NetworkLoadBalancerCreate  = Permission{"NETWORK_LOAD_BALANCER_CREATE", Manage, "network-load-balancers"}
	NetworkLoadBalancerDelete  = Permission{"NETWORK_LOAD_BALANCER_DELETE", Manage, "network-load-balancers"}
	// One table of the reference gives the creation and deletion of children to use, and the other to manage.
	NetworkLoadBalancerChildren = Permission{NetworkLoadBalancerUpdate.Name, Manage, "network-load-balancers"}

	VCNRead          = Permission{"VCN_READ", Inspect, "vcns"}
	VCNAttach        = Permission{"VCN_ATTACH", Manage, "vcns"}
	VCNDetach        = Permission{"VCN_DETACH", Manage, "vcns"}
	SubnetRead       = Permission{"SUBNET_READ", Inspect, "subnets"}
	SubnetAttach     = Permission{"SUBNET_ATTACH", Use, "subnets"}
	SubnetDetach     = Permission{"SUBNET_DETACH", Use, "subnets"}
	SecurityListRead = Permission{"SECURITY_LIST_READ", Inspect, "security-lists"}
	VNICRead         = Permission{"VNIC_READ", Inspect, "vnics"}
	VNICCreate       = Permission{"VNIC_CREATE", Use, "vnics"}
	VNICDelete       = Permission{"VNIC_DELETE", Use, "vnics"}
	PrivateIPRead    = Permission{"PRIVATE_IP_READ", Inspect, "private-ips"}
	PrivateIPAssign  = Permission{"PRIVATE_IP_ASSIGN", Use, "private-ips"}
	PrivateIPPublish = Permission{"PRIVATE_IP_ASSIGN_PUBLIC_IP", Use, "private-ips"}
	PublicIPRead     = Permission{"PUBLIC_IP_READ", Read, "public-ips"}
	PublicIPUpdate   = Permission{"PUBLIC_IP_UPDATE", Manage, "public-ips"}
	// OKE's documentation asks for this resource type. The reference lacks it, so the permission has no name.
	FloatingIPManage = Permission{"", Manage, "floating-ips"}

	SecurityGroupInspect       = Permission{"NETWORK_SECURITY_GROUP_INSPECT", Inspect, "network-security-groups"}
	SecurityGroupRead          = Permission{"NETWORK_SECURITY_GROUP_READ", Read, "network-security-groups"}
	SecurityGroupListRules     = Permission{"NETWORK_SECURITY_GROUP_LIST_SECURITY_RULES", Use, "network-security-groups"}
	SecurityGroupUpdateMembers = Permission{"NETWORK_SECURITY_GROUP_UPDATE_MEMBERS", Use, "network-security-groups"}
	SecurityGroupUpdate        = Permission{"NETWORK_SECURITY_GROUP_UPDATE", Manage, "network-security-groups"}
	SecurityGroupUpdateRules   = Permission{"NETWORK_SECURITY_GROUP_UPDATE_SECURITY_RULES", Manage, "network-security-groups"}
	SecurityGroupCreate        = Permission{"NETWORK_SECURITY_GROUP_CREATE", Manage, "network-security-groups"}
	SecurityGroupDelete        = Permission{"NETWORK_SECURITY_GROUP_DELETE", Manage, "network-security-groups"}

	CABundleInspect              = Permission{"CABUNDLE_INSPECT", Inspect, "cabundles"}
	CABundleRead                 = Permission{"CABUNDLE_READ", Read, "cabundles"}
	CABundleUpdate               = Permission{"CABUNDLE_UPDATE", Use, "cabundles"}
	CABundleCreate               = Permission{"CABUNDLE_CREATE", Manage, "cabundles"}
	CABundleDelete               = Permission{"CABUNDLE_DELETE", Manage, "cabundles"}
	CABundleAssociationCreate    = Permission{"CABUNDLE_ASSOCIATION_CREATE", Manage, "cabundle-associations"}
	CertificateInspect           = Permission{"CERTIFICATE_INSPECT", Inspect, "leaf-certificates"}
	CertificateRead              = Permission{"CERTIFICATE_READ", Read, "leaf-certificates"}
	CertificateCreate            = Permission{"CERTIFICATE_CREATE", Manage, "leaf-certificates"}
	CertificateDelete            = Permission{"CERTIFICATE_DELETE", Manage, "leaf-certificates"}
	CertificateBundleRead        = Permission{"CERTIFICATE_BUNDLE_READ", Read, "leaf-certificate-bundles"}
	CertificateAssociationCreate = Permission{"CERTIFICATE_ASSOCIATION_CREATE", Manage, "certificate-associations"}

	FirewallInspect       = Permission{"WEB_APP_FIREWALL_INSPECT", Inspect, "web-app-firewall"}
	FirewallRead          = Permission{"WEB_APP_FIREWALL_READ", Read, "web-app-firewall"}
	FirewallUpdate        = Permission{"WEB_APP_FIREWALL_UPDATE", Use, "web-app-firewall"}
	FirewallCreate        = Permission{"WEB_APP_FIREWALL_CREATE", Manage, "web-app-firewall"}
	FirewallDelete        = Permission{"WEB_APP_FIREWALL_DELETE", Manage, "web-app-firewall"}
	FirewallPolicyInspect = Permission{"WAF_POLICY_INSPECT", Inspect, "waf-policy"}
	FirewallPolicyRead    = Permission{"WAF_POLICY_READ", Read, "waf-policy"}
	FirewallPolicyAttach  = Permission{"WAF_POLICY_ATTACH", Use, "waf-policy"}
	FirewallPolicyDetach  = Permission{"WAF_POLICY_DETACH", Use, "waf-policy"}
	AddressListInspect    = Permission{"WAF_NETWORK_ADDRESS_LIST_INSPECT", Inspect, "waf-network-address-list"}

	LogGroupInspect = Permission{"LOG_GROUP_INSPECT", Inspect, "log-groups"}
	LogGroupRead    = Permission{"LOG_GROUP_READ", Read, "log-groups"}
	LogGroupUpdate  = Permission{"LOG_GROUP_UPDATE", Use, "log-groups"}
	LogGroupCreate  = Permission{"LOG_GROUP_CREATE", Manage, "log-groups"}
	LogGroupDelete  = Permission{"LOG_GROUP_DELETE", Manage, "log-groups"}

	CompartmentInspect       = Permission{"COMPARTMENT_INSPECT", Inspect, "compartments"}
	PolicyRead               = Permission{"POLICY_READ", Inspect, "policies"}
	UserInspect              = Permission{"USER_INSPECT", Inspect, "users"}
	GroupInspect             = Permission{"GROUP_INSPECT", Inspect, "groups"}
	TagNamespaceUse          = Permission{"TAG_NAMESPACE_USE", Use, "tag-namespaces"}
	ResourceAvailabilityRead = Permission{"RESOURCE_AVAILABILITY_READ", Read, "resource-availability"}
)

var certificateTypes = []string{"leaf-certificates", "leaf-certificate-bundles", "cabundles", "certificate-associations", "cabundle-associations"}

// families leave out the members that no permission above has.
var families = map[string][]string{
	"virtual-network-family":       {"vcns", "subnets", "security-lists", "network-security-groups", "vnics", "private-ips", "public-ips"},
	"leaf-certificate-family":      certificateTypes,
	"certificate-authority-family": certificateTypes,
	"waf-family":                   {"web-app-firewall", "waf-policy", "waf-network-address-list"},
	"logging-family":               {"log-groups"},
}

// String gives the verb and the resource type.
func (p Permission) String() string { return verbNames[p.Verb] + " " + p.ResourceType }

func (p Permission) comesWith(verb Verb, resourceType string) bool {
	return verb >= p.Verb &&
		(resourceType == p.ResourceType || resourceType == "all-resources" || slices.Contains(families[resourceType], p.ResourceType))
}
