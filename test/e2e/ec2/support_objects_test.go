package ec2

import (
	"errors"
	"os/exec"

	"k8s.io/apimachinery/pkg/api/meta"

	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

const (
	finalizer = "ec2instance.compute.cloud.com"
	manifest  = `
apiVersion: compute.cloud.com/v1
kind: Ec2Instance
metadata: {name: %s}
spec: {region: %s, instanceType: t3.micro, amiId: %s, %s}`
)

// object is an Ec2Instance of the test's namespace.
type object struct {
	s    *scenario
	name string
}

// create takes further fields of the spec, as YAML on one line.
func (s *scenario) create(name, fields string) object {
	s.Helper()
	s.Apply(manifest, name, s.region, image, fields)
	return object{s, name}
}

func (o object) get() *kube.Ec2Instance {
	o.s.Helper()
	return Get(o.s.Fixture, kube.Ec2Instances, o.name)
}

func (o object) edit(patch string) {
	o.s.Helper()
	Patch(o.s.Fixture, kube.Ec2Instances, o.name, patch)
}

func (o object) delete() {
	o.s.Helper()
	Delete(o.s.Fixture, kube.Ec2Instances, o.name)
}

func (o object) awaitGone() {
	o.s.Helper()
	AwaitGone(o.s.Fixture, kube.Ec2Instances, o.name)
}

func (o object) remove() {
	o.s.Helper()
	o.delete()
	o.awaitGone()
}

// has checks Ready, as "True/Running", for the present generation.
func (o object) has(ready string, messageParts ...string) error {
	o.s.Helper()
	current := o.get()
	condition := meta.FindStatusCondition(current.Status.Conditions, "Ready")
	if condition == nil {
		return errors.New(o.name + " has no Ready condition")
	}
	return errors.Join(
		Equal(o.name+" ("+condition.Message+")", string(condition.Status)+"/"+condition.Reason, ready),
		Equal("observedGeneration", current.Status.ObservedGeneration, current.Generation),
		Contains(condition.Message, messageParts...))
}

// await returns the instance's ID.
func (o object) await(ready string, messageParts ...string) string {
	o.s.Helper()
	o.s.Eventually(func() error { return o.has(ready, messageParts...) })
	return o.get().Status.InstanceID
}

func (o object) awaitRunning() string {
	o.s.Helper()
	return o.await("True/Running")
}

func (o object) awaitEvent(eventType, reason string) {
	o.s.Helper()
	o.s.Eventually(func() error {
		var seen string
		for _, event := range List(o.s.Fixture, kube.Events, "") {
			if about := event.InvolvedObject; about.Kind == "Ec2Instance" && about.UID == o.get().UID {
				seen += event.Type + "/" + event.Reason + " "
			}
		}
		return Contains(seen, eventType+"/"+reason+" ")
	})
}

// run runs kubectl or helm in the test's namespace.
func (s *scenario) run(tool string, args ...string) string {
	s.Helper()
	output, err := exec.Command(tool, append(args, "--namespace", s.Namespace)...).CombinedOutput()
	s.Must(Expect(err == nil, "%s %q: %v\n%s", tool, args, err, output))
	return string(output)
}
