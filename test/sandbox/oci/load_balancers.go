package oci

import (
	"net/http"
	"time"

	"github.com/oracle/oci-go-sdk/v65/common"
	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/config"
	"troupe/test/sandbox/oci/strictjson"
	"troupe/test/sandbox/oci/traffic"
)

const (
	stateCreating = sdk.LoadBalancerLifecycleStateCreating
	stateActive   = sdk.LoadBalancerLifecycleStateActive
	stateFailed   = sdk.LoadBalancerLifecycleStateFailed
	stateDeleting = sdk.LoadBalancerLifecycleStateDeleting
	stateDeleted  = sdk.LoadBalancerLifecycleStateDeleted

	// On OCI a creation takes about 45 s, and a change about 15 s.
	creationWriteTimes = 3
)

type loadBalancer struct {
	id          string
	privateIPID string // What its reserved public IP is assigned to.
	created     time.Time
	state       sdk.LoadBalancerLifecycleStateEnum
	etag        string // One for the load balancer and all its children.
	config      *config.Config
	lease       lease
	serving     bool // From the end of a successful creation to the end of deletion.
	balancer    *traffic.Balancer

	history []*workRequest // Oldest first.
	queue   []*workRequest // The unfinished end of history. The first is in progress.
	timer   *time.Timer    // Ends the one in progress.
}

// view is the load balancer as GET returns it.
func (lb *loadBalancer) view() sdk.LoadBalancer {
	view := lb.config.LoadBalancer
	view.Id, view.LifecycleState, view.TimeCreated = &lb.id, lb.state, sdkTime(lb.created)
	view.IpAddresses, view.ReservedIpAddresses = []sdk.IpAddress{}, []sdk.ReservedIp{}
	if !lb.serving {
		return view
	}
	address := sdk.IpAddress{IpAddress: new(lb.lease.address.String()), IsPublic: new(!*view.IsPrivate)}
	if lb.lease.reservedID != "" {
		address.ReservedIp = &sdk.ReservedIp{Id: &lb.lease.reservedID}
		view.ReservedIpAddresses = []sdk.ReservedIp{*address.ReservedIp}
	}
	view.IpAddresses = []sdk.IpAddress{address}
	return view
}

func sdkTime(t time.Time) *common.SDKTime {
	return &common.SDKTime{Time: t.UTC().Truncate(time.Millisecond)}
}

func (lb *loadBalancer) enter(state sdk.LoadBalancerLifecycleStateEnum) {
	lb.state, lb.etag = state, randomID()
}

func (lb *loadBalancer) reconfigure(edit config.Edit, hitless bool) error {
	next, err := lb.config.Apply(edit)
	if err != nil {
		return err
	}
	if err := lb.balancer.Apply(next); err != nil {
		return err
	}
	if !hitless {
		lb.balancer.CloseIdleConnections()
	}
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

func (lb *loadBalancer) checkETag(c *call) error {
	if sent := c.Header.Values("if-match"); len(sent) > 0 && sent[0] != lb.etag {
		return apierror.StaleETag.Errorf("the load balancer has changed since it had the ETag %q", sent[0])
	}
	return nil
}

// find returns the load balancer in the call's path, even a deleted one.
func (e *Emulator) find(c *call) (*loadBalancer, error) {
	for _, lb := range e.loadBalancers {
		if lb.id == c.PathValue("id") {
			return lb, nil
		}
	}
	return nil, apierror.NotFound.Errorf("load balancer %s does not exist", c.PathValue("id"))
}

// target returns the load balancer in the call's path, if it still exists and has the wanted ETag.
func (e *Emulator) target(c *call) (*loadBalancer, error) {
	lb, err := e.find(c)
	if err != nil {
		return nil, err
	}
	if lb.state == stateDeleted {
		return nil, apierror.NotFound.Errorf("load balancer %s is deleted", lb.id)
	}
	return lb, lb.checkETag(c)
}

func (e *Emulator) getLoadBalancer(c *call) (reply, error) {
	lb, err := e.find(c)
	if err != nil {
		return reply{}, err
	}
	return reply{status: http.StatusOK, body: lb.view(), etag: lb.etag}, lb.checkETag(c)
}

func (e *Emulator) createLoadBalancer(c *call) (reply, error) {
	details, err := strictjson.Decode[sdk.CreateLoadBalancerDetails](c.body)
	if err != nil {
		return reply{}, err
	}
	initial, err := config.New(details, e.limits[*details.CompartmentId], e.certificates)
	if err != nil {
		return reply{}, err
	}
	leased, err := e.addresses.lease(*initial.IsPrivate, details.ReservedIps)
	if err != nil {
		return reply{}, err
	}
	created := time.Now().UTC()
	lb := &loadBalancer{
		id:          e.newOCID("loadbalancer"),
		privateIPID: e.newOCID("privateip"),
		created:     created,
		config:      initial.WithDefaultTags(c.caller, created),
		lease:       leased,
		balancer:    traffic.New(leased.address),
	}
	lb.enter(stateCreating)
	e.loadBalancers = append(e.loadBalancers, lb)
	return e.enqueue(lb, c, work{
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
	stateBefore := lb.state
	if stateBefore != stateActive && stateBefore != stateFailed {
		return reply{}, apierror.IncorrectState.Errorf("the load balancer is %s", stateBefore)
	}
	if lb.config.IsDeleteProtected() {
		return reply{}, apierror.Conflict.Errorf("the load balancer has delete protection")
	}
	lb.enter(stateDeleting)
	return e.enqueue(lb, c, work{
		workType:   "DeleteLoadBalancer",
		writeTimes: 1,
		complete:   func() error { e.tearDown(lb); return nil },
		onFailure:  func() { lb.enter(stateBefore) },
	}), nil
}

func (e *Emulator) tearDown(lb *loadBalancer) {
	lb.balancer.Close()
	e.addresses.release(lb.lease)
	lb.serving = false
	lb.enter(stateDeleted)
}
