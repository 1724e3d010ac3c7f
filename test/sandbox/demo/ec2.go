package demo

import (
	"context"
	"fmt"

	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/poll"
)

// What config/samples/ec2/ calls its object.
const instanceName = "web"

func (t *Tour) awaitInstance(ctx context.Context) error {
	t.heading("Waiting for the instance to start in moto, which stands in for EC2")
	var state string
	return poll.Until(ctx, stepTimeout, func() error {
		instance, err := kube.Ec2Instances.In(t.client, namespace).Get(ctx, instanceName)
		if err != nil {
			return err
		}
		status := instance.Status
		if status.State != state {
			state = status.State
			t.say("Ec2Instance %s: %s is %s", instanceName, status.InstanceID, state)
		}
		if err := isTrue("Ready", "Ec2Instance "+instanceName, status.Conditions); err != nil {
			return err
		}
		t.say("Ec2Instance %s is Ready, at %s", instanceName, status.PublicIP)
		t.say("%s/#/actors/Ec2Instance/%s/%s  (its timeline)", t.ConsoleURL, namespace, instanceName)
		return nil
	})
}

func (t *Tour) checkOneLaunch(context.Context) error {
	t.heading("Checking that the instance was launched once")
	calls, err := t.Control.EC2Calls()
	if err != nil {
		return err
	}
	launches := 0
	for _, call := range calls {
		if call.Action == "RunInstances" {
			launches++
		}
	}
	if launches != 1 {
		return fmt.Errorf("EC2 got %d calls of RunInstances", launches)
	}
	t.say("1 RunInstances among %d calls", len(calls))
	return nil
}
