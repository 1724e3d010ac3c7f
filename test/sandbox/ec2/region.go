package ec2

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

// region is what the layer knows beyond moto, which changes an instance's state at once and never forgets it.
type region struct {
	behaviour
	name      string
	moto      Moto
	instances map[string]*instance
	tokens    map[tokenScope]launch
	buckets   map[string]bucket
}

func newRegion(name string, moto Moto, defaults behaviour) *region {
	return &region{defaults, name, moto, map[string]*instance{}, map[tokenScope]launch{}, map[string]bucket{}}
}

func (r *region) handle(call Call, now time.Time) (*Element, error) {
	r.advance(now)
	if call.Caller != Visitor {
		if err := r.throttle(call.Action, call.Time); err != nil {
			return nil, err
		}
	}
	for _, id := range valuesOf(call.Parameters, instanceParameter) {
		if r.hides(id, call.Caller) {
			return nil, refuse("InvalidInstanceID.NotFound", "The instance ID '%s' does not exist", id)
		}
	}
	parameters := maps.Clone(call.Parameters)
	switch call.Action {
	case "RunInstances":
		return r.run(parameters, now)
	case "DescribeInstances":
		return r.describe(parameters, call.Caller)
	case "StartInstances", "StopInstances", "TerminateInstances":
		return r.changeState(call.Action, parameters, now)
	case "GetCallerIdentity":
		return callerIdentity(), nil
	case "ModifyInstanceAttribute", "ModifyNetworkInterfaceAttribute":
		if err := cmp.Or(r.checkGroups(parameters), r.checkSingleInterface(parameters)); err != nil {
			return nil, err
		}
		if err := r.followPrimaryInterface(parameters); err != nil {
			return nil, err
		}
	}
	return r.moto(r.name, call.Action, parameters)
}

var (
	instanceParameter = regexp.MustCompile(`^(InstanceId(\.\d+)?|ResourceId\.\d+)$`)
	groupParameter    = regexp.MustCompile(`(^|\.)(Security)?GroupId\.\d+$`)
)

// checkGroups does what moto leaves out for a network interface's groups, and for a change of groups.
func (r *region) checkGroups(parameters Parameters) error {
	for _, id := range valuesOf(parameters, groupParameter) {
		if _, err := r.moto(r.name, "DescribeSecurityGroups", Parameters{"GroupId.1": id}); err != nil {
			return err
		}
	}
	return nil
}

// checkSingleInterface refuses, as EC2 does, to change the groups of a whole instance that has several interfaces.
func (r *region) checkSingleInterface(parameters Parameters) error {
	id := parameters["InstanceId"]
	if id == "" || len(valuesOf(parameters, groupParameter)) == 0 {
		return nil
	}
	reply, err := r.moto(r.name, "DescribeInstances", Parameters{"InstanceId.1": id})
	if err == nil && len(reply.All("reservationSet/item/instancesSet/item/networkInterfaceSet/item")) > 1 {
		return refuse("InvalidInstanceID", "There are multiple interfaces attached to instance '%s'. Please specify an interface ID for the operation instead.", id)
	}
	return err
}

// followPrimaryInterface gives an instance the groups of its primary interface. In EC2 they are one list, and moto keeps two.
func (r *region) followPrimaryInterface(parameters Parameters) error {
	id := parameters["NetworkInterfaceId"]
	if id == "" {
		return nil
	}
	reply, err := r.moto(r.name, "DescribeNetworkInterfaces", Parameters{"NetworkInterfaceId.1": id})
	if err != nil || reply.Text("networkInterfaceSet/item/attachment/deviceIndex") != "0" {
		return err
	}
	change := Parameters{"InstanceId": reply.Text("networkInterfaceSet/item/attachment/instanceId")}
	for index, group := range valuesOf(parameters, groupParameter) {
		change[fmt.Sprintf("GroupId.%d", index+1)] = group
	}
	_, err = r.moto(r.name, "ModifyInstanceAttribute", change)
	return err
}

// callerIdentity is STS's one call here. Moto gives every key the same account.
func callerIdentity() *Element {
	reply := new(Element)
	reply.XMLName.Local = "GetCallerIdentityResponse"
	reply.at("GetCallerIdentityResult").set("Account", "123456789012")
	return reply
}

func valuesOf(parameters Parameters, names *regexp.Regexp) (values []string) {
	for name, value := range parameters {
		if names.MatchString(name) {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return values
}

// takeValues removes the parameters with a prefix, and returns their values.
func takeValues(parameters Parameters, prefix string) (values []string) {
	for name, value := range parameters {
		if strings.HasPrefix(name, prefix) {
			values = append(values, value)
			delete(parameters, name)
		}
	}
	return values
}
