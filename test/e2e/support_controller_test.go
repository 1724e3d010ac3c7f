package e2e

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/identity"
	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/process"
	. "troupe/test/sandbox/sandboxtest"
)

// controller is a process that one test has to itself, with its own class, Lease, credentials and way to the
// API server. So the test can choose its settings, disturb it, and still run beside others.
type controller struct {
	control.Replica
	s         *scenario
	apiServer *apiServer
	mount     *mount
	logs      process.Logs
	env       []string
	process   *process.Process
	// secrets are what it has been given and must never show.
	secrets      []string
	consoleToken string
}

const (
	firstOwnConsolePort = 18200
	firstOwnMetricsPort = 19200
)

var controllerCount atomic.Int32

// withOwnController returns a controller that is not started yet, and has an API key.
func withOwnController(t *testing.T) (*scenario, *controller) {
	s := shared(t)
	s.class, s.controllerName = s.Namespace, "example.com/"+s.Namespace
	s.applyConfig("defaults", location, "allowOverrides: true")
	s.applyClass()

	number := controllerCount.Add(1)
	consoleAddress := fmt.Sprint("127.0.0.1:", firstOwnConsolePort+number)
	metricsAddress := fmt.Sprint("127.0.0.1:", firstOwnMetricsPort+number)
	c := &controller{s: s, mount: newMount(s), logs: process.Logs(s.TempDir())}
	c.Name, c.Console, c.Metrics = "troupe-"+s.Namespace, "http://"+consoleAddress, "http://"+metricsAddress
	c.apiServer = newAPIServer(s, c.Name)
	c.env = slices.Concat(suiteSettings(), Fetch(s.Fixture, s.Sandbox.OCIEnvironment), []string{
		"HOME=" + s.TempDir(),
		"KUBECONFIG=" + c.apiServer.kubeconfig,
		"POD_NAME=" + c.Name,
		"POD_NAMESPACE=" + s.Namespace,
	})
	c.set("controller-name", s.controllerName)
	c.set("namespaces", s.Namespace)
	c.set("console-address", consoleAddress)
	c.set("metrics-address", metricsAddress)
	c.mountAPIKey(c.issue(identity.Request{Caller: c.Name, Kind: identity.APIKey}))
	s.Cleanup(c.finish)
	return s, c
}

func suiteSettings() []string {
	return filter(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "TROUPE_") })
}

// set takes effect at the next start.
func (c *controller) set(setting, value string) {
	c.env = append(c.env, "TROUPE_"+strings.ToUpper(strings.ReplaceAll(setting, "-", "_"))+"="+value)
}

func (c *controller) launch(flags ...string) {
	c.s.Helper()
	command := exec.Command(Built(c.s.T, "troupe"), append([]string{"start"}, flags...)...)
	command.Env = c.env
	started, err := c.logs.Start(c.Name, command)
	c.s.Must(err)
	c.process, c.PID = started, started.PID()
}

func (c *controller) start() {
	c.s.Helper()
	c.launch()
	c.s.Eventually(func() error {
		c.s.Must(Expect(!c.process.HasExited(), "the controller has exited"))
		_, err := readPage(c.Replica, "/readyz", http.StatusOK)
		return err
	})
}

func (c *controller) stop() {
	c.s.Helper()
	c.process.Stop(Patience)
	c.s.Must(Equal("exit status after SIGTERM", c.process.Wait(), 0))
}

// finish removes the Gateways while there is still someone to release them.
func (c *controller) finish() {
	if c.process == nil {
		return
	}
	defer c.process.Stop(0)
	if c.s.Failed() {
		c.s.logTail(c.Name, c.logLines())
	}
	c.s.removeGateways()
}

func (c *controller) log() string {
	c.s.Helper()
	text, err := os.ReadFile(c.logs.Path(c.Name))
	c.s.Must(err)
	return string(text)
}

// logLines leaves out a last line that is still being written.
func (c *controller) logLines() []string {
	lines := strings.Split(c.log(), "\n")
	return lines[:len(lines)-1]
}

// ociCalls lists a caller's reads, then its writes.
func (s *scenario) ociCalls(caller string) []oci.Write {
	s.Helper()
	all := slices.Concat(Fetch(s.Fixture, s.Sandbox.OCIReads), Fetch(s.Fixture, s.Sandbox.OCIWrites))
	return filter(all, func(call oci.Write) bool { return call.Caller == caller })
}

// moveRoute gives an app's route another path, and waits until that is served.
func (g *gateway) moveRoute(app, path string) {
	g.s.Helper()
	g.s.applyRoute(app, rules(rule(prefix(path), app))).await("Programmed=True")
	g.expectAnswer(get(path), app)
}
