package oci

import (
	"cmp"
	"net/http"
	"net/netip"
	"strings"
	"time"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"
	nlb "github.com/oracle/oci-go-sdk/v65/networkloadbalancer"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/config"
	"troupe/test/sandbox/oci/strictjson"
	"troupe/test/sandbox/oci/traffic"
)

var networkLoadBalancerQuery = queryRules{
	"limit": nil, "page": nil, "compartmentId": nil, "displayName": nil,
	"lifecycleState": nlb.GetLifecycleStateEnumStringValues(),
	"sortBy":         nlb.GetListNetworkLoadBalancersSortByEnumStringValues(),
	"sortOrder":      nlb.GetSortOrderEnumStringValues(),
}

type networkLoadBalancer struct {
	*resource
	updated   time.Time
	config    *config.Network
	forwarder *traffic.Forwarder
}

func (lb *networkLoadBalancer) displayName() string { return *lb.config.DisplayName }

// view is the network load balancer as GET returns it. A summary in a list has the same fields.
func (lb *networkLoadBalancer) view() nlb.NetworkLoadBalancer {
	view := lb.config.NetworkLoadBalancer
	view.Id, view.LifecycleState = &lb.id, nlb.LifecycleStateEnum(lb.state)
	view.TimeCreated, view.TimeUpdated = sdkTime(lb.created), sdkTime(lb.updated)
	view.IpAddresses = []nlb.IpAddress{}
	if !lb.serving {
		return view
	}
	for _, leased := range lb.leases {
		address := nlb.IpAddress{IpAddress: new(leased.address.String()), IsPublic: new(!leased.isPrivate), IpVersion: nlb.IpVersionIpv4}
		if leased.reservedID != "" {
			address.ReservedIp = &nlb.ReservedIp{Id: &leased.reservedID}
		}
		view.IpAddresses = append(view.IpAddresses, address)
	}
	if lb.config.Has(nlb.IpVersionIpv6) {
		view.IpAddresses = append(view.IpAddresses,
			nlb.IpAddress{IpAddress: new(lb.source.IPv6Address.String()), IsPublic: new(!*view.IsPrivate), IpVersion: nlb.IpVersionIpv6})
	}
	return view
}

func (lb *networkLoadBalancer) asReply() reply {
	return reply{status: http.StatusOK, body: lb.view(), etag: lb.etag}
}

// activate ends a creation or a change.
func (lb *networkLoadBalancer) activate(next *config.Network) error {
	if err := lb.forwarder.Apply(next); err != nil {
		return err
	}
	lb.source.Join(next.NetworkSecurityGroupIds)
	lb.config, lb.serving, lb.updated = next, true, time.Now()
	lb.enter(stateActive)
	return nil
}

func (lb *networkLoadBalancer) reconfigure(next *config.Network, workType nlb.OperationTypeEnum, setName string) error {
	err := lb.activate(next)
	if err == nil && workType == nlb.OperationTypeUpdateBackendset {
		lb.afterSetUpdate(setName)
	}
	return err
}

// refuseTransition has OCI's words. Its code is not one that the SDK's default policy retries.
func (lb *networkLoadBalancer) refuseTransition(to string) error {
	title := func(state string) string { return state[:1] + strings.ToLower(state[1:]) }
	return apierror.Conflict.Errorf("Invalid State Transition of NLB lifeCycle state from %s to %s", title(lb.state), title(to))
}

func (e *Emulator) getNetworkLoadBalancer(c *call) (reply, error) {
	lb, err := find(e.networkLoadBalancers, c)
	if err != nil {
		return reply{}, err
	}
	return lb.asReply(), nil
}

func (e *Emulator) listNetworkLoadBalancers(c *call) (reply, error) {
	if err := networkLoadBalancerQuery.checkInCompartment(c.URL.Query()); err != nil {
		return reply{}, err
	}
	return filterAndSort(e.networkLoadBalancers, c.URL.Query(), (*networkLoadBalancer).view).collectionPage(c)
}

func (e *Emulator) createNetworkLoadBalancer(c *call) (reply, error) {
	details, err := strictjson.Decode[nlb.CreateNetworkLoadBalancerDetails](c.body)
	if err != nil {
		return reply{}, err
	}
	initial, err := config.NewNetwork(details, c.caller, c.arrived.UTC())
	if err != nil {
		return reply{}, err
	}
	if err := cmp.Or(e.checkNewPlacement(initial.Placement()), e.checkRoom(NetworkLoadBalancerCount, *details.CompartmentId, 1)); err != nil {
		return reply{}, err
	}
	leases, err := e.leaseForNetwork(initial, details.ReservedIps)
	if err != nil {
		return reply{}, err
	}
	lb := &networkLoadBalancer{resource: e.addResourceInSubnet(networkKind, *details.CompartmentId, initial.Placement(), leases), config: initial}
	lb.forwarder = traffic.NewForwarder(addressesOf(leases), lb.source, lb.monitor, lb.opposites)
	lb.stopTraffic, lb.cutSet = lb.forwarder.Close, lb.forwarder.CutSet
	lb.uri, lb.updated = "/networkLoadBalancers/"+lb.id, lb.created
	e.networkLoadBalancers = append(e.networkLoadBalancers, lb)
	return e.enqueue(lb.resource, c, work{
		workType:   string(nlb.OperationTypeCreateNetworkLoadBalancer),
		writeTimes: creationWriteTimes,
		complete:   func() error { return lb.activate(initial) },
		onFailure:  func() { lb.enter(stateFailed) },
		answer:     lb.asReply,
	}), nil
}

// leaseForNetwork gives a public network load balancer a private address too. That one comes first,
// to expose a client that does not read isPublic.
func (e *Emulator) leaseForNetwork(initial *config.Network, reserved []nlb.ReservedIp) ([]lease, error) {
	var wanted []sdk.ReservedIp
	for _, ip := range reserved {
		wanted = append(wanted, sdk.ReservedIp{Id: ip.Id})
	}
	switch {
	case !initial.Has(nlb.IpVersionIpv4):
		return e.addresses.lease(*initial.SubnetId, wanted)
	case *initial.IsPrivate:
		return e.addresses.lease(*initial.SubnetId, wanted, true)
	default:
		return e.addresses.lease(*initial.SubnetId, wanted, true, false)
	}
}

func addressesOf(leases []lease) (addresses []netip.Addr) {
	for _, leased := range leases {
		addresses = append(addresses, leased.address)
	}
	return addresses
}

func (e *Emulator) deleteNetworkLoadBalancer(c *call) (reply, error) {
	lb, err := e.networkTarget(c)
	if err != nil {
		return reply{}, err
	}
	if !lb.canBeDeleted() {
		return reply{}, lb.refuseTransition(stateDeleting)
	}
	return e.enqueueDeletion(lb.resource, c, string(nlb.OperationTypeDeleteNetworkLoadBalancer)), nil
}
