package oci

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/oracle/oci-go-sdk/v65/core"

	"troupe/test/sandbox/oci/config"
	"troupe/test/sandbox/oci/vcn"
)

// VCNID names the one VCN, which holds every subnet and every network security group.
const VCNID = "ocid1.vcn.oc1..sandbox"

// Subnet is what an administrator chooses of a subnet. Each starts as the zero value.
type Subnet struct {
	// SecurityList, unless nil, holds the subnet's load balancers to security rules. In a subnet of hosts,
	// it is what they admit from load balancers, in place of the BackendPorts of every subnet.
	SecurityList *SecurityList `json:"securityList,omitempty"`
	// BackendPorts are what the security lists of backends admit from this subnet. Nil stands for all ports
	// if there is no SecurityList, and else for none.
	BackendPorts []vcn.Ports `json:"backendPorts,omitzero"`
	Missing      bool        `json:"missing,omitempty"`
	// AvailabilityDomain is empty for a regional subnet.
	AvailabilityDomain     string `json:"availabilityDomain,omitempty"`
	WithoutIPv6            bool   `json:"withoutIpv6,omitempty"`
	ProhibitPublicIPOnVNIC bool   `json:"prohibitPublicIpOnVnic,omitempty"`
	// CompartmentID is that of Options by default.
	CompartmentID string `json:"compartmentId,omitempty"`
}

// SecurityList is a subnet's rules. An empty one admits nothing.
type SecurityList struct {
	Ingress []core.IngressSecurityRule `json:"ingressSecurityRules,omitempty"`
	Egress  []core.EgressSecurityRule  `json:"egressSecurityRules,omitempty"`
}

const networkItemsPerPage = 10

var subnetQuery = queryRules{
	"limit": nil, "page": nil, "compartmentId": nil, "vcnId": nil,
	"lifecycleState": core.GetSubnetLifecycleStateEnumStringValues(),
}

type subnet struct {
	Subnet
	id, listID, routeTableID string
	created                  time.Time
	hostsListID              string // The second security list, which only a subnet of hosts has.
}

// subnet makes one that has not been named before.
func (e *Emulator) subnet(id string) *subnet {
	if e.subnets[id] == nil {
		e.subnets[id] = &subnet{id: id, listID: e.newOCID("securitylist"), routeTableID: e.newOCID("routetable"), created: time.Now()}
	}
	return e.subnets[id]
}

// SetSubnet replaces all that has been chosen of a subnet. New connections meet its list at once.
func (e *Emulator) SetSubnet(id string, settings Subnet) (err error) {
	if !isOCID(id) {
		return fmt.Errorf("a subnet's id must be an OCID, not %q", id)
	}
	if slices.ContainsFunc(settings.BackendPorts, func(ports vcn.Ports) bool { return !ports.IsValid() }) {
		return errors.New("each of backendPorts needs a min and a max, in that order, from 1 to 65535")
	}
	var list *vcn.SecurityList
	if sent := settings.SecurityList; sent != nil {
		if list, err = config.NewSecurityList(sent.Ingress, sent.Egress); err != nil {
			return err
		}
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.subnet(id).Subnet = settings
	e.network.SetSubnet(id, vcn.Settings{List: list, BackendPorts: settings.BackendPorts, Missing: settings.Missing})
	return nil
}

// ClosePort stands for a missing security rule, until ClearFaults.
func (e *Emulator) ClosePort(port vcn.ClosedPort) { e.network.Close(port) }

func isOCID(id string) bool { return strings.HasPrefix(id, "ocid1.") }

func (e *Emulator) existingSubnet(id string) (*subnet, error) {
	if !isOCID(id) || e.subnet(id).Missing {
		return nil, errNotAuthorized
	}
	return e.subnet(id), nil
}

func (s *subnet) listIDs() []string {
	if s.hostsListID == "" {
		return []string{s.listID}
	}
	return []string{s.hostsListID, s.listID}
}

func (e *Emulator) viewOfSubnet(s *subnet) core.Subnet {
	ipv4, ipv6 := e.network.BlocksOf(s.id)
	view := core.Subnet{
		Id: &s.id, CompartmentId: new(e.compartmentOfSubnet(s.id)), VcnId: new(VCNID), LifecycleState: core.SubnetLifecycleStateAvailable,
		DisplayName: new(s.id[strings.LastIndex(s.id, ".")+1:]),
		TimeCreated: sdkTime(s.created), RouteTableId: &s.routeTableID, VirtualRouterMac: new("00:00:17:00:00:01"),
		CidrBlock: new(ipv4.String()), Ipv4CidrBlocks: []string{ipv4.String()}, SecurityListIds: s.listIDs(),
		ProhibitPublicIpOnVnic: new(s.ProhibitPublicIPOnVNIC), ProhibitInternetIngress: new(s.ProhibitPublicIPOnVNIC),
	}
	if s.AvailabilityDomain != "" {
		view.AvailabilityDomain = new(s.AvailabilityDomain)
	}
	if !s.WithoutIPv6 && ipv6.IsValid() {
		view.Ipv6CidrBlock, view.Ipv6CidrBlocks = new(ipv6.String()), []string{ipv6.String()}
	}
	return view
}

func (e *Emulator) getSubnet(c *call) (reply, error) {
	s, err := e.existingSubnet(c.PathValue("id"))
	if err != nil {
		return reply{}, err
	}
	return reply{status: http.StatusOK, body: e.viewOfSubnet(s)}, nil
}

// listSubnets knows those that have been named.
func (e *Emulator) listSubnets(c *call) (reply, error) {
	query := c.URL.Query()
	if err := subnetQuery.checkInCompartment(query); err != nil {
		return reply{}, err
	}
	list := listing[core.Subnet]{pageSize: networkItemsPerPage}
	for id, s := range e.subnets {
		if !s.Missing && passesFilters(query, filters{"compartmentId": e.compartmentOfSubnet(id), "vcnId": VCNID, "lifecycleState": "AVAILABLE"}) {
			list.add(id, e.viewOfSubnet(s))
		}
	}
	return list.page(c)
}

// subnetWithList returns nil if there is no such security list.
func (e *Emulator) subnetWithList(listID string) *subnet {
	for _, s := range e.subnets {
		if !s.Missing && slices.Contains(s.listIDs(), listID) {
			return s
		}
	}
	return nil
}

func (e *Emulator) getSecurityList(c *call) (reply, error) {
	id := c.PathValue("id")
	s := e.subnetWithList(id)
	if s == nil {
		return reply{}, errNotAuthorized
	}
	view := core.SecurityList{
		Id: &id, CompartmentId: new(e.compartmentOfSubnet(s.id)), VcnId: new(VCNID), DisplayName: new("Security List"),
		LifecycleState: core.SecurityListLifecycleStateAvailable, TimeCreated: sdkTime(s.created),
	}
	list := e.network.ListOf(s.id)
	if id == s.hostsListID {
		list = e.network.ListAmongHosts()
	}
	view.IngressSecurityRules, view.EgressSecurityRules = config.RulesOfList(list)
	return reply{status: http.StatusOK, body: view}, nil
}

func (e *Emulator) getVCN(c *call) (reply, error) {
	if c.PathValue("id") != VCNID {
		return reply{}, errNotAuthorized
	}
	blocks := e.network.Blocks()
	return reply{status: http.StatusOK, body: core.Vcn{
		Id: new(VCNID), CompartmentId: &e.compartmentID, DisplayName: new("sandbox"), CidrBlock: &blocks[0], CidrBlocks: blocks,
		LifecycleState: core.VcnLifecycleStateAvailable, TimeCreated: sdkTime(e.created),
	}}, nil
}
