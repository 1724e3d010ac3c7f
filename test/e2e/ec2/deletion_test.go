package ec2

import (
	"testing"

	"troupe/test/sandbox/ec2"
	. "troupe/test/sandbox/sandboxtest"
)

func (o object) expectToStay() {
	o.s.Helper()
	o.s.Consistently(aWhile, func() error { return Equal("finalizers", o.get().Finalizers, []string{finalizer}) })
}

func TestDeletionWaitsForTermination(t *testing.T) {
	s := shared(t)
	s.configure(ec2.Behaviour{StopTime: forever})
	web := s.create("web", "")
	id := web.awaitRunning()
	web.delete()
	s.awaitState(id, "shutting-down")
	web.expectToStay()

	s.configure(ec2.Behaviour{StopTime: "0s"})
	web.awaitGone()
	s.Must(Equal("state", s.stateOf(id), "terminated"))
}

func TestObjectWithAnUnknownImageCanBeDeleted(t *testing.T) {
	s := shared(t)
	s.Apply(manifest, "web", s.region, "ami-00000000", "")
	web := object{s, "web"}
	web.await("False/InvalidAMIIDNotFound", "InvalidAMIID.NotFound", "ami-00000000")
	web.remove()
	s.expectCalls("TerminateInstances", 0)
	s.Must(Equal("instances", s.instanceIDs(), nil))
}

func TestObjectOfAPurgedInstanceCanBeDeleted(t *testing.T) {
	s := shared(t)
	web := s.create("web", "")
	id := web.awaitRunning()
	s.configure(ec2.Behaviour{StopTime: "0s", PurgeAfter: "0s"})
	s.atConsole("TerminateInstances", byID(id))
	s.Must(Equal("instances", s.instanceIDs(), nil))
	web.remove()
	s.expectCalls("RunInstances", 1)
}

func TestDeletionWhilePendingTerminates(t *testing.T) {
	s := shared(t)
	s.configure(ec2.Behaviour{StartTime: forever})
	web := s.create("web", "")
	id := web.await("False/Pending")
	web.remove()
	s.Must(Equal("state", s.stateOf(id), "terminated"))
}

func TestDeletionFindsAnInstanceWhoseIDWasNeverHeard(t *testing.T) {
	s := shared(t)
	s.configure(ec2.Behaviour{StartTime: forever, ReadLag: forever})
	s.breakEC2(ec2.Fault{Action: "RunInstances", Cut: ec2.CutAfter})
	web := s.create("web", "")
	id := s.awaitLaunch()
	web.delete()
	web.expectToStay()

	s.configure(ec2.Behaviour{ReadLag: "0s"})
	web.awaitGone()
	s.expectOnlyInstance(id)
	s.Must(Equal("state", s.stateOf(id), "terminated"))
}

func TestRetainLeavesTheInstanceRunning(t *testing.T) {
	s := shared(t)
	web := s.create("web", "")
	id := web.awaitRunning()
	web.edit("spec: {deletionPolicy: Retain}")
	web.remove()
	s.Must(Equal("state", s.stateOf(id), "running"))
	s.expectCalls("TerminateInstances", 0)
}
