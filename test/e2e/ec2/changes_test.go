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

func TestGroupsChangeOnAnInstanceWithTwoInterfaces(t *testing.T) {
	s := shared(t)
	before, after, other := s.createGroup("before"), s.createGroup("after"), s.createGroup("other")
	web := s.create("web", fmt.Sprintf("securityGroups: [%s]", before))
	id := web.awaitRunning()
	second := s.atConsole("CreateNetworkInterface", ec2.Parameters{"SubnetId": s.instance(id).Text("subnetId"), "SecurityGroupId.1": other})
	s.atConsole("AttachNetworkInterface", ec2.Parameters{
		"InstanceId": id, "DeviceIndex": "1", "NetworkInterfaceId": second.Text("networkInterface/networkInterfaceId")})

	web.edit(fmt.Sprintf("spec: {securityGroups: [%s]}", after))
	web.awaitRunning()
	interfaces := s.instance(id).All("networkInterfaceSet/item")
	s.Must(Equal("the primary's groups", interfaces[0].Texts("groupSet/item/groupId"), []string{after}))
	s.Must(Contains(fmt.Sprint(interfaces[1].Texts("groupSet/item/groupId")), other))
}

func TestAnEditAfterALackOfCapacityLaunches(t *testing.T) {
	s := shared(t)
	s.breakEC2(ec2.Fault{Action: "RunInstances", Code: "InsufficientInstanceCapacity", Status: 500, Count: 1})
	web := s.create("web", "")
	web.await("False/InsufficientInstanceCapacity")
	web.edit("spec: {tags: {attempt: second}}")
	s.expectOnlyInstance(web.awaitRunning())
}

func TestAnObjectThatIsAppliedAgainGetsItsInstanceBack(t *testing.T) {
	s := shared(t)
	web := s.create("web", "deletionPolicy: Retain")
	id := web.awaitRunning()
	web.remove()
	web = s.create("web", "")
	web.await("False/OwnedByAnother", id, "troupe-owner-uid")
	s.atConsole("DeleteTags", ec2.Parameters{"ResourceId.1": id, "Tag.1.Key": "troupe-owner-uid"})
	s.Must(Equal("the instance", web.awaitRunning(), id))
	s.expectCalls("RunInstances", 1)
}
