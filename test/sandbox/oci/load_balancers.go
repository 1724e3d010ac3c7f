package oci

import (
	"cmp"
	"net/http"
	"slices"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/config"
	"troupe/test/sandbox/oci/strictjson"
	"troupe/test/sandbox/oci/traffic"
)

type loadBalancer struct {
	*resource
	config   *config.Config
	balancer *traffic.Balancer
}

func (lb *loadBalancer) displayName() string { return *lb.config.DisplayName }

// view is the load balancer as GET returns it.
func (lb *loadBalancer) view() sdk.LoadBalancer {
	view := lb.config.AsRead().LoadBalancer
	view.Id, view.LifecycleState, view.TimeCreated = &lb.id, sdk.LoadBalancerLifecycleStateEnum(lb.state), sdkTime(lb.created)
	view.IpAddresses, view.ReservedIpAddresses = []sdk.IpAddress{}, []sdk.ReservedIp{}
	if !lb.serving {
		return view
	}
	leased := lb.leases[0]
	address := sdk.IpAddress{IpAddress: new(leased.address.String()), IsPublic: new(!*view.IsPrivate)}
	if leased.reservedID != "" {
		address.ReservedIp = &sdk.ReservedIp{Id: &leased.reservedID}
		view.ReservedIpAddresses = []sdk.ReservedIp{*address.ReservedIp}
	}
	view.IpAddresses = []sdk.IpAddress{address}
	if lb.config.Placement().HasIPv6 {
		view.IpAddresses = append(view.IpAddresses, sdk.IpAddress{IpAddress: new(lb.source.IPv6Address.String()), IsPublic: address.IsPublic})
	}
	return view
}

// edited returns the configuration after the edit, or the reason that OCI refuses the edit.
func (e *Emulator) edited(lb *loadBalancer, edit config.Edit) (*config.Config, error) {
	next, err := lb.config.Apply(edit)
	if err != nil {
		return nil, err
	}
	return next, cmp.Or(
		e.checkPlacement(lb.config.Placement(), next.Placement()),
		e.checkRoom(BandwidthSum, lb.compartmentID, bandwidthOf(next)-bandwidthOf(lb.config)),
	)
}

func (e *Emulator) reconfigure(lb *loadBalancer, edit config.Edit, workType, setName string) error {
	next, err := e.edited(lb, edit)
	if err != nil {
		return err
	}
	if err := lb.balancer.Apply(next); err != nil {
		return err
	}
	if !slices.Contains(hitlessWork, workType) {
		lb.balancer.CloseIdleConnections()
	}
	if workType == setUpdate {
		lb.afterSetUpdate(setName)
	}
	lb.source.Join(next.NetworkSecurityGroupIds)
	lb.config, lb.etag = next, randomID()
	return nil
}

func (lb *loadBalancer) startServing() error {
	if err := lb.balancer.Apply(lb.config); err != nil {
		return err
	}
	lb.serving = true
	lb.enter(stateActive)
	return nil
}

// target returns the load balancer in the call's path, if it still exists and has the wanted ETag.
func (e *Emulator) target(c *call) (*loadBalancer, error) {
	lb, err := findUndeleted(e.loadBalancers, c)
	if err != nil {
		return nil, err
	}
	return lb, checkETag(c, lb.etag)
}

// activeLoadBalancer is for a service that attaches something to one.
func (e *Emulator) activeLoadBalancer(id string) (*loadBalancer, error) {
	if _, err := findByID(e.networkLoadBalancers, id); err == nil {
		return nil, apierror.Invalid.Errorf("%s is a network load balancer", id)
	}
	lb, err := findByID(undeleted(e.loadBalancers), id)
	if err == nil && lb.state != stateActive {
		err = apierror.IncorrectState.Errorf("load balancer %s is %s", id, lb.state)
	}
	return lb, err
}

func (e *Emulator) getLoadBalancer(c *call) (reply, error) {
	lb, err := find(e.loadBalancers, c)
	if err != nil {
		return reply{}, err
	}
	return reply{status: http.StatusOK, body: lb.view(), etag: lb.etag}, checkETag(c, lb.etag)
}

func (e *Emulator) createLoadBalancer(c *call) (reply, error) {
	details, err := strictjson.Decode[sdk.CreateLoadBalancerDetails](c.body)
	if err != nil {
		return reply{}, err
	}
	initial, err := config.New(details, e.limits[*details.CompartmentId], e.opposites.In(*details.CompartmentId), e.certificates)
	if err != nil {
		return reply{}, err
	}
	if err := cmp.Or(
		e.checkNewPlacement(initial.Placement()),
		e.checkAvailabilityDomains(initial.Placement()),
		e.checkRoom(LoadBalancerCount, *details.CompartmentId, 1),
		e.checkRoom(BandwidthSum, *details.CompartmentId, bandwidthOf(initial)),
	); err != nil {
		return reply{}, err
	}
	leases, err := e.addresses.lease(initial.SubnetIds[0], details.ReservedIps, *initial.IsPrivate)
	if err != nil {
		return reply{}, err
	}
	lb := &loadBalancer{resource: e.addResourceInSubnet(loadBalancerKind, *details.CompartmentId, initial.Placement(), leases)}
	lb.balancer = traffic.New(leases[0].address, lb.source, lb.monitor)
	lb.stopTraffic, lb.cutSet = lb.balancer.Close, lb.balancer.CutSet
	lb.config = initial.WithDefaultTags(c.caller, lb.created)
	e.loadBalancers = append(e.loadBalancers, lb)
	return e.enqueue(lb.resource, c, work{
		workType:   "CreateLoadBalancer",
		writeTimes: creationWriteTimes,
		complete:   lb.startServing,
		onFailure:  func() { lb.enter(stateFailed) },
	}), nil
}

func (e *Emulator) deleteLoadBalancer(c *call) (reply, error) {
	lb, err := e.target(c)
	if err != nil {
		return reply{}, err
	}
	if !lb.canBeDeleted() {
		return reply{}, apierror.IncorrectState.Errorf("the load balancer is %s", lb.state)
	}
	if lb.config.IsDeleteProtected() {
		return reply{}, apierror.Conflict.Errorf("the load balancer has delete protection")
	}
	if err := e.checkHasNoFirewall(lb); err != nil {
		return reply{}, err
	}
	return e.enqueueDeletion(lb.resource, c, "DeleteLoadBalancer"), nil
}
