package ec2

import (
	"errors"
	"fmt"
	"testing"

	"troupe/test/sandbox/ec2"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

func TestStatusFollowsTheInstanceWhichIsNotReplaced(t *testing.T) {
	s := shared(t)
	web := s.create("web", "")
	id := web.awaitRunning()
	s.atConsole("StopInstances", byID(id))
	web.await("False/Stopped", "UserInitiatedShutdown")
	s.Must(Equal("state and address", []string{web.get().Status.State, web.get().Status.PublicIP}, []string{"stopped", ""}))
	s.atConsole("StartInstances", byID(id))
	web.awaitRunning()

	s.atConsole("TerminateInstances", byID(id))
	web.await("False/Terminated")
	s.Consistently(aWhile, func() error { return Equal("instances", s.instanceIDs(), []string{id}) })
	web.remove()
	s.expectCalls("RunInstances", 1)
}

func TestOnlyATerminatedInstanceIsReplacedOnRequest(t *testing.T) {
	s := shared(t)
	web := s.create("web", "replacementPolicy: WhenTerminated")
	first := web.awaitRunning()
	s.atConsole("StopInstances", byID(first))
	web.await("False/Stopped")
	s.expectOnlyInstance(first)

	s.atConsole("TerminateInstances", byID(first))
	s.Eventually(func() error {
		return errors.Join(Expect(web.get().Status.InstanceID != first, "%s is not replaced", first), web.has("True/Running"))
	})
	s.Must(Equal("instances", s.instanceIDs(), []string{first, web.get().Status.InstanceID}))
	s.expectCalls("RunInstances", 2)
}

func TestTagsAndGroupsChangeInPlaceAndAreKept(t *testing.T) {
	s := shared(t)
	before, after := s.createGroup("before"), s.createGroup("after")
	web := s.create("web", fmt.Sprintf("tags: {kept: a, changed: a, dropped: a}, securityGroups: [%s]", before))
	id := web.awaitRunning()
	s.atConsole("CreateTags", ec2.Parameters{"ResourceId.1": id, "Tag.1.Key": "foreign", "Tag.1.Value": "theirs"})
	isAsEdited := func() error {
		tags := s.tagsOf(id)
		return errors.Join(
			Equal("tags", []string{tags["kept"], tags["changed"], tags["added"], tags["foreign"]}, []string{"a", "b", "c", "theirs"}),
			Equal("tags, with Troupe's three", len(tags), 7),
			Equal("groups", s.instance(id).Texts("groupSet/item/groupId"), []string{after}))
	}

	web.edit(fmt.Sprintf("spec: {tags: {changed: b, added: c, dropped: null}, securityGroups: [%s]}", after))
	web.awaitRunning()
	s.Must(isAsEdited())

	s.atConsole("DeleteTags", ec2.Parameters{"ResourceId.1": id, "Tag.1.Key": "kept"})
	s.atConsole("ModifyInstanceAttribute", ec2.Parameters{"InstanceId": id, "GroupId.1": before})
	s.Eventually(isAsEdited)
	s.expectOnlyInstance(id)
}

func TestRegionCannotBeEditedSoDeletionFindsTheInstance(t *testing.T) {
	s := shared(t)
	web := s.create("web", "")
	id := web.awaitRunning()
	for _, edit := range []string{"region: eu-east-9", "instanceType: t3.large", "userData: reboot"} {
		err := kube.Ec2Instances.In(s.Kube, s.Namespace).Patch(s.Ctx, web.name, "spec: {"+edit+"}")
		s.Must(Contains(fmt.Sprint(err), "cannot be changed"))
	}
	web.remove()
	s.Must(Equal("state", s.stateOf(id), "terminated"))
}
