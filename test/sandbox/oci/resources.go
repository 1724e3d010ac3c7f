package oci

import (
	"net/http"
	"slices"
	"time"

	"github.com/oracle/oci-go-sdk/v65/common"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/config"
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
	// These are for common_work_requests.go. retryAfter is in seconds, which some APIs give as a decimal.
	entityType, retryAfter string
}

var (
	loadBalancerKind    = kind{name: "loadbalancer", acceptedStatus: http.StatusNoContent, hasWorkRequests: true}
	networkKind         = kind{"networkloadbalancer", http.StatusAccepted, true, "NetworkLoadBalancer", "1.0"}
	firewallKind        = kind{"webappfirewall", http.StatusAccepted, true, "webAppFirewall", "1"}
	logKind             = kind{"log", http.StatusAccepted, true, "log", "1.0"}
	caBundleKind        = kind{name: "cabundle", acceptedStatus: http.StatusNoContent}
	leafCertificateKind = kind{name: "certificate"}
	securityGroupKind   = kind{name: "networksecuritygroup", acceptedStatus: http.StatusNoContent}
)

// resource is what a load balancer and a network load balancer have in common. The other kinds use
// its identity, state and queue.
type resource struct {
	kind          kind
	id            string
	uri           string // As a work request gives it.
	compartmentID string
	subnetIDs     []string
	vnicID        string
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

type anyKind interface{ shared() *resource }

type eitherKind interface {
	anyKind
	displayName() string
}

func (r *resource) shared() *resource { return r }

func (e *Emulator) addResource(of kind, compartmentID string) *resource {
	r := &resource{kind: of, id: e.newOCID(of.name), compartmentID: compartmentID, created: time.Now().UTC(), stopTraffic: func() {}}
	r.enter(stateCreating)
	e.resources = append(e.resources, r)
	return r
}

func (e *Emulator) addResourceInSubnet(of kind, compartmentID string, place config.Placement, leases []lease) *resource {
	r := e.addResource(of, compartmentID)
	r.privateIPID, r.vnicID, r.leases = e.newOCID("privateip"), e.newOCID("vnic"), leases
	r.subnetIDs = place.SubnetIDs
	r.source = e.network.Attach(place.SubnetIDs[0])
	r.source.Join(place.GroupIDs)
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

// reasonForFailure is nil unless the state is FAILED.
func (r *resource) reasonForFailure() *string {
	if r.state != stateFailed {
		return nil
	}
	return new(r.history[len(r.history)-1].failure.Error())
}

func (r *resource) canBeDeleted() bool { return r.state == stateActive || r.state == stateFailed }

func (e *Emulator) enqueueDeletion(r *resource, c *call, workType string) reply {
	stateBefore := r.state
	r.enter(stateDeleting)
	return e.enqueue(r, c, work{
		workType:   workType,
		writeTimes: 1,
		deletes:    true,
		complete:   func() error { e.tearDown(r); return nil },
		onFailure:  func() { r.enter(stateBefore) },
	})
}

func (e *Emulator) tearDown(r *resource) {
	r.stopTraffic()
	e.addresses.release(r.leases)
	e.network.Detach(r.source)
	r.serving = false
	r.enter(stateDeleted)
}

func findByID[Kind anyKind](all []Kind, id string) (none Kind, err error) {
	for _, candidate := range all {
		if candidate.shared().id == id {
			return candidate, nil
		}
	}
	return none, apierror.NotFound.Errorf("%s does not exist", id)
}

func undeleted[Kind anyKind](all []Kind) []Kind {
	return slices.DeleteFunc(slices.Clone(all), func(candidate Kind) bool { return candidate.shared().state == stateDeleted })
}

// find returns the resource in the call's path, even a deleted one.
func find[Kind anyKind](all []Kind, c *call) (Kind, error) { return findByID(all, c.PathValue("id")) }

func findUndeleted[Kind anyKind](all []Kind, c *call) (Kind, error) {
	found, err := find(all, c)
	if err == nil && found.shared().state == stateDeleted {
		err = apierror.NotFound.Errorf("%s is deleted", found.shared().id)
	}
	return found, err
}

// targetIn returns the resource in the call's path, if it has one of the states and the wanted ETag.
func targetIn[Kind anyKind](all []Kind, c *call, states ...string) (Kind, error) {
	found, err := findUndeleted(all, c)
	if err != nil {
		return found, err
	}
	if r := found.shared(); !slices.Contains(states, r.state) {
		return found, apierror.IncorrectState.Errorf("%s is %s", r.id, r.state)
	}
	return found, checkETag(c, found.shared().etag)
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
