package ec2

import (
	"maps"
	"regexp"
	"strings"
	"time"
	"unicode"
)

const longestToken = 64

// tokenScope is narrower than a region if the launch names a zone or a subnet.
type tokenScope struct{ token, place string }

type launch struct {
	parameters Parameters
	// reply is nil if there was no capacity.
	reply *Element
}

var placeParameter = regexp.MustCompile(`(^|\.)(SubnetId|AvailabilityZone)$`)

func scopeOf(parameters Parameters) tokenScope {
	return tokenScope{parameters["ClientToken"], strings.Join(valuesOf(parameters, placeParameter), " ")}
}

func (r *region) run(parameters Parameters, now time.Time) (*Element, error) {
	token := parameters["ClientToken"]
	if len(token) > longestToken || strings.ContainsFunc(token, func(c rune) bool { return c > unicode.MaxASCII }) {
		return nil, refuse("InvalidParameterValue", "ClientToken must be at most %d ASCII characters", longestToken)
	}
	scope := scopeOf(parameters)
	if earlier, isRepeat := r.tokens[scope]; isRepeat && (earlier.reply != nil || !maps.Equal(earlier.parameters, parameters)) {
		return r.repeat(earlier, parameters)
	}
	reply, err := r.launchInMoto(maps.Clone(parameters))
	if err != nil {
		return nil, err
	}
	for _, id := range reply.Texts("instancesSet/item/instanceId") {
		r.instances[id] = &instance{state: pending, since: now, launchedAt: now}
	}
	if token != "" {
		r.tokens[scope] = launch{parameters, reply}
	}
	return r.current(reply), nil
}

func (r *region) repeat(earlier launch, parameters Parameters) (*Element, error) {
	if !maps.Equal(earlier.parameters, parameters) {
		return nil, refuse("IdempotentParameterMismatch", "Arguments on this idempotent request are inconsistent with arguments used in previous request(s).")
	}
	for _, id := range earlier.reply.Texts("instancesSet/item/instanceId") {
		if state := r.instances[id].state; state == terminated || state == purged {
			return nil, refuse("IdempotentInstanceTerminated", "The client token you have provided is associated with a terminated instance.")
		}
	}
	return r.current(earlier.reply), nil
}

func (r *region) current(reservation *Element) *Element {
	reply := reservation.clone()
	for _, item := range reply.All("instancesSet/item") {
		r.correct(item)
	}
	return reply
}

func (r *region) launchInMoto(parameters Parameters) (*Element, error) {
	for _, name := range []string{"ImageId", "MinCount", "MaxCount"} {
		if parameters[name] == "" {
			return nil, refuse("MissingParameter", "The request must contain the parameter %s", name)
		}
	}
	if err := r.checkGroups(parameters); err != nil {
		return nil, err
	}
	if err := r.inheritRootSize(parameters); err != nil {
		return nil, err
	}
	return r.moto(r.name, "RunInstances", parameters)
}

// inheritRootSize gives the root volume its image's size, as EC2 does. Moto would refuse the launch.
func (r *region) inheritRootSize(parameters Parameters) error {
	for name, device := range maps.Clone(parameters) {
		mapping, isDevice := strings.CutSuffix(name, ".DeviceName")
		if !isDevice || parameters[mapping+".Ebs.VolumeSize"] != "" {
			continue
		}
		images, err := r.moto(r.name, "DescribeImages", Parameters{"ImageId.1": parameters["ImageId"]})
		if err != nil {
			return err
		}
		if device == images.Text("imagesSet/item/rootDeviceName") {
			parameters[mapping+".Ebs.VolumeSize"] = images.Text("imagesSet/item/blockDeviceMapping/item/ebs/volumeSize")
		}
	}
	return nil
}
