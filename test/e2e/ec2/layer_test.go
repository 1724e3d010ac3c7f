package ec2

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"troupe/test/sandbox/ec2"
	. "troupe/test/sandbox/sandboxtest"
)

// These tests are of the sandbox's layer, on which the others rely. They call it with a replica's kind of key.

const prober = "troupe-prober"

// probe checks the call's error code, which is empty for success.
func (s *scenario) probe(action string, parameters ec2.Parameters, code string) *ec2.Element {
	s.Helper()
	reply, err := s.clientOf(prober).Call(action, parameters)
	refusal := &ec2.Error{}
	s.Must(Expect(err == nil || errors.As(err, &refusal), "%s: %v", action, err))
	s.Must(Equal(action+"'s error ("+refusal.Message+")", refusal.Code, code))
	return reply
}

func launchWith(name, value string) ec2.Parameters {
	parameters := plainLaunch()
	parameters["ClientToken"] = "token"
	parameters[name] = value
	return parameters
}

func TestLayerGivesAnInstanceALife(t *testing.T) {
	s := shared(t)
	s.configure(ec2.Behaviour{StartTime: forever, StopTime: forever, ReadLag: forever, LaunchBurst: 100})
	launch := func(code string) *ec2.Element { return s.probe("RunInstances", launchWith("KeyName", "a"), code) }
	listed := func(state string) []string {
		return s.probe("DescribeInstances", ec2.Parameters{
			"Filter.1.Name": "client-token", "Filter.1.Value.1": "token", "Filter.2.Name": "instance-state-name", "Filter.2.Value.1": state,
			"Filter.3.Name": "key-name", "Filter.3.Value.1": "a",
		}, "").Texts(instancesPath + "/instanceId")
	}
	id := launch("").Text("instancesSet/item/instanceId")
	s.Must(Equal("the repeat's instance", launch("").Text("instancesSet/item/instanceId"), id))
	s.probe("RunInstances", launchWith("KeyName", "b"), "IdempotentParameterMismatch")
	s.probe("RunInstances", launchWith("ClientToken", strings.Repeat("x", 65)), "InvalidParameterValue")
	s.probe("TerminateInstances", byID(id), "InvalidInstanceID.NotFound")
	s.Must(Equal("listed while reads lag", listed("pending"), nil))

	s.configure(ec2.Behaviour{ReadLag: "0s"})
	s.Must(Equal("pending, and running", [][]string{listed("pending"), listed("running")}, [][]string{{id}, nil}))
	s.probe("StopInstances", byID(id), "IncorrectInstanceState")
	s.configure(ec2.Behaviour{StartTime: "0s"})
	s.configure(ec2.Behaviour{StartTime: forever})
	s.Must(Equal("running", listed("running"), []string{id}))

	s.probe("TerminateInstances", byID(id), "")
	s.Must(Equal("shutting down", listed("shutting-down"), []string{id}))
	s.configure(ec2.Behaviour{StopTime: "0s"})
	launch("IdempotentInstanceTerminated")
	s.expectOnlyInstance(id)
	s.configure(ec2.Behaviour{PurgeAfter: "0s"})
	s.probe("DescribeInstances", byID(id), "InvalidInstanceID.NotFound")
	s.Must(Equal("listed after the purge", listed("terminated"), nil))
}

func TestLayerRefusesThrottlesAndBreaks(t *testing.T) {
	s := shared(t)
	s.configure(ec2.Behaviour{LaunchBurst: 3, LaunchRate: 0.001})
	s.probe("RunInstances", launchWith("ImageId", "ami-00000000"), "InvalidAMIID.NotFound")
	s.probe("RunInstances", launchWith("NetworkInterface.1.SecurityGroupId.1", "sg-00000000"), "InvalidGroup.NotFound")
	s.breakEC2(ec2.Fault{Parameter: "^KeyName=lost$", Cut: ec2.CutAfter, Count: 1})
	_, err := s.clientOf(prober).Call("RunInstances", launchWith("KeyName", "lost"))
	s.Must(Expect(errors.Is(err, io.EOF), "the cut call: %v", err))
	s.probe("RunInstances", plainLaunch(), "RequestLimitExceeded")
	s.Must(Equal("instances", len(s.instanceIDs()), 1))

	tooMany := ec2.Parameters{"Filter.1.Name": "instance-id"}
	for number := range 201 {
		tooMany[fmt.Sprint("Filter.1.Value.", number+1)] = "i-0"
	}
	s.probe("DescribeInstances", tooMany, "FilterLimitExceeded")
	s.breakEC2(ec2.Fault{Status: http.StatusForbidden})
	s.probe("DescribeInstances", nil, "UnauthorizedOperation")
	s.mend()
	s.probe("DescribeInstances", nil, "")

	s.sendWithWrongSignature()
	var codes []string
	for _, call := range s.calls("") {
		codes = append(codes, fmt.Sprint(call.Status))
	}
	s.Must(Equal("the journal", codes, strings.Fields("400 400 0 503 400 403 200 401")))
	s.Must(Contains(fmt.Sprint(s.Sandbox.BreakEC2(ec2.Fault{Action: "RunInstances"})), "a fault needs"))
	s.Must(Contains(fmt.Sprint(s.Sandbox.ConfigureEC2(ec2.Behaviour{StartTime: "soon"})), "startTime must be"))
}

func (s *scenario) sendWithWrongSignature() {
	request, err := http.NewRequest(http.MethodGet, s.clientOf(prober).Endpoint+"/?Action=DescribeInstances", nil)
	s.Must(err)
	now := time.Now().UTC().Format("20060102T150405Z")
	request.Header.Set("X-Amz-Date", now)
	request.Header.Set("Authorization", fmt.Sprintf(
		"AWS4-HMAC-SHA256 Credential=%s/%.8s/%s/ec2/aws4_request, SignedHeaders=host;x-amz-date, Signature=%064d", prober, now, s.region, 0))
	response, err := http.DefaultClient.Do(request)
	s.Must(err)
	response.Body.Close()
}
