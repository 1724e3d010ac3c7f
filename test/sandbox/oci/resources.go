package oci

import (
	"net/http"
	"time"

	"github.com/oracle/oci-go-sdk/v65/common"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/health"
	"troupe/test/sandbox/oci/opposite"
	"troupe/test/sandbox/oci/vcn"
)

const (
	stateCreating = "CREATING"
	stateActive   = "ACTIVE"
	stateUpdating = "UPDATING" // Never of a load balancer.
	stateFailed   = "FAILED"
	stateDeleting = "DELETING"
	stateDeleted  = "DELETED"

	// On OCI a creation takes about 45 s, and a change about 15 s.
	creationWriteTimes = 3
)

type kind struct {
	name            string // As in an OCID.
	acceptedStatus  int
	hasWorkRequests bool // Whether its API shows them.
}

var (
	loadBalancerKind = kind{"loadbalancer", http.StatusNoContent, true}
	networkKind      = kind{"networkloadbalancer", http.StatusAccepted, true}
	caBundleKind     = kind{"cabundle", http.StatusNoContent, false}
)

// resource is what a load balancer and a network load balancer have in common. A CA bundle uses
// its identity, state and queue.
type resource struct {
	kind          kind
	id            string
	compartmentID string
	privateIPID   string // What its reserved public IP is assigned to.
	created       time.Time
	state         string
	etag          string // A load balancer shares it with all its children.
	leases        []lease
	serving       bool // From the end of a successful creation to the end of deletion.
	stopTraffic   func()
	cutSet        func(setName string) // Ends the traffic in flight to one backend set.
	monitor       *health.Monitor
	source        vcn.Interface
	opposites     opposite.Switches

	history []*workRequest // Oldest first.
	queue   []*workRequest // The unfinished end of history. The first is in progress.
	timer   *time.Timer    // Ends the one in progress.
}

type eitherKind interface {
	shared() *resource
	displayName() string
}

func (r *resource) shared() *resource { return r }

func (e *Emulator) addResource(of kind, compartmentID string) *resource {
	r := &resource{kind: of, id: e.newOCID(of.name), compartmentID: compartmentID, created: time.Now().UTC()}
	r.enter(stateCreating)
	e.resources = append(e.resources, r)
	return r
}

func (e *Emulator) addResourceInSubnet(of kind, compartmentID, subnetID string, leases ...lease) *resource {
	r := e.addResource(of, compartmentID)
	r.privateIPID, r.leases, r.source = e.newOCID("privateip"), leases, e.network.Attach(subnetID)
	r.opposites = e.opposites.In(compartmentID)
	r.monitor = e.health.NewMonitor(r.source, r.opposites)
	return r
}

func (r *resource) enter(state string) { r.state, r.etag = state, randomID() }

// afterSetUpdate follows a PUT of a whole backend set, which by default disturbs nothing.
func (r *resource) afterSetUpdate(setName string) {
	if r.opposites.On(opposite.NewBackendsWait) {
		r.monitor.Forget(setName)
	}
	if r.opposites.On(opposite.SetUpdateDropsConnections) {
		r.cutSet(setName)
	}
}

func (r *resource) canBeDeleted() bool { return r.state == stateActive || r.state == stateFailed }

func (e *Emulator) enqueueDeletion(r *resource, c *call, workType string) reply {
	stateBefore := r.state
	r.enter(stateDeleting)
	return e.enqueue(r, c, work{
		workType:   workType,
		writeTimes: 1,
		complete:   func() error { e.tearDown(r); return nil },
		onFailure:  func() { r.enter(stateBefore) },
	})
}

func (e *Emulator) tearDown(r *resource) {
	r.stopTraffic()
	for _, ended := range r.leases {
		e.addresses.release(ended)
	}
	r.serving = false
	r.enter(stateDeleted)
}

// find returns the load balancer in the call's path, even a deleted one.
func find[Balancer eitherKind](balancers []Balancer, c *call) (none Balancer, err error) {
	for _, lb := range balancers {
		if lb.shared().id == c.PathValue("id") {
			return lb, nil
		}
	}
	return none, apierror.NotFound.Errorf("load balancer %s does not exist", c.PathValue("id"))
}

func findUndeleted[Balancer eitherKind](balancers []Balancer, c *call) (Balancer, error) {
	lb, err := find(balancers, c)
	if err == nil && lb.shared().state == stateDeleted {
		err = apierror.NotFound.Errorf("load balancer %s is deleted", lb.shared().id)
	}
	return lb, err
}

func checkETag(c *call, current string) error {
	if sent := c.Header.Values("if-match"); len(sent) > 0 && sent[0] != current {
		return apierror.StaleETag.Errorf("%q is not the current ETag of the resource", sent[0])
	}
	return nil
}

func sdkTime(t time.Time) *common.SDKTime {
	return &common.SDKTime{Time: t.UTC().Truncate(time.Millisecond)}
}
