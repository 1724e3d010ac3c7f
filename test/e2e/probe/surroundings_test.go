package probe

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

var needTraffic = []string{
	"ca-only-bundle", "http2-rules", "http1-on-http2", "websockets-over-tls", "absent-header", "raw-paths",
	"new-backends", "set-update", "udp-fail-open",
}

// closedSubnet admits nothing without a rule, and neither do the Pods from it.
func (s site) closedSubnet() string {
	return s.OwnSubnet(oci.Subnet{SecurityList: &oci.SecurityList{}})
}

// podsGroup returns the field of a config that lets Troupe keep rules in the Pods' group, and a way to count them.
func (s site) podsGroup() (field string, countRules func() int) {
	id, err := s.Sandbox.AddSecurityGroup(oci.UserGroup{Members: []netip.Prefix{netip.MustParsePrefix("10.244.0.0/16")}})
	s.Must(err)
	return "backendNetworkSecurityGroupIds: [" + id + "]", func() int {
		groups := Fetch(s.Fixture, s.Sandbox.SecurityGroups)
		return len(groups[slices.IndexFunc(groups, func(group oci.SecurityGroup) bool { return *group.Id == id })].Rules)
	}
}

func TestWhatNeedsTrafficIsSkippedWithoutIt(t *testing.T) {
	t.Parallel()
	for reason, fields := range map[string][]string{
		"this machine cannot reach the load balancer": {"isPrivate: true", "sourceRanges: [192.0.2.0/24]"},
		"the load balancer cannot reach the Pods":     nil,
	} {
		t.Run(reason, func(t *testing.T) {
			s := newSite(t)
			s.configure(s.closedSubnet(), fields...)
			checks := s.newRun("user").start().finish()
			s.Must(checks.expect(nil, needTraffic))
			s.Must(Contains(checks.get("raw-paths").Detail, reason))
			s.expectNothingLeft()
		})
	}
}

// The probe expects an address to come up the later, the longer OCI took to create its load balancer.
func TestANewAddressMayBeSlowToAnswer(t *testing.T) {
	s := newSite(t)
	s.configure(s.closedSubnet())
	r := s.newRun("user")
	r.breakOCI(oci.Fault{Method: http.MethodGet, Path: "/loadBalancerWorkRequests/", Count: 1, Delay: "12s"})
	r.start().awaitMessage("A new address can take minutes")
	seconds, err := strconv.Atoi(regexp.MustCompile(`it has (\d+) s`).FindStringSubmatch(r.read("stderr"))[1])
	s.Must(err)
	s.Must(Expect(seconds > 60, "the address has only %d s", seconds))
	s.OwnSubnet(oci.Subnet{})
	s.Must(r.finish().expect(nil, nil))
}

func TestItOpensTheNetworkAsTheControllerWould(t *testing.T) {
	s := newSite(t)
	field, countRules := s.podsGroup()
	s.configure(s.closedSubnet(), field)
	s.Must(s.newRun("user").start().finish().expect(nil, nil))
	s.Must(Equal("rules left in the Pods' group", countRules(), 0))
	s.expectNothingLeft()
}

// The sandbox's Nodes forward no UDP.
func TestNodePorts(t *testing.T) {
	s := newSite(t)
	s.configure(control.SubnetID, "backendMode: NodePort")
	r := s.newRun("user").start()
	s.Must(r.finish().expect(nil, []string{"udp-fail-open"}))
	creations := Filter(r.writes(), func(write oci.Write) bool { return write.Path == "/20170115/loadBalancers" })
	s.Must(Contains(string(creations[0].Body), `"10.0.10.`))
}

func TestAnAdoptingClassLendsItsLoadBalancersPlace(t *testing.T) {
	s := newSite(t)
	s.ApplyConfig("defaults", "loadBalancerId: "+s.createBalancer("adopted", nil))
	r := s.newRun("user").startWith(nil)
	r.wait()
	s.Must(Contains(r.read("stderr"), "compartment "+s.OwnCompartment(), "subnet "+control.SubnetID))

	s.createStranger("troupe-probe-beside", "troupe-probe-beside", -time.Hour)
	s.Must(Expect(s.doctorWarnsOf("troupe-probe-beside"), "doctor does not look where the probe makes things"))
}

const refuseImage = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
  validations: [{expression: "object.spec.containers[0].image != '%[2]s'"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [Deny]}`

func TestWithoutPodsTheWritesAreStillTried(t *testing.T) {
	s := newSite(t)
	const image = "registry.example.com/refused:1"
	s.Apply(refuseImage, s.Namespace, image)
	s.Eventually(func() error {
		pod := fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: p%d}, spec: {containers: [{name: c, image: '%s'}]}}", rand.Int32(), image)
		return Contains(fmt.Sprint(s.Kube.Apply(s.Ctx, s.Namespace, pod)), "ValidatingAdmissionPolicy")
	})
	checks := s.newRun("user").startWith(nil, "--yes", "-o", "json", "--probe-image", image).finish()
	s.Must(checks.expect(nil, needTraffic))
	s.Must(Contains(checks.get("raw-paths").Detail, "the echo Pods did not start"))
	s.expectNothingLeft()
}

func TestIAMRefusesTheLoadBalancer(t *testing.T) {
	s := newSite(t)
	r := s.newRun("user")
	s.Allow(r.caller, "Allow group users to read load-balancers in tenancy", "Allow group users to manage virtual-network-family in tenancy")
	checks := r.start().finish()
	s.Must(checks.expect([]string{"probe"}, everyAssumption()))
	s.Must(Contains(checks.get("probe").Remedy, "to manage load-balancers"))
	s.expectNothingLeft()
}

func TestIAMAllowsOnlyTheLoadBalancer(t *testing.T) {
	s := newSite(t)
	r := s.newRun("user")
	s.Allow(r.caller, "Allow group users to manage load-balancers in tenancy", "Allow group users to use virtual-network-family in tenancy")
	checks := r.start().finish()
	s.Must(checks.expect(nil, []string{"service-certificate", "udp-fail-open", "child-etag"}))
	s.Must(Contains(checks.get("child-etag").Remedy, "to manage network-load-balancers"))
	s.Must(Contains(checks.get("service-certificate").Remedy, "to manage leaf-certificate-family"))
	s.expectNothingLeft()
}

func TestAFailedCleanUpIsReported(t *testing.T) {
	s := newSite(t)
	r := s.newRun("user")
	r.breakOCI(oci.Fault{Method: http.MethodDelete, Path: "/loadBalancers/", Status: http.StatusNotFound})
	s.Must(r.start().finish().expect([]string{"clean-up"}, nil))
	name := *s.scratchBalancers()[0].DisplayName
	s.Must(Contains(r.read("stderr"), "cannot remove all that is named "+name))
	s.Must(Expect(slices.Contains(s.leftovers(), "Namespace "+name), "the Pods have gone while the load balancer leads to them"))
}
