package oci

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/oracle/oci-go-sdk/v65/waf"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/config"
	"troupe/test/sandbox/oci/strictjson"
)

const (
	firewallPath       = "/webAppFirewalls/{id}"
	firewallPolicyPath = "/webAppFirewallPolicies/{id}"
)

// firewallRoutes is as much of the Web Application Firewall API as is served.
var firewallRoutes = []route{
	{"POST", "/webAppFirewalls", (*Emulator).createFirewall},
	{"GET", "/webAppFirewalls", (*Emulator).listFirewalls},
	{"GET", firewallPath, (*Emulator).getFirewall},
	{"PUT", firewallPath, (*Emulator).updateFirewall},
	{"DELETE", firewallPath, (*Emulator).deleteFirewall},
	{"GET", firewallPolicyPath, (*Emulator).getFirewallPolicy},

	{"GET", "/workRequests/{id}", getCommonWorkRequest(firewallKind)},
	{"GET", "/workRequests/{id}/errors", listErrors(firewallKind, (*errorListing).collectionPage)},

	notEmulated("/workRequests", "the list of work requests"),
	notEmulated("/workRequests/{id}/logs", "the logs of work requests"),
	notEmulated(firewallPath+"/actions/changeCompartment", "moving between compartments"),
	notEmulated("/webAppFirewallPolicies/...", "listing or changing policies"),
}

var firewallQuery = queryRules{
	"limit": nil, "page": nil, "compartmentId": nil, "id": nil, "webAppFirewallPolicyId": nil, "displayName": nil,
	"lifecycleState": waf.GetWebAppFirewallLifecycleStateEnumStringValues(),
	"sortBy":         waf.GetListWebAppFirewallsSortByEnumStringValues(),
	"sortOrder":      waf.GetListWebAppFirewallsSortOrderEnumStringValues(),
}

type firewall struct {
	*resource
	updated time.Time
	config  config.Firewall
	guarded *loadBalancer
}

// view is the firewall as GET returns it. A summary in a list has the same fields.
func (f *firewall) view() waf.WebAppFirewallLoadBalancer {
	view := f.config.WebAppFirewallLoadBalancer
	view.Id, view.LifecycleState, view.LifecycleDetails = &f.id, waf.WebAppFirewallLifecycleStateEnum(f.state), f.reasonForFailure()
	view.TimeCreated, view.TimeUpdated = sdkTime(f.created), sdkTime(f.updated)
	return view
}

// enforce changes the load balancer, so its ETag moves.
func (f *firewall) enforce(blockedPathPrefix string) {
	f.guarded.balancer.BlockPaths(blockedPathPrefix)
	f.guarded.etag = randomID()
}

// AddFirewallPolicy makes a policy that answers 403 to the paths that start with the prefix.
// Any other OCID names a policy that blocks nothing.
func (e *Emulator) AddFirewallPolicy(blockedPathPrefix string) (id string, err error) {
	if !strings.HasPrefix(blockedPathPrefix, "/") {
		return "", errors.New("blockedPathPrefix must start with /")
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	id = e.newOCID("webappfirewallpolicy")
	e.blockedPaths[id] = blockedPathPrefix
	return id, nil
}

// getFirewallPolicy leaves out the policy's rules.
func (e *Emulator) getFirewallPolicy(c *call) (reply, error) {
	if !isOCID(c.PathValue("id")) {
		return reply{}, errNotAuthorized
	}
	return reply{status: http.StatusOK, body: waf.WebAppFirewallPolicy{
		Id: new(c.PathValue("id")), CompartmentId: &e.compartmentID, DisplayName: new("policy"), LifecycleState: stateActive, TimeCreated: sdkTime(e.created),
		FreeformTags: map[string]string{}, DefinedTags: map[string]map[string]any{}, SystemTags: map[string]map[string]any{},
	}}, nil
}

// Firewalls returns each firewall that is not DELETED, as GET returns it, oldest first.
func (e *Emulator) Firewalls() []json.RawMessage {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return viewsOf(e.firewalls, (*firewall).view)
}

func (e *Emulator) checkHasNoFirewall(lb *loadBalancer) error {
	for _, f := range undeleted(e.firewalls) {
		if f.guarded == lb {
			return apierror.Conflict.Errorf("load balancer %s has the web application firewall %s", lb.id, f.id)
		}
	}
	return nil
}

func (e *Emulator) firewallActivation(f *firewall, workType waf.WorkRequestOperationTypeEnum, next config.Firewall) work {
	return work{
		workType:   string(workType),
		writeTimes: 1,
		complete: func() error {
			f.config, f.updated = next, time.Now()
			f.enforce(e.blockedPaths[*next.WebAppFirewallPolicyId])
			f.enter(stateActive)
			return nil
		},
		onFailure: func() { f.enter(stateFailed) },
	}
}

func (e *Emulator) createFirewall(c *call) (reply, error) {
	details, err := strictjson.Decode[waf.CreateWebAppFirewallLoadBalancerDetails](c.body)
	if err != nil {
		return reply{}, err
	}
	initial, err := config.NewFirewall(details, c.caller, c.arrived.UTC())
	lb, lbErr := e.activeLoadBalancer(*details.LoadBalancerId)
	if err := cmp.Or(err, lbErr, e.checkHasNoFirewall(lb)); err != nil {
		return reply{}, err
	}
	f := &firewall{resource: e.addResource(firewallKind, *details.CompartmentId), updated: c.arrived, config: initial, guarded: lb}
	f.uri, f.stopTraffic = "/webAppFirewalls/"+f.id, func() { f.enforce("") }
	e.firewalls = append(e.firewalls, f)
	creation := e.firewallActivation(f, waf.WorkRequestOperationTypeCreateWebAppFirewall, initial)
	creation.answer = func() reply { return reply{status: http.StatusCreated, body: f.view(), etag: f.etag} }
	return e.enqueue(f.resource, c, creation), nil
}

func (e *Emulator) getFirewall(c *call) (reply, error) {
	f, err := find(e.firewalls, c)
	if err != nil {
		return reply{}, err
	}
	return reply{status: http.StatusOK, body: f.view(), etag: f.etag}, nil
}

func (e *Emulator) listFirewalls(c *call) (reply, error) {
	if err := firewallQuery.checkInCompartment(c.URL.Query()); err != nil {
		return reply{}, err
	}
	return listMatching(e.firewalls, c.URL.Query(), (*firewall).view, func(f *firewall) filters {
		return filters{
			"compartmentId": f.compartmentID, "id": f.id, "displayName": *f.config.DisplayName, "lifecycleState": f.state,
			"webAppFirewallPolicyId": *f.config.WebAppFirewallPolicyId,
		}
	}).collectionPage(c)
}

func (e *Emulator) updateFirewall(c *call) (reply, error) {
	f, err := targetIn(e.firewalls, c, stateActive)
	details, decodeErr := strictjson.Decode[waf.UpdateWebAppFirewallDetails](c.body)
	if err := cmp.Or(err, decodeErr); err != nil {
		return reply{}, err
	}
	next, err := f.config.Update(details)
	if err != nil {
		return reply{}, err
	}
	f.enter(stateUpdating)
	return e.enqueue(f.resource, c, e.firewallActivation(f, waf.WorkRequestOperationTypeUpdateWebAppFirewall, next)), nil
}

func (e *Emulator) deleteFirewall(c *call) (reply, error) {
	f, err := targetIn(e.firewalls, c, stateActive, stateFailed)
	if err != nil {
		return reply{}, err
	}
	return e.enqueueDeletion(f.resource, c, string(waf.WorkRequestOperationTypeDeleteWebAppFirewall)), nil
}
