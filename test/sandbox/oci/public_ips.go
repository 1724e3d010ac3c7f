package oci

import (
	"net/http"
	"net/netip"
	"slices"

	"github.com/oracle/oci-go-sdk/v65/core"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/strictjson"
)

func (e *Emulator) getPublicIPByAddress(c *call) (reply, error) {
	lookup, err := strictjson.Decode[core.GetPublicIpByIpAddressDetails](c.body)
	if err != nil {
		return reply{}, err
	}
	if _, err := netip.ParseAddr(*lookup.IpAddress); err != nil {
		return reply{}, apierror.Invalid.Errorf("ipAddress must be an IP address, not %q", *lookup.IpAddress)
	}
	ip, found := e.addresses.publicAt(*lookup.IpAddress)
	if !found {
		return reply{}, errNotAuthorized
	}
	return reply{status: http.StatusOK, body: e.viewOfPublic(ip)}, nil
}

func (e *Emulator) getPublicIP(c *call) (reply, error) {
	ip, found := e.addresses.reservation(c.PathValue("id"))
	if !found || ip.isPrivate {
		return reply{}, errNotAuthorized
	}
	return reply{status: http.StatusOK, body: e.viewOfPublic(ip)}, nil
}

// viewOfPublic names the load balancer's private IP as the assignee, so it does not say which one holds it.
func (e *Emulator) viewOfPublic(ip reservation) core.PublicIp {
	view := core.PublicIp{
		Id: &ip.reservedID, IpAddress: new(ip.address.String()), CompartmentId: new(e.compartmentOfAddress(ip.reservedID)),
		Lifetime: "RESERVED", Scope: "REGION", LifecycleState: "AVAILABLE",
	}
	holder := e.holderOf(ip)
	if holder == nil {
		return view
	}
	view.LifecycleState, view.AssignedEntityId, view.AssignedEntityType = "ASSIGNING", &holder.privateIPID, "PRIVATE_IP"
	if holder.state != stateCreating {
		view.LifecycleState, view.PrivateIpId = "ASSIGNED", &holder.privateIPID
	}
	return view
}

// holderOf returns nil if the reserved IP is free.
func (e *Emulator) holderOf(ip reservation) *resource {
	for _, r := range undeleted(e.resources) {
		if slices.ContainsFunc(r.leases, func(l lease) bool { return l.reservedID == ip.reservedID }) {
			return r
		}
	}
	if ip.settings.AssignedElsewhere {
		return &resource{state: stateActive, privateIPID: "ocid1.privateip.oc1..elsewhere", vnicID: "ocid1.vnic.oc1..elsewhere"}
	}
	return nil
}
