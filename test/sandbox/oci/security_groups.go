package oci

import (
	"cmp"
	"errors"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/oracle/oci-go-sdk/v65/core"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/config"
	"troupe/test/sandbox/oci/strictjson"
)

var securityGroupQuery = queryRules{
	"limit": nil, "page": nil, "compartmentId": nil, "vcnId": nil, "displayName": nil,
	"lifecycleState": core.GetNetworkSecurityGroupLifecycleStateEnumStringValues(),
	"sortBy":         core.GetListNetworkSecurityGroupsSortByEnumStringValues(),
	"sortOrder":      core.GetListNetworkSecurityGroupsSortOrderEnumStringValues(),
}

var securityGroupStates = map[string]core.NetworkSecurityGroupLifecycleStateEnum{
	stateCreating: core.NetworkSecurityGroupLifecycleStateProvisioning,
	stateActive:   core.NetworkSecurityGroupLifecycleStateAvailable,
	stateDeleting: core.NetworkSecurityGroupLifecycleStateTerminating,
	stateDeleted:  core.NetworkSecurityGroupLifecycleStateTerminated,
}

// securityGroup takes its time over its creation and its deletion, but the API shows no work request.
type securityGroup struct {
	*resource
	config  config.SecurityGroup
	rules   []core.SecurityRule // Oldest first. Replies share them, so an edit makes a new slice.
	members []netip.Prefix
}

func (g *securityGroup) view() core.NetworkSecurityGroup {
	view := g.config.NetworkSecurityGroup
	view.Id, view.LifecycleState, view.TimeCreated = &g.id, securityGroupStates[g.state], sdkTime(g.created)
	return view
}

func (g *securityGroup) asReply() reply {
	return reply{status: http.StatusOK, body: g.view(), etag: g.etag}
}

// UserGroup is a network security group that an administrator has made for backends.
type UserGroup struct {
	DisplayName string `json:"displayName,omitempty"`
	// CompartmentID is that of Options by default.
	CompartmentID string `json:"compartmentId,omitempty"`
	// Members stand for the VNICs of Nodes or Pods.
	Members []netip.Prefix                `json:"members,omitempty"`
	Rules   []core.AddSecurityRuleDetails `json:"securityRules,omitempty"`
}

// SecurityGroup is a group as GET returns it, with what it holds.
type SecurityGroup struct {
	core.NetworkSecurityGroup
	Members []netip.Prefix      `json:"members"`
	Rules   []core.SecurityRule `json:"securityRules"`
}

// AddSecurityGroup makes a group that is AVAILABLE at once.
func (e *Emulator) AddSecurityGroup(wanted UserGroup) (id string, err error) {
	if slices.Contains(wanted.Members, netip.Prefix{}) {
		return "", errors.New("each of the members must be a CIDR block")
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	initial, err := e.usersGroupConfig(cmp.Or(wanted.DisplayName, "backends"), cmp.Or(wanted.CompartmentID, e.compartmentID))
	rules, rulesErr := e.withNewRules(nil, wanted.Rules)
	if err := cmp.Or(err, rulesErr); err != nil {
		return "", err
	}
	g := e.newSecurityGroup(initial)
	g.members = wanted.Members
	g.enter(stateActive)
	e.setRules(g, rules)
	return g.id, nil
}

// SecurityGroups returns each group that has not been deleted, oldest first.
func (e *Emulator) SecurityGroups() (groups []SecurityGroup) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	for _, g := range undeleted(e.securityGroups) {
		groups = append(groups, SecurityGroup{g.view(), append([]netip.Prefix{}, g.members...), append([]core.SecurityRule{}, g.rules...)})
	}
	return groups
}

func (e *Emulator) usersGroupConfig(name, compartmentID string) (config.SecurityGroup, error) {
	details := core.CreateNetworkSecurityGroupDetails{CompartmentId: &compartmentID, VcnId: new(VCNID), DisplayName: &name}
	return config.NewSecurityGroup(details, consoleCaller, time.Now().UTC())
}

func (e *Emulator) newSecurityGroup(initial config.SecurityGroup) *securityGroup {
	g := &securityGroup{resource: e.addResource(securityGroupKind, *initial.CompartmentId), config: initial}
	e.securityGroups = append(e.securityGroups, g)
	return g
}

// securityGroup takes an OCID that was never created for an empty group that has always been there.
func (e *Emulator) securityGroup(id string) (*securityGroup, error) {
	if _, err := findByID(e.securityGroups, id); err != nil && isOCID(id) {
		initial, err := e.usersGroupConfig("existing", e.compartmentID)
		if err != nil {
			return nil, err
		}
		g := e.newSecurityGroup(initial)
		g.id = id
		g.enter(stateActive)
	}
	return findByID(undeleted(e.securityGroups), id)
}

func (e *Emulator) availableGroup(id string) (*securityGroup, error) {
	g, err := e.securityGroup(id)
	if err == nil && g.state != stateActive {
		err = apierror.IncorrectState.Errorf("network security group %s is %s", id, securityGroupStates[g.state])
	}
	return g, err
}

func (e *Emulator) checkGroupsAreAvailable(ids []string) error {
	for _, id := range ids {
		if _, err := e.availableGroup(id); err != nil {
			return err
		}
	}
	return nil
}

// securityGroupTarget returns the group in the call's path, if it is AVAILABLE and has the wanted ETag.
func (e *Emulator) securityGroupTarget(c *call) (*securityGroup, error) {
	g, err := e.availableGroup(c.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return g, checkETag(c, g.etag)
}

func (e *Emulator) createSecurityGroup(c *call) (reply, error) {
	details, err := strictjson.Decode[core.CreateNetworkSecurityGroupDetails](c.body)
	if err != nil {
		return reply{}, err
	}
	initial, err := config.NewSecurityGroup(details, c.caller, c.arrived.UTC())
	if err != nil {
		return reply{}, err
	}
	if *details.VcnId != VCNID {
		return reply{}, apierror.NotFound.Errorf("VCN %s does not exist", *details.VcnId)
	}
	g := e.newSecurityGroup(initial)
	return e.enqueue(g.resource, c, work{
		writeTimes: 1,
		complete:   func() error { g.enter(stateActive); return nil },
		onFailure:  func() { g.enter(stateDeleted) }, // A group has no state for failure.
		answer:     g.asReply,
	}), nil
}

func (e *Emulator) getSecurityGroup(c *call) (reply, error) {
	g, err := e.securityGroup(c.PathValue("id"))
	if err != nil {
		return reply{}, err
	}
	return g.asReply(), nil
}

func (e *Emulator) listSecurityGroups(c *call) (reply, error) {
	query := c.URL.Query()
	if query.Has("lifecycleState") { // The SDK says that this one ignores case.
		query.Set("lifecycleState", strings.ToUpper(query.Get("lifecycleState")))
	}
	if err := securityGroupQuery.checkInCompartment(query); err != nil {
		return reply{}, err
	}
	return listMatching(e.securityGroups, query, (*securityGroup).view, func(g *securityGroup) filters {
		if g.state == stateDeleted {
			return nil
		}
		return filters{
			"compartmentId": g.compartmentID, "vcnId": VCNID, "displayName": *g.config.DisplayName, "lifecycleState": string(securityGroupStates[g.state]),
		}
	}).page(c)
}

func (e *Emulator) updateSecurityGroup(c *call) (reply, error) {
	g, err := e.securityGroupTarget(c)
	details, decodeErr := strictjson.Decode[core.UpdateNetworkSecurityGroupDetails](c.body)
	if err := cmp.Or(err, decodeErr); err != nil {
		return reply{}, err
	}
	next, err := g.config.Update(details)
	if err != nil {
		return reply{}, err
	}
	g.config, g.etag = next, randomID()
	return g.asReply(), nil
}

func (e *Emulator) deleteSecurityGroup(c *call) (reply, error) {
	g, err := e.securityGroupTarget(c)
	if err != nil {
		return reply{}, err
	}
	if e.network.HasMembers(g.id) {
		return reply{}, apierror.StillInUse.Errorf("NetworkSecurityGroup %s cannot be deleted since it still has vnics attached to it", g.id)
	}
	for _, other := range undeleted(e.securityGroups) {
		if other != g && slices.Contains(config.GroupsNamedBy(other.rules), g.id) {
			return reply{}, apierror.Conflict.Errorf("a rule of network security group %s names %s", other.id, g.id)
		}
	}
	return e.enqueueDeletion(g.resource, c, ""), nil
}
