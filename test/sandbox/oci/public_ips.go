package oci

import (
	"net/http"
	"net/netip"
	"slices"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/strictjson"
)

// publicIPLookupPath is an operation of the core API. It is a POST that only reads.
const publicIPLookupPath = "/20160918/publicIps/actions/getByIpAddress"

// publicIP has fields of the SDK's core.PublicIp, whose package is too slow to compile for one type.
type publicIP struct {
	ID                 string  `json:"id"`
	IPAddress          string  `json:"ipAddress"`
	Lifetime           string  `json:"lifetime"`
	Scope              string  `json:"scope"`
	LifecycleState     string  `json:"lifecycleState"`
	AssignedEntityID   *string `json:"assignedEntityId"`
	AssignedEntityType *string `json:"assignedEntityType"`
	PrivateIPID        *string `json:"privateIpId"`
}

type publicIPLookup struct {
	IPAddress string `json:"ipAddress" mandatory:"true"`
}

func (e *Emulator) getPublicIPByAddress(c *call) (reply, error) {
	lookup, err := strictjson.Decode[publicIPLookup](c.body)
	if err != nil {
		return reply{}, err
	}
	if _, err := netip.ParseAddr(lookup.IPAddress); err != nil {
		return reply{}, apierror.Invalid.Errorf("ipAddress must be an IP address, not %q", lookup.IPAddress)
	}
	at := slices.IndexFunc(e.addresses.reserved, func(ip ReservedIP) bool { return ip.Address == lookup.IPAddress })
	if at < 0 {
		return reply{}, apierror.NotFound.Errorf("public IP %s does not exist", lookup.IPAddress)
	}
	return reply{status: http.StatusOK, body: e.viewOfReserved(e.addresses.reserved[at])}, nil
}

// viewOfReserved names the load balancer's private IP as the assignee, so it does not say which one holds it.
func (e *Emulator) viewOfReserved(ip ReservedIP) publicIP {
	view := publicIP{ID: ip.ID, IPAddress: ip.Address, Lifetime: "RESERVED", Scope: "REGION", LifecycleState: "AVAILABLE"}
	at := slices.IndexFunc(e.resources, func(r *resource) bool {
		return r.state != stateDeleted && slices.ContainsFunc(r.leases, func(l lease) bool { return l.reservedID == ip.ID })
	})
	if at < 0 {
		return view
	}
	holder := e.resources[at]
	view.LifecycleState, view.AssignedEntityID, view.AssignedEntityType = "ASSIGNING", &holder.privateIPID, new("PRIVATE_IP")
	if holder.state != stateCreating {
		view.LifecycleState, view.PrivateIPID = "ASSIGNED", &holder.privateIPID
	}
	return view
}
