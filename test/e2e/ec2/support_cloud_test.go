package ec2

import (
	"os"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/ec2"
	. "troupe/test/sandbox/sandboxtest"
)

// Every region has these images. The first one's root device is /dev/sda1.
const image, imageWithXVDA = "ami-12c6146b", "ami-760aaa0f"

func (s *scenario) configure(change ec2.Behaviour) {
	s.Helper()
	change.Region = s.region
	s.Must(s.Sandbox.ConfigureEC2(change))
}

func (s *scenario) breakEC2(fault ec2.Fault) {
	s.Helper()
	fault.Region = s.region
	s.Must(s.Sandbox.BreakEC2(fault))
}

func (s *scenario) mend() {
	s.Helper()
	s.Must(s.Sandbox.MendEC2(s.region))
}

func (s *scenario) clientOf(caller string) ec2.Client {
	return ec2.Client{Endpoint: os.Getenv("AWS_ENDPOINT_URL"), Caller: caller, Region: s.region}
}

// atConsole calls EC2 as a person would.
func (s *scenario) atConsole(action string, parameters ec2.Parameters) *ec2.Element {
	s.Helper()
	reply, err := s.clientOf(ec2.Visitor).Call(action, parameters)
	s.Must(err)
	return reply
}

func byID(id string) ec2.Parameters { return ec2.Parameters{"InstanceId.1": id} }

func plainLaunch() ec2.Parameters {
	return ec2.Parameters{"ImageId": image, "InstanceType": "t3.micro", "MinCount": "1", "MaxCount": "1"}
}

func (s *scenario) launchAtConsole() string {
	s.Helper()
	return s.atConsole("RunInstances", plainLaunch()).Text("instancesSet/item/instanceId")
}

func (s *scenario) createGroup(name string) string {
	s.Helper()
	return s.atConsole("CreateSecurityGroup", ec2.Parameters{"GroupName": name, "GroupDescription": name}).Text("groupId")
}

const instancesPath = "reservationSet/item/instancesSet/item"

func (s *scenario) instance(id string) *ec2.Element {
	s.Helper()
	return s.atConsole("DescribeInstances", byID(id)).All(instancesPath)[0]
}

func (s *scenario) stateOf(id string) string {
	s.Helper()
	return s.instance(id).Text("instanceState/name")
}

func (s *scenario) awaitState(id, state string) {
	s.Helper()
	s.Eventually(func() error { return Equal("the state of "+id, s.stateOf(id), state) })
}

func (s *scenario) tagsOf(id string) map[string]string {
	s.Helper()
	tags := map[string]string{}
	for _, tag := range s.instance(id).All("tagSet/item") {
		tags[tag.Text("key")] = tag.Text("value")
	}
	return tags
}

// instanceIDs lists all that EC2 has in the region, in any state.
func (s *scenario) instanceIDs() []string {
	s.Helper()
	return s.atConsole("DescribeInstances", nil).Texts(instancesPath + "/instanceId")
}

func (s *scenario) expectOnlyInstance(id string) {
	s.Helper()
	s.Must(Equal("instances", s.instanceIDs(), []string{id}))
}

// awaitLaunch returns the region's first instance.
func (s *scenario) awaitLaunch() string {
	s.Helper()
	s.Eventually(func() error { return Expect(len(s.instanceIDs()) > 0, "nothing has been launched") })
	return s.instanceIDs()[0]
}

// calls lists the controller's calls of an action in the region; or of all, if it is empty.
func (s *scenario) calls(action string) []ec2.Call {
	s.Helper()
	return Filter(Fetch(s.Fixture, s.Sandbox.EC2Calls), func(call ec2.Call) bool {
		return call.Region == s.region && call.Caller != ec2.Visitor && (action == "" || call.Action == action)
	})
}

func (s *scenario) expectCalls(action string, count int) {
	s.Helper()
	s.Must(Equal("calls of "+action, len(s.calls(action)), count))
}

func (s *scenario) awaitMoreCalls(action string, count int) {
	s.Helper()
	want := len(s.calls(action)) + count
	s.Eventually(func() error {
		got := len(s.calls(action))
		return Expect(got >= want, "%d calls of %s, of %d", got, action, want)
	})
}
