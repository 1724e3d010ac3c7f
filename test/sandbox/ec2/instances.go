package ec2

import (
	"slices"
	"time"
)

const (
	pending      = "pending"
	running      = "running"
	stopping     = "stopping"
	stopped      = "stopped"
	shuttingDown = "shutting-down"
	terminated   = "terminated"
	// purged is no state of EC2's: the instance is no longer listed.
	purged = "purged"
)

var stateCodes = map[string]string{pending: "0", running: "16", shuttingDown: "32", terminated: "48", stopping: "64", stopped: "80"}

type instance struct {
	state      string
	since      time.Time
	launchedAt time.Time
	// hasSpread is true once reads no longer lag behind the launch.
	hasSpread bool
}

func (r *region) advance(now time.Time) {
	for _, i := range r.instances {
		i.hasSpread = i.hasSpread || now.Sub(i.launchedAt) >= r.readLag
		i.move(pending, running, r.startTime, now)
		i.move(stopping, stopped, r.stopTime, now)
		i.move(shuttingDown, terminated, r.stopTime, now)
		i.move(terminated, purged, r.purgeAfter, now)
	}
}

func (i *instance) move(from, to string, after time.Duration, now time.Time) {
	if i.state == from && now.Sub(i.since) >= after {
		i.state, i.since = to, i.since.Add(after)
	}
}

func (r *region) hides(id, caller string) bool {
	i := r.instances[id]
	return i != nil && (i.state == purged || !i.hasSpread && caller != Visitor)
}

// transitions has, for each action, the state that it starts, and those in which it does nothing.
var transitions = map[string]struct {
	starts         string
	from, needless []string
}{
	"StartInstances":     {pending, []string{stopped}, []string{pending, running}},
	"StopInstances":      {stopping, []string{running}, []string{stopping, stopped}},
	"TerminateInstances": {shuttingDown, []string{pending, running, stopping, stopped}, []string{shuttingDown, terminated}},
}

func (r *region) changeState(action string, parameters Parameters, now time.Time) (*Element, error) {
	transition := transitions[action]
	for _, id := range valuesOf(parameters, instanceParameter) {
		if i := r.instances[id]; i != nil && !slices.Contains(slices.Concat(transition.from, transition.needless), i.state) {
			return nil, refuse("IncorrectInstanceState", "The instance '%s' is %s, which does not allow %s.", id, i.state, action)
		}
	}
	reply, err := r.moto(r.name, action, parameters)
	if err != nil {
		return nil, err
	}
	for _, item := range reply.All("instancesSet/item") {
		if i := r.instances[item.Text("instanceId")]; i != nil {
			setState(item.at("previousState"), i.state)
			if slices.Contains(transition.from, i.state) {
				i.state, i.since = transition.starts, now
			}
			setState(item.at("currentState"), i.state)
		}
	}
	return reply, nil
}

// correct makes moto's description of an instance read as EC2's would.
func (r *region) correct(item *Element) {
	// Moto shows the groups of a launch with a network interface only on that interface.
	if interfaces := item.All("networkInterfaceSet/item/groupSet"); len(item.All("groupSet/item")) == 0 && len(interfaces) > 0 {
		item.at("groupSet").Children = interfaces[0].Children
	}
	i := r.instances[item.Text("instanceId")]
	if i == nil {
		return
	}
	setState(item.at("instanceState"), i.state)
	if i.state == pending {
		item.remove("ipAddress", "dnsName")
	}
}

func setState(element *Element, state string) {
	element.set("code", stateCodes[state])
	element.set("name", state)
}
