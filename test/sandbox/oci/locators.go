package oci

import (
	"cmp"

	"troupe/test/sandbox/oci/iam"
)

// This file finds the compartment in which a call needs a permission.

func rootCompartment(*Emulator, *call) string { return iam.TenancyID }

// homeCompartment holds the VCN, every log group and every firewall policy.
func homeCompartment(e *Emulator, _ *call) string { return e.compartmentID }

func compartmentInPath(_ *Emulator, c *call) string { return c.PathValue("id") }

func sentCompartment(_ *Emulator, c *call) string { return c.references().CompartmentID }

func queriedCompartment(_ *Emulator, c *call) string { return c.URL.Query().Get("compartmentId") }

func ofQueriedCABundles(e *Emulator, c *call) string {
	return cmp.Or(queriedCompartment(e, c), e.compartmentOfResource(c.URL.Query().Get("caBundleId")))
}

func ofResource(e *Emulator, c *call) string { return e.compartmentOfResource(c.PathValue("id")) }

func ofWorkRequest(e *Emulator, c *call) string {
	if request, found := e.workRequests[c.PathValue("id")]; found {
		return request.owner.compartmentID
	}
	return ""
}

// ofSentLoadBalancer is for a new firewall or log.
func ofSentLoadBalancer(e *Emulator, c *call) string {
	return e.compartmentOfResource(cmp.Or(c.references().LoadBalancerID, c.references().Configuration.Source.Resource))
}

func ofGuardedLoadBalancer(e *Emulator, c *call) string {
	if f, err := find(e.firewalls, c); err == nil {
		return f.guarded.compartmentID
	}
	return ""
}

func ofSubnet(e *Emulator, c *call) string { return e.compartmentOfSubnet(c.PathValue("id")) }

func ofQueriedSubnet(e *Emulator, c *call) string {
	return e.compartmentOfSubnet(c.URL.Query().Get("subnetId"))
}

func ofSecurityList(e *Emulator, c *call) string {
	if s := e.subnetWithList(c.PathValue("id")); s != nil {
		return e.compartmentOfSubnet(s.id)
	}
	return ""
}

func ofAddress(e *Emulator, c *call) string { return e.compartmentOfAddress(c.PathValue("id")) }

func ofSentAddress(e *Emulator, c *call) string {
	ip, _ := e.addresses.publicAt(c.references().IPAddress)
	return e.compartmentOfAddress(ip.reservedID)
}

// compartmentOfResource puts what no call has made, such as a group that is only named, in the compartment of Options.
func (e *Emulator) compartmentOfResource(id string) string {
	if !isOCID(id) {
		return ""
	}
	if r, err := findByID(e.resources, id); err == nil {
		return r.compartmentID
	}
	return e.compartmentID
}

func (e *Emulator) compartmentOfSubnet(id string) string {
	if !isOCID(id) {
		return ""
	}
	return cmp.Or(e.subnet(id).CompartmentID, e.compartmentID)
}

// compartmentOfAddress takes the OCID of a reserved IP, or of a host's private IP or VNIC.
func (e *Emulator) compartmentOfAddress(id string) string {
	if ip, found := e.addresses.reservation(id); found {
		return cmp.Or(ip.settings.CompartmentID, e.compartmentOfSubnet(ip.subnetID), e.compartmentID)
	}
	if h, found := e.hostWith(id); found {
		return e.compartmentOfSubnet(h.subnetID)
	}
	return ""
}
