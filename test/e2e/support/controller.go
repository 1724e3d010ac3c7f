package support

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"troupe/test/sandbox/apiproxy"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/identity"
	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/process"
	. "troupe/test/sandbox/sandboxtest"
)

// Controller is a process that one test has to itself, with its own class, Lease, credentials and way to the
// API server. So the test can choose its settings, disturb it, and still run beside others.
type Controller struct {
	control.Replica
	*Scenario
	APIServer *apiServer
	Mount     *Mount
	Logs      process.Logs
	Env       []string
	Process   *process.Process
	// Secrets are what it has been given and must never show.
	Secrets      []string
	ConsoleToken string
}

const (
	firstOwnConsolePort = 18200
	firstOwnMetricsPort = 19200
)

var controllerCount atomic.Int32

// WithOwnController returns a controller that is not started yet, and has an API key.
func WithOwnController(t *testing.T) (*Scenario, *Controller) {
	s := Shared(t)
	s.Class, s.ControllerName = s.Namespace, "example.com/"+s.Namespace
	s.ApplyConfig("defaults", Location, "allowOverrides: true")
	s.ApplyClass()

	number := controllerCount.Add(1)
	consoleAddress := fmt.Sprint("127.0.0.1:", firstOwnConsolePort+number)
	metricsAddress := fmt.Sprint("127.0.0.1:", firstOwnMetricsPort+number)
	c := &Controller{Scenario: s, Mount: NewMount(s), Logs: process.Logs(s.TempDir())}
	c.Name, c.Console, c.Metrics = "troupe-"+s.Namespace, "http://"+consoleAddress, "http://"+metricsAddress
	c.APIServer = newAPIServer(s, c.Name)
	c.Env = slices.Concat(suiteSettings(), Fetch(s.Fixture, s.Sandbox.OCIEnvironment), []string{
		"HOME=" + s.TempDir(),
		"KUBECONFIG=" + c.APIServer.kubeconfig,
		"POD_NAME=" + c.Name,
		"POD_NAMESPACE=" + s.Namespace,
	})
	c.Set("controller-name", s.ControllerName)
	c.Set("namespaces", s.Namespace)
	c.Set("console-address", consoleAddress)
	c.Set("metrics-address", metricsAddress)
	c.mountAPIKey(c.Issue(identity.Request{Caller: c.Name, Kind: identity.APIKey}))
	s.Cleanup(c.finish)
	return s, c
}

func suiteSettings() []string {
	return Filter(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "TROUPE_") })
}

// Set takes effect at the next start.
func (c *Controller) Set(setting, value string) {
	c.Env = append(c.Env, "TROUPE_"+strings.ToUpper(strings.ReplaceAll(setting, "-", "_"))+"="+value)
}

func (c *Controller) Launch(flags ...string) {
	c.Helper()
	command := exec.Command(Built(c.T, "troupe"), append([]string{"start"}, flags...)...)
	command.Env = c.Env
	started, err := c.Logs.Start(c.Name, command)
	c.Must(err)
	c.Process, c.PID = started, started.PID()
}

func (c *Controller) Start() {
	c.Helper()
	c.Launch()
	c.Eventually(func() error {
		c.Must(Expect(!c.Process.HasExited(), "the controller has exited"))
		_, err := readPage(c.Replica, "/readyz", http.StatusOK)
		return err
	})
}

func (c *Controller) Stop() {
	c.Helper()
	c.Process.Stop(Patience)
	c.Must(Equal("exit status after SIGTERM", c.Process.Wait(), 0))
}

// finish removes the Gateways while there is still someone to release them.
func (c *Controller) finish() {
	if c.Process == nil {
		return
	}
	defer c.Process.Stop(0)
	if c.Failed() {
		c.Scenario.logTail(c.Name, c.LogLines())
	}
	c.Scenario.removeGateways()
}

func (c *Controller) Log() string {
	c.Helper()
	text, err := os.ReadFile(c.Logs.Path(c.Name))
	c.Must(err)
	return string(text)
}

// LogLines leaves out a last line that is still being written.
func (c *Controller) LogLines() []string {
	lines := strings.Split(c.Log(), "\n")
	return lines[:len(lines)-1]
}

// OCICalls lists a caller's reads, then its writes.
func (s *Scenario) OCICalls(caller string) []oci.Write {
	s.Helper()
	all := slices.Concat(Fetch(s.Fixture, s.Sandbox.OCIReads), Fetch(s.Fixture, s.Sandbox.OCIWrites))
	return Filter(all, func(call oci.Write) bool { return call.Caller == caller })
}

// MoveRoute gives an app's route another path, and waits until that is served.
func (g *Gateway) MoveRoute(app, path string) {
	g.Helper()
	g.Scenario.ApplyRoute(app, Rules(Rule(Prefix(path), app))).Await("Programmed=True")
	g.ExpectAnswer(GET(path), app)
}

// ExpectNoWritesSince leaves the Lease to its history: a stale renewal may be sent, but cannot succeed.
func (c *Controller) ExpectNoWritesSince(since time.Time) {
	c.Helper()
	c.Scenario.ExpectNoWritesBy(c.Replica, since)
	c.Must(Equal("writes to Kubernetes", Filter(c.APIServer.Writes(), func(write apiproxy.Request) bool {
		return write.Time.After(since) && !strings.Contains(write.Path, "/leases")
	}), nil))
}
