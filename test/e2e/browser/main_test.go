// Package browser tests the web console in headless Chromium, against the controller in the sandbox.
//
// Every tab is watched for script errors, breaches of the content security policy and requests to other origins.
package browser

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/process"
	. "troupe/test/sandbox/sandboxtest"
)

func TestMain(m *testing.M) {
	os.Setenv("TROUPE_CONSOLE_ACTIONS", "true")
	os.Setenv("TROUPE_DRIFT_INTERVAL", "10m")     // So that a timeline holds only what its test has caused.
	os.Args = append(os.Args, "-test.parallel=6") // Each open tab costs CPU.
	RunSuite(m, DefaultWriteTime, "--fallback")
	stopChromium()
}

// scenario is one test's namespace, and the replicas, whose roles no test changes.
type scenario struct {
	*Scenario
	leader, standby control.Replica
}

func shared(t *testing.T) *scenario { return withRulesOnOCI(Shared(t)) }

// exclusive may slow OCI down.
func exclusive(t *testing.T) *scenario { return withRulesOnOCI(Exclusive(t)) }

// withRulesOnOCI gives the pages most to show.
func withRulesOnOCI(s *Scenario) *scenario {
	s.Must(kube.GatewayConfigs.In(s.Kube, control.Namespace).Patch(s.Ctx, "sandbox", "spec: {placement: Direct}"))
	leader, standby := s.LeaderAndStandby()
	return &scenario{s, leader, standby}
}

// slowWrites leaves a write in flight for several polls.
func (s *scenario) slowWrites() { s.Must(s.Sandbox.SetWriteTime(4 * time.Second)) }

func (s *scenario) hurryWrites() { s.Must(s.Sandbox.SetWriteTime(DefaultWriteTime)) }

// applyGateway makes the Gateway "web", and returns the id of its load balancer.
func (s *scenario) applyGateway() (loadBalancer string) {
	s.Helper()
	return s.applyGatewayOf(control.Class, "{name: http, protocol: HTTP, port: 80}")
}

func (s *scenario) applyGatewayOf(class, listener string) (loadBalancer string) {
	s.Helper()
	s.ApplyGateway("web", "gatewayClassName: "+class, Listeners(listener))
	s.Eventually(func() error {
		var all []struct {
			ID       string
			Gateways []string
		}
		s.readAPI("load-balancers", &all)
		for _, each := range all {
			if len(each.Gateways) == 1 && each.Gateways[0] == s.Namespace+"/web" {
				loadBalancer = each.ID
				return nil
			}
		}
		return errors.New("the Gateway has no load balancer")
	})
	return loadBalancer
}

// applyRoute takes the fields of one match, as YAML.
func (s *scenario) applyRoute(name, match, service string) {
	s.Helper()
	s.ApplyRoute(name, Rules(Rule(match, service)))
}

func (s *scenario) readAPI(path string, into any) {
	s.Helper()
	response, err := http.Get(s.leader.Console + "/api/" + path)
	s.Must(err)
	defer response.Body.Close()
	s.Must(Equal("status of "+path, response.StatusCode, http.StatusOK))
	s.Must(json.NewDecoder(response.Body).Decode(into))
}

// spare is one more standby, which a test may configure and stop without disturbing the others.
type spare struct {
	control.Replica
	s       *scenario
	env     []string
	process *process.Process
}

const firstSparePort = 18200

var spareCount atomic.Int32

// startSpare takes its settings as variables.
func (s *scenario) startSpare(settings ...string) *spare {
	s.Helper()
	standbys, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", s.standby.PID))
	s.Must(err)
	number := spareCount.Add(1)
	name, address := fmt.Sprint("spare-", number), fmt.Sprint("127.0.0.1:", firstSparePort+2*number)
	r := &spare{Replica: control.Replica{Name: name, Console: "http://" + address}, s: s}
	r.env = append(strings.Split(strings.TrimSuffix(string(standbys), "\x00"), "\x00"),
		"POD_NAME="+name,
		"TROUPE_CONSOLE_ADDRESS="+address,
		fmt.Sprint("TROUPE_METRICS_ADDRESS=127.0.0.1:", firstSparePort+2*number+1))
	r.env = append(r.env, settings...)
	r.start()
	s.Cleanup(r.stop)
	return r
}

// ownElection gives the settings for spares that serve no class, and compete for a Lease in the test's namespace.
func (s *scenario) ownElection() []string {
	s.Helper()
	s.Apply(`
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: spares}
rules: [{apiGroups: [coordination.k8s.io], resources: [leases], verbs: ["*"]}]`)
	s.Apply(`
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: spares}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: spares}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:serviceaccounts:` + control.Namespace + `"}]`)
	return []string{"POD_NAMESPACE=" + s.Namespace, "TROUPE_NAMESPACES=" + s.Namespace,
		"TROUPE_CONTROLLER_NAME=example.com/" + s.Namespace, "TROUPE_FALLBACK=false",
		"TROUPE_LEASE_DURATION=" + LeaseDuration.String(), "TROUPE_RENEW_DEADLINE=6s", "TROUPE_RETRY_PERIOD=1s"}
}

func (r *spare) start() {
	r.s.Helper()
	command := exec.Command(Built(r.s.T, "troupe"), "start")
	command.Env = r.env
	logs := process.Logs(filepath.Join(r.s.TempDir(), "logs"))
	r.process = Fetch(r.s.Fixture, func() (*process.Process, error) { return logs.Start(r.Name, command) })
	r.s.Eventually(func() error {
		if r.process.HasExited() {
			logs.PrintTails(r.s.Output(), r.Name, 10)
			r.s.Fatal("the replica has exited")
		}
		_, err := http.Head(r.Console)
		return err
	})
}

func (r *spare) stop() { r.process.Stop(Patience) }
