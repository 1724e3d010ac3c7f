package oci

import (
	"cmp"
	"maps"
	"slices"

	"troupe/test/sandbox/oci/config"
	"troupe/test/sandbox/oci/iam"
)

// This file says which permissions each operation needs, and in which compartments. It follows Oracle's policy reference.

var loadBalancerGuards = []guard{
	on("POST", "/loadBalancers", in(sentCompartment, iam.LoadBalancerCreate), toJoinSubnets, toJoinGroups, toTag, toUseCertificates,
		toTakeReservedIPs(iam.PublicIPRead, iam.FloatingIPManage)),
	on("GET", "/loadBalancers", in(queriedCompartment, iam.LoadBalancerInspect)),
	on("GET", "/loadBalancerWorkRequests/{id}", in(ofWorkRequest, iam.LoadBalancerRead)),
	on("GET", lbPath+"/...", in(ofResource, iam.LoadBalancerRead)),
	on("DELETE", lbPath, in(ofResource, iam.LoadBalancerDelete), toLeaveSubnets),
	on(anyMethod, lbPath+"/...", in(ofResource, iam.LoadBalancerUpdate), toJoinGroups, toTag, toUseCertificates),
}

var networkGuards = []guard{
	on("POST", "/networkLoadBalancers", in(sentCompartment, iam.NetworkLoadBalancerCreate), toJoinSubnets, toJoinGroups, toTag,
		toTakeReservedIPs(iam.PublicIPUpdate, iam.PrivateIPPublish)),
	on("GET", "/networkLoadBalancers", in(queriedCompartment, iam.NetworkLoadBalancerInspect)),
	on("GET", "/workRequests", in(queriedCompartment, iam.NetworkLoadBalancerRead)),
	on("GET", "/workRequests/{id}/...", in(ofWorkRequest, iam.NetworkLoadBalancerRead)),
	on("GET", nlbPath+"/...", in(ofResource, iam.NetworkLoadBalancerRead)),
	on("PUT", nlbPath+"/...", in(ofResource, iam.NetworkLoadBalancerUpdate), toJoinGroups, toTag),
	on("DELETE", nlbPath, in(ofResource, iam.NetworkLoadBalancerDelete), toLeaveSubnets),
	on(anyMethod, nlbPath+"/...", in(ofResource, iam.NetworkLoadBalancerChildren)),
}

var coreGuards = []guard{
	on("POST", publicIPLookupPath, in(ofSentAddress, iam.PublicIPRead)),
	on("GET", "/publicIps/{id}", in(ofAddress, iam.PublicIPRead)),
	on("GET", "/privateIps", in(ofQueriedSubnet, iam.PrivateIPRead)),
	on("GET", "/privateIps/{id}", in(ofAddress, iam.PrivateIPRead)),
	on("GET", "/vnics/{id}", in(ofAddress, iam.VNICRead)),
	on("GET", "/vcns/{id}", in(homeCompartment, iam.VCNRead)),
	on("GET", "/subnets", in(queriedCompartment, iam.SubnetRead)),
	on("GET", "/subnets/{id}", in(ofSubnet, iam.SubnetRead)),
	on("GET", "/securityLists/{id}", in(ofSecurityList, iam.SecurityListRead)),

	on("POST", "/networkSecurityGroups", in(sentCompartment, iam.SecurityGroupCreate), in(homeCompartment, iam.VCNAttach), toTag),
	on("GET", "/networkSecurityGroups", in(queriedCompartment, iam.SecurityGroupRead)),
	on("GET", groupPath, in(ofResource, iam.SecurityGroupRead)),
	on("PUT", groupPath, in(ofResource, iam.SecurityGroupUpdate), toTag),
	on("DELETE", groupPath, in(ofResource, iam.SecurityGroupDelete), in(homeCompartment, iam.VCNDetach)),
	on("GET", groupPath+"/securityRules", in(ofResource, iam.SecurityGroupListRules)),
	on("POST", groupPath+"/actions/...", in(ofResource, iam.SecurityGroupUpdateRules), toNameGroups),
}

var certificatesGuards = []guard{
	on("POST", "/caBundles", in(sentCompartment, iam.CABundleCreate), toTag),
	on("GET", "/caBundles", in(ofQueriedCABundles, iam.CABundleInspect)),
	on("GET", caBundlePath, in(ofResource, iam.CABundleRead)),
	on("PUT", caBundlePath, in(ofResource, iam.CABundleUpdate), toTag),
	on("DELETE", caBundlePath, in(ofResource, iam.CABundleDelete)),

	on("POST", "/certificates", in(sentCompartment, iam.CertificateCreate), toTag),
	on("GET", "/certificates", in(queriedCompartment, iam.CertificateInspect)),
	on("GET", leafPath, in(ofResource, iam.CertificateRead)),
	on("POST", leafDeletionPath, in(ofResource, iam.CertificateDelete)),
}

var firewallGuards = []guard{
	on("POST", "/webAppFirewalls", in(sentCompartment, iam.FirewallCreate), toTag,
		in(homeCompartment, iam.FirewallPolicyAttach), in(ofSentLoadBalancer, iam.LoadBalancerUpdate)),
	on("GET", firewallPolicyPath, in(homeCompartment, iam.FirewallPolicyRead)),
	on("GET", "/webAppFirewalls", in(queriedCompartment, iam.FirewallInspect)),
	on("GET", firewallPath, in(ofResource, iam.FirewallRead)),
	on("PUT", firewallPath, in(ofResource, iam.FirewallUpdate), toTag,
		in(homeCompartment, iam.FirewallPolicyAttach, iam.FirewallPolicyDetach), in(ofGuardedLoadBalancer, iam.LoadBalancerUpdate)),
	on("DELETE", firewallPath, in(ofResource, iam.FirewallDelete),
		in(homeCompartment, iam.FirewallPolicyDetach), in(ofGuardedLoadBalancer, iam.LoadBalancerUpdate)),
	on("GET", "/workRequests/{id}/...", in(ofWorkRequest, iam.FirewallInspect, iam.FirewallPolicyInspect, iam.AddressListInspect)),
}

var loggingGuards = []guard{
	on("POST", logsPath, in(homeCompartment, iam.LogGroupCreate), in(ofSentLoadBalancer, iam.LoadBalancerUpdate), toTag),
	on("GET", logsPath, in(homeCompartment, iam.LogGroupInspect)),
	on("PUT", logPath, in(homeCompartment, iam.LogGroupUpdate), toTag),
	on("DELETE", logPath, in(homeCompartment, iam.LogGroupDelete)),
	on("GET", "/...", in(homeCompartment, iam.LogGroupRead)),
}

var identityGuards = []guard{
	on("GET", "/compartments/{id}", in(compartmentInPath, iam.CompartmentInspect)),
	on("GET", "/policies", in(queriedCompartment, iam.PolicyRead)),
	on("GET", "/userGroupMemberships", in(rootCompartment, iam.UserInspect, iam.GroupInspect)),
	on("GET", "/groups/{id}", in(rootCompartment, iam.GroupInspect)),
	on("GET", "/users/{id}", in(rootCompartment, iam.UserInspect)),
}

var limitsGuards = []guard{
	on("GET", availabilityPath, in(queriedCompartment, iam.ResourceAvailabilityRead)),
}

func toJoinSubnets(e *Emulator, c *call) (all []need) {
	for _, id := range append([]string{c.references().SubnetID}, c.references().SubnetIDs...) {
		all = append(all, needsIn(e.compartmentOfSubnet(id), iam.SubnetRead, iam.SubnetAttach, iam.VNICCreate)...)
	}
	return all
}

func toLeaveSubnets(e *Emulator, c *call) (all []need) {
	lb, err := find(e.resources, c)
	if err != nil {
		return nil
	}
	for _, id := range lb.subnetIDs {
		all = append(all, needsIn(e.compartmentOfSubnet(id), iam.SubnetDetach, iam.VNICDelete)...)
	}
	return all
}

func toJoinGroups(e *Emulator, c *call) (all []need) {
	for _, id := range c.references().NetworkSecurityGroupIDs {
		all = append(all, need{iam.SecurityGroupUpdateMembers, e.compartmentOfResource(id)})
	}
	return all
}

func toNameGroups(e *Emulator, c *call) (all []need) {
	for _, rule := range c.references().SecurityRules {
		all = append(all, need{iam.SecurityGroupInspect, e.compartmentOfResource(cmp.Or(rule.Source, rule.Destination))})
	}
	return all
}

// toTakeReservedIPs takes what a public one needs, on which the two services differ.
func toTakeReservedIPs(ifPublic ...iam.Permission) needs {
	return func(e *Emulator, c *call) (all []need) {
		for _, sent := range c.references().ReservedIPs {
			if ip, _ := e.addresses.reservation(sent.ID); ip.isPrivate {
				all = append(all, need{iam.PrivateIPAssign, e.compartmentOfAddress(sent.ID)})
			} else {
				all = append(all, needsIn(e.compartmentOfAddress(sent.ID), ifPublic...)...)
			}
		}
		return all
	}
}

// toTag takes every tag namespace to be in the root compartment. The tags that the tenancy adds may be sent back.
func toTag(_ *Emulator, c *call) []need {
	for namespace := range c.references().DefinedTags {
		if namespace != config.DefaultTagSpace {
			return needsIn(iam.TenancyID, iam.TagNamespaceUse)
		}
	}
	return nil
}

func toUseCertificates(e *Emulator, c *call) (all []need) {
	sent := c.references()
	for _, part := range slices.Concat([]references{*sent}, slices.Collect(maps.Values(sent.Listeners)), slices.Collect(maps.Values(sent.BackendSets))) {
		for _, id := range part.SSLConfiguration.CertificateIDs {
			all = append(all, needsIn(e.compartmentOfResource(id), iam.CertificateBundleRead, iam.CertificateAssociationCreate)...)
		}
		for _, id := range part.SSLConfiguration.TrustedCertificateAuthorityIDs {
			all = append(all, needsIn(e.compartmentOfResource(id), iam.CABundleRead, iam.CABundleAssociationCreate)...)
		}
	}
	return all
}
