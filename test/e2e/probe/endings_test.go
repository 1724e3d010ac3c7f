package probe

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

// slowDown keeps a run among its trials for long enough that a test can act on it.
func (r *run) slowDown() *run {
	r.breakOCI(oci.Fault{Method: http.MethodGet, Path: "/loadBalancerWorkRequests/", Delay: "3s"})
	return r
}

// doctorWarnsOf says whether plain `troupe doctor` names the run as one that has left something, with the command
// that removes it.
func (s site) doctorWarnsOf(runName string) bool {
	r := s.newRun("doctor").startDoctor(nil)
	r.wait()
	s.Must(Contains(r.read("stdout"), "passed"))
	warning := `(?m)^warn +probe-leftovers .*` + runName + `.*(\n .*)*--probe --class ` + s.Namespace + `$`
	return regexp.MustCompile(warning).MatchString(r.read("stdout"))
}

func TestAnythingButYesMakesNothing(t *testing.T) {
	s := newSite(t)
	for _, answer := range []string{"n\n", "\n", "", "yes please\n"} {
		r := s.newRun("user").startWith(strings.NewReader(answer))
		s.Must(Expect(r.wait() != 0, "the answer %q ends in success", answer))
		s.Must(Contains(r.read("stderr"), "[y/N]", "nothing was created"))
		s.Must(Equal("report", r.read("stdout"), ""))
		s.Must(Equal("writes to OCI", r.writes(), nil))
		s.expectNothingLeft()
	}
}

func TestAnUnknownClassIsRefused(t *testing.T) {
	s := site{Shared(t)}
	r := s.newRun("user").start()
	s.Must(Equal("exit status", r.wait(), 2))
	s.Must(Contains(r.read("stderr"), "no GatewayClass "+s.Namespace))
}

func TestTerminationAmongTheTrials(t *testing.T) {
	s := newSite(t)
	r := s.newRun("user").slowDown().start()
	r.awaitWrite("/routingPolicies")
	r.signal(syscall.SIGTERM)
	checks := r.finish()
	s.Must(Equal("failed", checks.named("fail"), []string{"probe"}))
	s.Must(Equal("a trial that had ended", checks.get("ca-only-bundle").Result, "pass"))
	s.Must(Contains(checks.get("child-etag").Detail, "Not tried: the probe was interrupted"))
	s.expectNothingLeft()
}

// OCI has the load balancer, but the answer is lost, so the probe does not know of it when the signal comes.
func TestCtrlCDuringTheCreateCall(t *testing.T) {
	s := newSite(t)
	r := s.newRun("user").slowDown()
	r.breakOCI(oci.Fault{Method: http.MethodPost, Path: "/loadBalancers$", Count: 1, Cut: "after"})
	r.breakOCI(oci.Fault{Method: http.MethodPost, Path: "/loadBalancers$", Delay: "5s"})
	r.start().awaitWrite("/loadBalancers")
	r.signal(syscall.SIGINT)
	s.Must(Equal("failed", r.finish().named("fail"), []string{"probe"}))
	s.expectNothingLeft()
}

func TestAClosedTerminalAndPipeLeaveNothing(t *testing.T) {
	s := newSite(t)
	r := s.newRun("user").slowDown()
	reader, writer, err := os.Pipe()
	s.Must(err)
	defer writer.Close()
	r.output = writer
	r.start().awaitWrite("/loadBalancers")
	s.Must(reader.Close())
	r.signal(syscall.SIGHUP)
	r.signal(syscall.SIGINT)
	s.Must(Equal("exit status", r.wait(), 1))
	s.expectNothingLeft()
}

func TestASecondCtrlCSaysWhatIsLeft(t *testing.T) {
	s := newSite(t)
	r := s.newRun("user").slowDown()
	r.breakOCI(oci.Fault{Method: http.MethodDelete, Status: http.StatusConflict})
	r.start().awaitWrite("/routingPolicies")
	r.signal(syscall.SIGINT)
	r.awaitMessage("Press Ctrl-C again")
	r.signal(syscall.SIGINT)
	s.Must(Equal("exit status", r.wait(), 130))
	left := s.leftovers()
	s.Must(Expect(len(left) >= 4, "only %v is left", left))
	s.Must(Contains(r.read("stderr"), append(left, "troupe doctor --probe")...))

	name := *s.scratchBalancers()[0].DisplayName
	s.Must(kube.Leases.In(s.Kube, name).Patch(s.Ctx, name, `spec: {renewTime: "2020-01-01T00:00:00.000000Z"}`))
	s.Must(Expect(s.doctorWarnsOf(name), "doctor does not warn of %s once its Lease is stale", name))
}

func TestALaterRunRemovesWhatACrashLeft(t *testing.T) {
	s := newSite(t)
	field, countRules := s.podsGroup()
	s.configure(control.SubnetID, field)
	gateway := s.ApplyGateway("web", s.OwnClass())
	gateway.Await("Programmed=True")

	crashed := s.newRun("first").slowDown().start()
	crashed.awaitWrite("/certificates")
	crashed.signal(syscall.SIGKILL)
	crashed.wait()
	left, scratch := s.leftovers(), s.scratchBalancers()[0]
	s.Must(Equal("things left", len(left), 5))
	rulesOfBoth := countRules()

	later := s.newRun("second").start()
	s.Must(later.finish().expect(nil, nil))
	s.Must(Contains(later.read("stderr"), left...))
	s.expectNothingLeft()
	s.Must(Equal("rules removed from the Pods' group", rulesOfBoth-countRules(), 4))
	for _, write := range Fetch(s.Fixture, s.Sandbox.OCIWrites) {
		isProbes := write.Caller == crashed.caller || write.Caller == later.caller
		s.Must(Expect(!isProbes || !strings.Contains(write.Path, gateway.LoadBalancerID()), "a probe wrote to the Gateway's %s", write.Path))
		s.Must(Expect(isProbes || !strings.Contains(write.Path, *scratch.Id), "%s wrote to the probe's %s", write.Caller, write.Path))
	}
}

func TestARunningProbeIsLeftAlone(t *testing.T) {
	s := newSite(t)
	first := s.newRun("first").slowDown().start()
	first.awaitWrite("/loadBalancers")
	second := s.newRun("second").start()
	name := *s.scratchBalancers()[0].DisplayName
	s.Must(Expect(!s.doctorWarnsOf(name), "doctor warns of %s, which is running", name))
	s.Must(second.finish().expect(nil, nil))
	s.Must(Contains(second.read("stderr"), "whether an earlier probe is still running"))
	s.Must(first.finish().expect(nil, nil))
	s.expectNothingLeft()
}

func TestOfStrangersOnlyTheExpiredIsRemoved(t *testing.T) {
	s := newSite(t)
	s.createStranger("troupe-probe-expired", "troupe-probe-expired", -time.Hour)
	s.createStranger("troupe-probe-running", "troupe-probe-running", time.Hour)
	s.createStranger("troupe-probe-copy", "troupe-probe-expired", -time.Hour)
	s.Must(s.newRun("user").start().finish().expect(nil, nil))
	s.Must(Contains(strings.Join(s.leftovers(), ";"), "troupe-probe-running", "troupe-probe-copy"))
	s.Must(Equal("things left", len(s.leftovers()), 2))
}

func TestNothingIsMadeWhileAnEarlierRunCannotBeRemoved(t *testing.T) {
	s := newSite(t)
	s.createStranger("troupe-probe-expired", "troupe-probe-expired", -time.Hour)
	r := s.newRun("user")
	r.breakOCI(oci.Fault{Method: http.MethodDelete, Path: "/loadBalancers/", Status: http.StatusNotFound})
	checks := r.start().finish()
	s.Must(Equal("what is left", s.leftovers(), []string{"load balancer troupe-probe-expired"}))
	s.Must(checks.expect([]string{"probe", "clean-up"}, everyAssumption()))
}

const namespaceOfACrash = `
apiVersion: v1
kind: Namespace
metadata:
  name: %[1]s
  labels: {troupe-probe: %[1]s}
  annotations: {troupe-probe-compartment: %[2]s}`

// In another region the compartment exists and the subnet does not. No load balancer is listed there, though one
// may still lead to the addresses of the Namespace's Pods.
func TestInTheWrongRegionNothingIsRemoved(t *testing.T) {
	s := newSite(t)
	s.configure(s.OwnSubnet(oci.Subnet{Missing: true}))
	name := fmt.Sprintf("troupe-probe-%08x", rand.Uint32())
	s.Must(s.Kube.Apply(s.Ctx, "", fmt.Sprintf(namespaceOfACrash, name, s.OwnCompartment())))
	r := s.newRun("user").start()
	checks := r.finish()
	s.Must(Equal("what is left", s.leftovers(), []string{"Namespace " + name}))
	s.Must(Equal("writes to OCI", r.writes(), nil))
	s.Must(checks.expect([]string{"probe"}, everyAssumption()))
	s.Must(Contains(checks.get("probe").Remedy, "region"))
}
