// Package probe tests `troupe doctor --probe`. Each test has a class and a compartment of its own.
package probe

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/oracle/oci-go-sdk/v65/certificatesmanagement"
	"github.com/oracle/oci-go-sdk/v65/loadbalancer"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/identity"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/poll"
	. "troupe/test/sandbox/sandboxtest"
)

const (
	runTag = "troupe-probe"
	// runPatience bounds a whole run, which is several waits.
	runPatience = 5 * Patience
)

func TestMain(m *testing.M) {
	os.Setenv("TROUPE_DRIFT_INTERVAL", "1s")
	RunSuite(m, 50*time.Millisecond, "--replicas", "1")
}

// site is a class to probe.
type site struct{ *Scenario }

func newSite(t *testing.T) site {
	s := site{Shared(t)}
	s.configure(control.SubnetID)
	s.ApplyClass()
	return s
}

func (s site) configure(subnet string, fields ...string) {
	s.Helper()
	s.ApplyConfig("defaults", append(fields, "compartmentId: "+s.OwnCompartment(), "subnetIds: ["+subnet+"]")...)
}

// run is one use of the command, by a user with credentials of their own.
type run struct {
	site
	caller  string
	dir     string
	command *exec.Cmd
	// output replaces the files stdout and stderr.
	output *os.File
}

func (s site) newRun(user string) *run {
	s.Helper()
	r := &run{site: s, caller: user + "-" + s.Namespace, dir: s.TempDir()}
	key, err := s.Sandbox.IssueCredential(identity.Request{Caller: r.caller, Kind: identity.APIKey})
	s.Must(err)
	s.Must(os.WriteFile(r.file("key.pem"), []byte(key.PrivateKey), 0o600))
	s.Must(os.WriteFile(r.file("config"), []byte(key.Profile("DEFAULT", r.file("key.pem"))), 0o600))
	return r
}

func (r *run) file(name string) string { return filepath.Join(r.dir, name) }

func (r *run) create(name string) *os.File {
	file, err := os.Create(r.file(name))
	r.Must(err)
	r.Cleanup(func() { _ = file.Close() })
	return file
}

func (r *run) read(name string) string {
	text, err := os.ReadFile(r.file(name))
	r.Must(err)
	return string(text)
}

// breakOCI aims a fault at this run alone.
func (r *run) breakOCI(fault oci.Fault) {
	r.Helper()
	fault.Caller = r.caller
	r.Must(r.Sandbox.BreakOCI(fault))
}

func (r *run) startWith(input io.Reader, flags ...string) *run {
	r.Helper()
	return r.startDoctor(input, append([]string{"--probe", "--class", r.Namespace}, flags...)...)
}

func (r *run) startDoctor(input io.Reader, flags ...string) *run {
	r.Helper()
	r.command = exec.Command(Built(r.T, "troupe"), append([]string{"doctor"}, flags...)...)
	r.command.Env = append(Fetch(r.Fixture, r.Sandbox.OCIEnvironment),
		"HOME="+r.dir, "KUBECONFIG="+os.Getenv("KUBECONFIG"), "OCI_CONFIG_FILE="+r.file("config"), "TROUPE_OCI_RATE_LIMIT=0")
	r.command.Stdin, r.command.Stdout, r.command.Stderr = input, r.create("stdout"), r.create("stderr")
	if r.output != nil {
		r.command.Stdout, r.command.Stderr = r.output, r.output
	}
	r.Must(r.command.Start())
	r.Cleanup(func() {
		_ = r.command.Process.Kill()
		if r.Failed() {
			r.Logf("%s printed:\n%s\n%s", r.caller, r.read("stderr"), r.read("stdout"))
		}
	})
	return r
}

func (r *run) start() *run { return r.startWith(nil, "--yes", "-o", "json") }

func (r *run) signal(signal syscall.Signal) { r.Must(r.command.Process.Signal(signal)) }

func (r *run) await(check func() error) {
	r.Helper()
	r.Must(poll.Until(r.Ctx, runPatience, check))
}

func (r *run) awaitMessage(text string) {
	r.Helper()
	r.await(func() error { return Contains(r.read("stderr"), text) })
}

func (r *run) writes() []oci.Write {
	return Filter(Fetch(r.Fixture, r.Sandbox.OCIWrites), func(write oci.Write) bool { return write.Caller == r.caller })
}

func (r *run) awaitWrite(pathEnd string) {
	r.Helper()
	r.await(func() error {
		isIt := func(write oci.Write) bool { return strings.HasSuffix(write.Path, pathEnd) }
		return Expect(slices.ContainsFunc(r.writes(), isIt), "no write to %s", pathEnd)
	})
}

func (r *run) wait() (status int) {
	defer time.AfterFunc(runPatience, func() { _ = r.command.Process.Kill() }).Stop()
	_ = r.command.Wait()
	return r.command.ProcessState.ExitCode()
}

type check struct{ Name, Result, Detail, Remedy string }

type report []check

// finish requires of every run that its report names nothing, and that its status follows from the report.
func (r *run) finish() report {
	r.Helper()
	status := r.wait()
	var printed struct{ Checks report }
	r.Must(json.Unmarshal([]byte(r.read("stdout")), &printed))
	r.expectNoIdentifier()
	r.Must(Equal("exit status", status, min(1, len(printed.Checks.named("fail")))))
	return printed.Checks
}

var identifier = regexp.MustCompile(`ocid1|\d+\.\d+\.\d+\.\d+|[0-9a-fA-F]{8}|troupe-probe-|emu-1|oci\.test`)

func (r *run) expectNoIdentifier() {
	r.Helper()
	printed := r.read("stdout")
	r.Must(Equal("identifiers in the report", identifier.FindAllString(printed, -1), nil))
	r.Must(Expect(!strings.Contains(printed, r.Namespace), "the report names the class, the compartment or the user"))
}

// named lists the checks with that result, in order of name.
func (r report) named(result string) []string {
	matching := Filter(r, func(each check) bool { return each.Result == result })
	return slices.Sorted(slices.Values(Mapped(matching, func(each check) string { return each.Name })))
}

func (r report) get(name string) check {
	return r[slices.IndexFunc(r, func(each check) bool { return each.Name == name })]
}

// expect requires that every other check passes.
func (r report) expect(failed, skipped []string) error {
	sorted := func(names []string) []string { return slices.Sorted(slices.Values(names)) }
	return Equal("failed, skipped and warned", [][]string{r.named("fail"), r.named("skip"), r.named("warn")},
		[][]string{sorted(failed), sorted(skipped), nil})
}

func (s site) scratchBalancers() []loadbalancer.LoadBalancer {
	return s.LoadBalancers(func(lb loadbalancer.LoadBalancer) bool {
		return *lb.CompartmentId == s.OwnCompartment() && lb.FreeformTags[runTag] == *lb.DisplayName
	})
}

// createBalancer makes one by hand, and returns its OCID.
func (s site) createBalancer(name string, tags map[string]string) string {
	s.Helper()
	_, _, err := s.Sandbox.Call(http.MethodPost, "/oci/api/20170115/loadBalancers", loadbalancer.CreateLoadBalancerDetails{
		CompartmentId: new(s.OwnCompartment()), DisplayName: &name, SubnetIds: []string{control.SubnetID}, FreeformTags: tags,
		ShapeName:    new("flexible"),
		ShapeDetails: &loadbalancer.ShapeDetails{MinimumBandwidthInMbps: new(10), MaximumBandwidthInMbps: new(10)},
	})
	s.Must(err)
	return *s.LoadBalancers(func(lb loadbalancer.LoadBalancer) bool {
		return *lb.CompartmentId == s.OwnCompartment() && *lb.DisplayName == name
	})[0].Id
}

// createStranger makes a load balancer with no Namespace here, as if another cluster's probe had.
func (s site) createStranger(name, tagged string, expiresIn time.Duration) {
	s.Helper()
	s.createBalancer(name, map[string]string{runTag: tagged, runTag + "-expires": time.Now().Add(expiresIn).UTC().Format(time.RFC3339)})
}

// leftovers lists all that any probe has for this site.
func (s site) leftovers() (things []string) {
	s.Helper()
	add := func(kind string, compartment *string, name string, isGone bool) {
		if *compartment == s.OwnCompartment() && strings.HasPrefix(name, runTag) && !isGone {
			things = append(things, kind+" "+name)
		}
	}
	for _, each := range Fetch(s.Fixture, s.Sandbox.LoadBalancers) {
		add("load balancer", each.CompartmentId, *each.DisplayName, each.LifecycleState == "DELETED")
	}
	for _, each := range Fetch(s.Fixture, s.Sandbox.NetworkLoadBalancers) {
		add("network load balancer", each.CompartmentId, *each.DisplayName, each.LifecycleState == "DELETED")
	}
	for _, each := range Fetch(s.Fixture, s.Sandbox.SecurityGroups) {
		add("network security group", each.CompartmentId, *each.DisplayName, each.LifecycleState == "TERMINATED")
	}
	for _, each := range s.certificates() {
		add("certificate", each.CompartmentId, *each.Name, strings.HasSuffix(string(each.LifecycleState), "_DELETION"))
	}
	for _, each := range List(s.Fixture, kube.Namespaces, runTag) {
		add("Namespace", new(each.Annotations[runTag+"-compartment"]), each.Name, each.DeletionTimestamp != nil)
	}
	return things
}

func (s site) certificates() (all []certificatesmanagement.CertificateSummary) {
	s.Helper()
	for query := (url.Values{"compartmentId": {s.OwnCompartment()}}); ; {
		header, body, err := s.Sandbox.CallCertificatesAPI(http.MethodGet, fmt.Sprint("/certificates?", query.Encode()), nil)
		s.Must(err)
		var page certificatesmanagement.CertificateCollection
		s.Must(json.Unmarshal(body, &page))
		all = append(all, page.Items...)
		if query.Set("page", header.Get("opc-next-page")); query.Get("page") == "" {
			return all
		}
	}
}

func (s site) expectNothingLeft() {
	s.Helper()
	s.Must(Equal("what is left", s.leftovers(), nil))
}
