package ec2

import (
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/ec2"
	. "troupe/test/sandbox/sandboxtest"
)

func TestStatusColumnsAndEventsDescribeTheInstance(t *testing.T) {
	s := shared(t)
	web := s.create("web", "")
	id := web.awaitRunning()
	status, instance := web.get().Status, s.instance(id)
	for path, got := range map[string]string{
		"ipAddress": status.PublicIP, "privateIpAddress": status.PrivateIP, "dnsName": status.PublicDNS, "privateDnsName": status.PrivateDNS,
	} {
		s.Must(Equal(path, []string{got}, instance.Texts(path)))
	}
	s.Must(Equal("launchTime", status.LaunchTime, strings.Replace(instance.Text("launchTime"), ".000", "", 1)))

	table := strings.Fields(s.run("kubectl", "get", "ec2instances"))
	s.Must(Equal("the table, less the age", table[:len(table)-1], []string{
		"NAME", "INSTANCETYPE", "STATE", "PUBLICIP", "INSTANCEID", "READY", "AGE",
		"web", "t3.micro", "running", status.PublicIP, id, "True",
	}))
	s.Must(Contains(s.run("kubectl", "get", "ec2instances", "--output=wide"), "REGION", status.PrivateIP, " Running "))
	web.awaitEvent("Normal", "Pending")
	web.awaitEvent("Normal", "Running")
}

func TestPrivateInstanceHasNoPublicFields(t *testing.T) {
	s := shared(t)
	s.create("web", "associatePublicIP: false").awaitRunning()
	status := s.run("kubectl", "get", "ec2instance/web", "--output=jsonpath={.status}")
	s.Must(Contains(status, `"privateIP"`))
	s.Must(Expect(!strings.Contains(status, `"public`), "status is %s", status))
}

type reconcile struct {
	Start time.Time
	End   *time.Time
	Steps []struct{ Name, Kind string }
}

func (r reconcile) summary() string {
	var steps []string
	for _, step := range r.Steps {
		steps = append(steps, step.Kind+": "+step.Name)
	}
	return strings.Join(steps, "; ")
}

var firstReconcile = regexp.MustCompile(`(?i)^cloud: look for an earlier instance; kubernetes: add finalizer.*cloud: RunInstances.*wait: .*kubernetes: write status$`)

func TestTimelineShowsOneLaunchAndNoOverlap(t *testing.T) {
	s := shared(t)
	s.configure(ec2.Behaviour{StartTime: "2s"})
	s.create("web", "").awaitRunning()
	var actor struct{ Timeline []reconcile }
	s.Eventually(func() error {
		_, page, err := control.Client(s.Leader().Console).Call(http.MethodGet, "/api/actors/Ec2Instance/"+s.Namespace+"/web", nil)
		return errors.Join(err, json.Unmarshal(page, &actor), Expect(len(actor.Timeline) >= 2, "the timeline is %s", page))
	})

	first := actor.Timeline[0].summary()
	s.Must(Expect(firstReconcile.MatchString(first), "the first reconcile is: %s", first))
	for i, later := range actor.Timeline[1:] {
		end := actor.Timeline[i].End
		s.Must(Expect(end != nil && !later.Start.Before(*end), "reconcile %d overlaps the one before", i+2))
		s.Must(Expect(!strings.Contains(later.summary(), "RunInstances"), "reconcile %d is: %s", i+2, later.summary()))
	}
	s.expectCalls("RunInstances", 1)
}
