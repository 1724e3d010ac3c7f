package upgrade

import (
	"fmt"
	"os"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"troupe/test/e2e/support/recording"
	"troupe/test/sandbox/ec2"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

const (
	instanceName     = "web"
	instancesPath    = "reservationSet/item/instancesSet/item"
	instanceManifest = `
apiVersion: compute.cloud.com/v1
kind: Ec2Instance
metadata: {name: ` + instanceName + `, namespace: troupe-system}
spec: {region: us-east-1, instanceType: t3.micro, amiId: ami-12c6146b, tags: {team: store}}`
)

func callEC2(s *recording.Site, action string, parameters ec2.Parameters) *ec2.Element {
	s.Helper()
	reply, err := ec2.Client{Endpoint: os.Getenv("AWS_ENDPOINT_URL"), Caller: ec2.Visitor, Region: "us-east-1"}.Call(action, parameters)
	s.Must(err)
	return reply
}

func awaitInstance(s *recording.Site) (id string) {
	s.Helper()
	s.Eventually(func() error {
		status := Get(s.Fixture, kube.Ec2Instances, instanceName).Status
		id = status.InstanceID
		return Expect(meta.IsStatusConditionTrue(status.Conditions, "Ready"), "the instance has %v", status.Conditions)
	})
	return id
}

// recordInstance saves the object, and then the instance's tags.
func recordInstance(s *recording.Site, folder string) {
	object := s.Parse(instanceManifest)[0]
	s.Restore(object)
	tags := map[string]string{}
	for _, tag := range callEC2(s, "DescribeInstances", ec2.Parameters{"InstanceId.1": awaitInstance(s)}).All(instancesPath + "/tagSet/item") {
		tags[tag.Text("key")] = tag.Text("value")
	}
	save(s, folder, "instance.yaml", asStored(s, object), tags)
}

func replayInstance(s *recording.Site, folder string) (id string) {
	documents := s.Parse(s.Read(folder, "instance.yaml"))
	object := documents[0]
	s.Substitute(string(object.GetUID()), s.CreateBare(object))

	launch := ec2.Parameters{"ImageId": "ami-12c6146b", "InstanceType": "t3.micro", "MinCount": "1", "MaxCount": "1",
		"TagSpecification.1.ResourceType": "instance"}
	number := 0
	for key, value := range recording.Decode[map[string]string](s, []byte(s.Updated(documents[1].Object))) {
		number++
		launch[fmt.Sprintf("TagSpecification.1.Tag.%d.Key", number)] = key
		launch[fmt.Sprintf("TagSpecification.1.Tag.%d.Value", number)] = value
	}
	id = callEC2(s, "RunInstances", launch).Text("instancesSet/item/instanceId")
	recordedID, _, _ := unstructured.NestedString(object.Object, "status", "instanceId")
	s.Substitute(recordedID, id)
	s.Restore(object)
	return id
}

// expectInstanceKept also deletes the object, which must end that very instance.
func expectInstanceKept(s *recording.Site, id string) {
	s.Helper()
	s.Must(Equal("the instance", awaitInstance(s), id))
	Remove(s.Fixture, kube.Ec2Instances, instanceName)
	s.Must(Equal("its state", callEC2(s, "DescribeInstances", ec2.Parameters{"InstanceId.1": id}).Text(instancesPath+"/instanceState/name"), "terminated"))
	for _, call := range Fetch(s.Fixture, s.Sandbox.EC2Calls) {
		s.Must(Expect(call.Caller == ec2.Visitor || call.Action != "RunInstances", "%s launched an instance", call.Caller))
	}
}
