package oci

import (
	"encoding/hex"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/oracle/oci-go-sdk/v65/core"
)

// HostSubnet is a subnet of Pods or of Nodes. It takes no load balancer.
type HostSubnet struct {
	ID    string
	Block netip.Prefix
	// Addresses lists the hosts that there are now.
	Addresses func() []netip.Addr
}

// host is a Pod or a Node. Each has a VNIC of its own, and its OCIDs end with its address.
type host struct {
	subnetID string
	address  netip.Addr
}

func (h host) ocid(resourceType string) string {
	return "ocid1." + resourceType + ".oc1.." + hex.EncodeToString(h.address.AsSlice())
}

func (e *Emulator) hostsIn(subnetID string) (hosts []host) {
	for _, s := range e.hostSubnets {
		if s.ID != subnetID || e.subnet(s.ID).Missing {
			continue
		}
		for _, address := range s.Addresses() {
			hosts = append(hosts, host{s.ID, address})
		}
	}
	return hosts
}

// hostWith takes the OCID of a private IP or a VNIC.
func (e *Emulator) hostWith(id string) (found host, exists bool) {
	for _, s := range e.hostSubnets {
		for _, h := range e.hostsIn(s.ID) {
			if id == h.ocid("privateip") || id == h.ocid("vnic") {
				return h, true
			}
		}
	}
	return host{}, false
}

func (e *Emulator) isHostSubnet(id string) bool {
	return slices.ContainsFunc(e.hostSubnets, func(s HostSubnet) bool { return s.ID == id })
}

func (e *Emulator) privateIPOf(h host) core.PrivateIp {
	return core.PrivateIp{
		Id: new(h.ocid("privateip")), VnicId: new(h.ocid("vnic")), IpAddress: new(h.address.String()), SubnetId: &h.subnetID,
		CompartmentId: new(e.compartmentOfSubnet(h.subnetID)), IsPrimary: new(true),
		Lifetime: core.PrivateIpLifetimeEphemeral, IpState: core.PrivateIpIpStateAssigned,
	}
}

// getVNIC knows only those of hosts.
func (e *Emulator) getVNIC(c *call) (reply, error) {
	id := c.PathValue("id")
	h, found := e.hostWith(id)
	if !found || id != h.ocid("vnic") {
		return reply{}, errNotAuthorized
	}
	return reply{status: http.StatusOK, body: core.Vnic{
		Id: &id, CompartmentId: new(e.compartmentOfSubnet(h.subnetID)), SubnetId: &h.subnetID, PrivateIp: new(h.address.String()),
		AvailabilityDomain: new("Sbox:" + strings.ToUpper(e.region) + "-AD-1"), NsgIds: e.network.GroupsOf(h.address),
		LifecycleState: core.VnicLifecycleStateAvailable, TimeCreated: sdkTime(e.created),
	}}, nil
}
