package ec2

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/apiproxy"
	"troupe/test/sandbox/ec2"
	. "troupe/test/sandbox/sandboxtest"
)

func (o object) path() string { return "/namespaces/" + o.s.Namespace + "/ec2instances/" + o.name }

// The successor cannot see the instance either, so only the ClientToken prevents a second.
func TestLeaderKilledBeforeTheStatusWriteLaunchesOnce(t *testing.T) {
	s := exclusive(t)
	leader := s.Leader()
	s.configure(ec2.Behaviour{ReadLag: forever})
	s.Must(s.Sandbox.BreakKubernetes(apiproxy.Fault{Replica: leader.Name, Path: object{s, "web"}.path() + "/status", Delay: forever}))
	web := s.create("web", "tags: {edition: first}")
	id := s.awaitLaunch()
	s.Must(Expect(leader.PID > 0, "the leader is down")) // Pid 0 would mean our own process group.
	s.Must(syscall.Kill(leader.PID, syscall.SIGKILL))
	s.Must(s.Sandbox.StopReplica(leader.Name))
	s.Must(Equal("the ID in status", web.get().Status.InstanceID, ""))

	s.Eventually(func() error { return Equal("the ID in status", web.get().Status.InstanceID, id) })
	web.edit("spec: {tags: {edition: second}}")
	launches := s.calls("RunInstances")
	s.Must(Equal("launches", len(launches), 2))
	s.Must(Expect(launches[1].Caller != leader.Name, "the former leader repeated the launch"))
	s.Must(Equal("the repeated request", launches[1].Parameters, launches[0].Parameters))

	s.configure(ec2.Behaviour{ReadLag: "0s"})
	s.expectOnlyInstance(web.awaitRunning())
	s.Must(Equal("the edited tag", s.tagsOf(id)["edition"], "second"))
}

func TestLostAnswerLaunchesOnce(t *testing.T) {
	s := shared(t)
	s.breakEC2(ec2.Fault{Action: "RunInstances", Cut: ec2.CutAfter, Count: 1})
	s.expectOnlyInstance(s.create("web", "").awaitRunning())
	s.Must(Equal("the first launch's status", s.calls("RunInstances")[0].Status, 0))
}

func TestSlowStartWithEditsAndErrorsLaunchesOnce(t *testing.T) {
	s := shared(t)
	s.configure(ec2.Behaviour{StartTime: forever})
	s.Must(s.Sandbox.BreakKubernetes(apiproxy.Fault{Path: object{s, "web"}.path() + "/status", Status: http.StatusConflict, Count: 1}))
	web := s.create("web", "")
	id := web.await("False/Pending")
	web.edit("{metadata: {labels: {team: shop}}, spec: {tags: {team: shop}}}")
	s.breakEC2(ec2.Fault{Action: "DescribeInstances", Status: http.StatusInternalServerError, Count: 1})
	s.awaitMoreCalls("DescribeInstances", 4)

	s.configure(ec2.Behaviour{StartTime: "0s"})
	s.Must(Equal("the instance", web.awaitRunning(), id))
	s.expectOnlyInstance(id)
	s.Must(Equal("the tag from the edit", s.tagsOf(id)["team"], "shop"))
}

func TestOnlyOneOfTwoReplicasCallsEC2(t *testing.T) {
	s := shared(t)
	s.Must(Equal("replicas", len(s.Replicas()), 2))
	s.expectOnlyInstance(s.create("web", "").awaitRunning())
	s.awaitMoreCalls("DescribeInstances", 2)
	s.expectCalls("RunInstances", 1)
	leader := s.Leader().Name
	s.Must(Equal("the standby's calls", Filter(s.calls(""), func(call ec2.Call) bool { return call.Caller != leader }), nil))
}

func TestEveryFieldReachesEC2(t *testing.T) {
	s := sharedIn(t, regionWithZones)
	const script = "#!/bin/sh\necho 'a+b=c & é' > /tmp/x\n"
	subnet := s.atConsole("DescribeSubnets", nil).All("subnetSet/item")[1]
	group := s.createGroup("web")
	web := s.create("web", fmt.Sprintf(`keyPair: admin, subnet: %s, availabilityZone: %s, securityGroups: [%s], userData: %q,
		tags: {team: "a&b <c>"}, associatePublicIP: true,
		storage: {rootVolume: {size: 30, type: gp3, encrypted: true}, additionalVolumes: [{size: 5, type: gp2, encrypted: true}, {size: 7, type: gp3, deviceName: /dev/sdm}]}`,
		subnet.Text("subnetId"), subnet.Text("availabilityZone"), group, script))
	id := web.awaitRunning()

	instance := s.instance(id)
	for path, want := range map[string]string{
		"imageId": image, "instanceType": "t3.micro", "keyName": "admin", "subnetId": subnet.Text("subnetId"),
		"placement/availabilityZone": subnet.Text("availabilityZone"), "groupSet/item/groupId": group,
		"metadataOptions/httpTokens": "required", "ipAddress": web.get().Status.PublicIP,
	} {
		s.Must(Equal(path, instance.Texts(path), []string{want}))
	}
	uid := string(web.get().UID)
	s.Must(Contains(instance.Text("clientToken"), uid))
	s.Must(Equal("tags", s.tagsOf(id), map[string]string{
		"team": "a&b <c>", "troupe-owner-uid": uid, "troupe-object": s.Namespace + "/web", "troupe-launch": instance.Text("clientToken"),
	}))
	s.Must(Equal("volumes", s.volumesOf(id), map[string]string{
		"/dev/sda1": "30 gp3 true", "/dev/sdf": "5 gp2 true", "/dev/sdm": "7 gp3 false",
	}))
	s.Must(Equal("user data", s.calls("RunInstances")[0].Parameters["UserData"], base64.StdEncoding.EncodeToString([]byte(script))))
	// All of it was in the launch.
	s.expectCalls("CreateTags", 0)
	s.expectCalls("ModifyInstanceAttribute", 0)
}

func TestRootVolumeWithNoSizeIsEncryptedAndIMDSv1Allowed(t *testing.T) {
	s := shared(t)
	s.Apply(manifest, "web", s.region, imageWithXVDA, "requireIMDSv2: false, storage: {rootVolume: {size: 0, type: gp3, encrypted: true}}")
	id := object{s, "web"}.awaitRunning()
	s.Must(Equal("volumes", s.volumesOf(id), map[string]string{"/dev/xvda": "15 gp3 true"}))
	s.Must(Equal("tokens", s.instance(id).Text("metadataOptions/httpTokens"), "optional"))
}

// volumesOf gives each device's size, type and encryption.
func (s *scenario) volumesOf(id string) map[string]string {
	volumes := map[string]string{}
	for _, device := range s.instance(id).All("blockDeviceMapping/item") {
		volume := s.atConsole("DescribeVolumes", ec2.Parameters{"VolumeId.1": device.Text("ebs/volumeId")}).All("volumeSet/item")[0]
		volumes[device.Text("deviceName")] = strings.Join([]string{volume.Text("size"), volume.Text("volumeType"), volume.Text("encrypted")}, " ")
	}
	return volumes
}

func TestTwentyInstancesStartTogetherAndAreCheckedTogether(t *testing.T) {
	s := shared(t)
	s.configure(ec2.Behaviour{StartTime: forever})
	fleet := s.createMany(20)
	for _, each := range fleet {
		each.await("False/Pending")
	}
	s.configure(ec2.Behaviour{StartTime: "0s"})
	for _, each := range fleet {
		each.awaitRunning()
	}
	s.Must(Equal("instances", len(s.instanceIDs()), len(fleet)))

	s.Eventually(func() error {
		for _, call := range Last(3, s.calls("")) {
			if named := strings.Count(fmt.Sprint(call.Parameters), ":i-"); named != len(fleet) {
				return fmt.Errorf("at rest, %s names %d instances", call.Action, named)
			}
		}
		return nil
	})
}

func (s *scenario) createMany(count int) (fleet []object) {
	for number := range count {
		fleet = append(fleet, s.create(fmt.Sprint("web-", number), ""))
	}
	return fleet
}

func TestFailedLaunchesLeaveOneFinalizer(t *testing.T) {
	s := shared(t)
	s.breakEC2(ec2.Fault{Action: "RunInstances", Code: "InsufficientInstanceCapacity", Status: http.StatusInternalServerError, Count: 5})
	web := s.create("web", "")
	// An edit ends the pause before the next attempt.
	for attempt := 1; attempt <= 5; attempt++ {
		s.Eventually(func() error { return Expect(len(s.calls("RunInstances")) >= attempt, "no attempt %d", attempt) })
		web.edit(fmt.Sprintf(`spec: {tags: {attempt: "%d"}}`, attempt))
	}
	s.expectOnlyInstance(web.awaitRunning())
	s.Must(Equal("finalizers", web.get().Finalizers, []string{finalizer}))
}

func TestDeniedLaunchShowsAWSsCode(t *testing.T) {
	s := shared(t)
	s.breakEC2(ec2.Fault{Action: "RunInstances", Status: http.StatusForbidden, Message: "You are not authorized"})
	web := s.create("web", "")
	web.await("False/UnauthorizedOperation", "UnauthorizedOperation", "You are not authorized")
	web.awaitEvent("Warning", "UnauthorizedOperation")

	s.mend()
	web.edit("spec: {tags: {try: again}}")
	s.expectOnlyInstance(web.awaitRunning())
}

// The stored request has to follow the spec here, or no edit could mend it.
func TestMendedSecurityGroupLetsTheLaunchThrough(t *testing.T) {
	s := shared(t)
	web := s.create("web", "securityGroups: [sg-0123456789abcdef0]")
	web.await("False/InvalidGroupNotFound", "InvalidGroup.NotFound")
	web.edit(fmt.Sprintf("spec: {securityGroups: [%s]}", s.createGroup("web")))
	s.expectOnlyInstance(web.awaitRunning())
}

func TestThrottledLaunchesGetThrough(t *testing.T) {
	s := shared(t)
	s.configure(ec2.Behaviour{LaunchBurst: 1, LaunchRate: 0.001})
	fleet := s.createMany(4)
	s.Eventually(func() error {
		throttled := Filter(s.calls("RunInstances"), func(call ec2.Call) bool { return call.Code == "RequestLimitExceeded" })
		return Expect(len(throttled) >= 3, "%d launches were throttled", len(throttled))
	})
	s.configure(ec2.Behaviour{LaunchBurst: 5, LaunchRate: 2})
	for _, each := range fleet {
		each.awaitRunning()
	}
	s.Must(Equal("instances", len(s.instanceIDs()), len(fleet)))
}

func TestLaggingReadsCauseNoReplacement(t *testing.T) {
	s := shared(t)
	s.configure(ec2.Behaviour{ReadLag: forever})
	web := s.create("web", "replacementPolicy: WhenTerminated")
	id := web.await("False/Pending")
	s.awaitMoreCalls("DescribeInstances", 3)
	s.Must(web.has("False/Pending"))

	s.configure(ec2.Behaviour{ReadLag: "0s"})
	s.Must(Equal("the instance", web.awaitRunning(), id))
	s.expectCalls("RunInstances", 1)
}

func TestNothingIsLaunchedBeforeTheFinalizerIsOn(t *testing.T) {
	s := shared(t)
	web := object{s, "web"}
	s.Must(s.Sandbox.BreakKubernetes(apiproxy.Fault{Method: http.MethodPatch, Path: web.path() + "$", Status: http.StatusInternalServerError, Count: 2}))
	s.create("web", "")
	s.awaitLaunch()
	s.Must(Equal("finalizers", web.get().Finalizers, []string{finalizer}))
	guards := Filter(Fetch(s.Fixture, s.Sandbox.KubernetesWrites), func(write apiproxy.Request) bool {
		return strings.HasSuffix(write.Path, web.path()) && write.Status == http.StatusOK
	})
	s.Must(Expect(guards[0].Time.Before(s.calls("RunInstances")[0].Time), "the launch came before the finalizer was written"))
}
