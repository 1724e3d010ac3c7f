package oci

import (
	"fmt"
	"net/http"

	"github.com/oracle/oci-go-sdk/v65/core"

	"troupe/test/sandbox/oci/apierror"
)

var privateIPQuery = queryRules{"limit": nil, "page": nil, "subnetId": nil, "ipAddress": nil}

// ReservePrivateIP sets aside an address of the subnet, which a new load balancer there can ask for by its OCID.
func (e *Emulator) ReservePrivateIP(subnetID string) (ReservedIP, error) {
	if !isOCID(subnetID) {
		return ReservedIP{}, fmt.Errorf("subnetId must be an OCID, not %q", subnetID)
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	block, _ := e.network.BlocksOf(subnetID)
	return e.addresses.reservePrivate(e.newOCID("privateip"), subnetID, block)
}

func (e *Emulator) viewOfPrivate(ip reservation) core.PrivateIp {
	view := core.PrivateIp{
		Id: &ip.reservedID, IpAddress: new(ip.address.String()), SubnetId: &ip.subnetID, CompartmentId: new(e.compartmentOfAddress(ip.reservedID)),
		IsPrimary: new(false), Lifetime: core.PrivateIpLifetimeReserved, IpState: core.PrivateIpIpStateAvailable,
	}
	if holder := e.holderOf(ip); holder != nil {
		view.IpState, view.VnicId = core.PrivateIpIpStateAssigned, &holder.vnicID
	}
	return view
}

func (e *Emulator) getPrivateIP(c *call) (reply, error) {
	id := c.PathValue("id")
	if ip, found := e.addresses.reservation(id); found && ip.isPrivate {
		return reply{status: http.StatusOK, body: e.viewOfPrivate(ip)}, nil
	}
	if h, found := e.hostWith(id); found && id == h.ocid("privateip") {
		return reply{status: http.StatusOK, body: e.privateIPOf(h)}, nil
	}
	return reply{}, errNotAuthorized
}

func (e *Emulator) privateIPsIn(subnetID string) (views []core.PrivateIp) {
	for _, ip := range e.addresses.reservations {
		if ip.subnetID == subnetID && !ip.settings.Missing {
			views = append(views, e.viewOfPrivate(ip))
		}
	}
	for _, h := range e.hostsIn(subnetID) {
		views = append(views, e.privateIPOf(h))
	}
	return views
}

func (e *Emulator) listPrivateIPs(c *call) (reply, error) {
	query := c.URL.Query()
	if err := privateIPQuery.check(query); err != nil {
		return reply{}, err
	}
	if query.Get("subnetId") == "" {
		return reply{}, apierror.Invalid.Errorf("subnetId is required")
	}
	s, err := e.existingSubnet(query.Get("subnetId"))
	if err != nil {
		return reply{}, err
	}
	list := listing[core.PrivateIp]{pageSize: networkItemsPerPage}
	for _, ip := range e.privateIPsIn(s.id) {
		if passesFilters(query, filters{"ipAddress": *ip.IpAddress}) {
			list.add(*ip.IpAddress, ip)
		}
	}
	return list.page(c)
}
