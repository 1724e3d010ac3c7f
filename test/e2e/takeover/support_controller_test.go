package takeover

import (
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"troupe/test/e2e/support/recording"
	"troupe/test/sandbox/apiproxy"
	"troupe/test/sandbox/cluster"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/echo"
	credentials "troupe/test/sandbox/identity"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/pki"
	"troupe/test/sandbox/process"
	. "troupe/test/sandbox/sandboxtest"
)

const metricsAddress = "127.0.0.1:19300"

// controller is Troupe with the permissions that the chart gives it.
type controller struct {
	s         *site
	env       []string
	apiServer *apiproxy.Proxy
	logs      process.Logs
	process   *process.Process
}

// install applies the chart with takeover.enabled, and returns a controller that is not started yet.
func (s *site) install() *controller {
	c := &controller{s: s, logs: process.Logs(s.TempDir())}
	c.grant("--set=takeover.enabled=true")
	c.env = slices.Concat(Fetch(s.Fixture, s.Sandbox.OCIEnvironment), []string{
		"HOME=" + s.TempDir(),
		"KUBECONFIG=" + c.connectToKubernetes(),
		"OCI_CONFIG_FILE=" + c.connectToOCI(),
		"POD_NAME=" + s.Namespace,
		"POD_NAMESPACE=" + control.Namespace,
		"TROUPE_CONSOLE_ADDRESS=off",
		"TROUPE_METRICS_ADDRESS=" + metricsAddress,
		"TROUPE_DRIFT_INTERVAL=250ms",
	})
	s.Cleanup(func() {
		if c.process != nil {
			c.process.Stop(Patience)
		}
		if s.Failed() {
			c.logs.PrintTails(s.Output(), "*", 40)
			s.Log("writes to OCI:\n", s.describeWrites(s.writes()))
		}
	})
	return c
}

func (c *controller) grant(helmFlags ...string) {
	chart, err := Checkout(c.s.T).RenderChart(control.Namespace, helmFlags...)
	c.s.Must(err)
	c.s.Must(cluster.InstallRest(c.s.Ctx, c.s.Kube, control.Namespace, c.s.Parse(chart)))
}

func (c *controller) connectToKubernetes() (kubeconfig string) {
	s := c.s
	admin, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	s.Must(err)
	trust, err := rest.TLSConfigFor(admin)
	s.Must(err)
	c.apiServer = apiproxy.New(strings.TrimPrefix(admin.Host, "https://"), trust)

	authority := pki.NewAuthority(s.Namespace)
	server := httptest.NewUnstartedServer(c.apiServer.Handler(s.Namespace))
	server.TLS = authority.ServerConfig("127.0.0.1")
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	s.Cleanup(server.Close)

	issued, err := kube.ServiceAccounts.In(s.Kube, control.Namespace).Post(s.Ctx, "troupe", "token",
		fields{"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest"})
	s.Must(err)
	token, _, _ := unstructured.NestedString(issued.Object, "status", "token")
	kubeconfig = filepath.Join(s.TempDir(), "kubeconfig")
	s.Must(kube.WriteKubeconfig(kubeconfig, server.URL, authority.PEM(), token))
	return kubeconfig
}

func (c *controller) connectToOCI() (configFile string) {
	key, err := c.s.Sandbox.IssueCredential(credentials.Request{Caller: c.s.Namespace, Kind: credentials.APIKey})
	c.s.Must(err)
	folder := c.s.TempDir()
	keyFile, configFile := filepath.Join(folder, "key.pem"), filepath.Join(folder, "config")
	c.s.Must(os.WriteFile(keyFile, []byte(key.PrivateKey), 0o600))
	c.s.Must(os.WriteFile(configFile, []byte(key.Profile("DEFAULT", keyFile)), 0o600))
	return configFile
}

func (c *controller) command(args ...string) *exec.Cmd {
	command := exec.Command(Built(c.s.T, "troupe"), args...)
	command.Env = c.env
	return command
}

// start first stops the process that is running, if any.
func (c *controller) start(flags ...string) {
	c.s.Helper()
	c.stop()
	started, err := c.logs.Start("troupe", c.command(append([]string{"start"}, flags...)...))
	c.s.Must(err)
	c.process = started
	c.s.Eventually(func() error {
		c.s.Must(Expect(!started.HasExited(), "the controller has exited"))
		reply, _ := echo.Get("http://" + metricsAddress + "/readyz")
		return Equal("status of /readyz", reply.Status, http.StatusOK)
	})
}

func (c *controller) stop() {
	c.s.Helper()
	if c.process != nil {
		c.process.Stop(Patience)
		c.s.Must(Equal("exit status after SIGTERM", c.process.Wait(), 0))
		c.process = nil
	}
}

// kubernetesWrites leaves out Leases and Events.
func (c *controller) kubernetesWrites() (paths []string) {
	for _, write := range c.apiServer.Writes() {
		if !strings.Contains(write.Path, "/leases") && !strings.Contains(write.Path, "/events") {
			paths = append(paths, write.Path)
		}
	}
	return paths
}

// expectQuietRestart wants a new process to read the load balancer twice, and to write nothing.
func (c *controller) expectQuietRestart(flags ...string) {
	s := c.s
	s.Helper()
	c.awaitReads(1)
	c.stop()
	toOCI, toKubernetes := len(s.writes()), len(c.kubernetesWrites())
	c.start(flags...)
	c.awaitReads(2)
	s.Must(Equal("writes to OCI after a restart", s.describeWrites(s.writes()[toOCI:]), ""))
	s.Must(Equal("writes to Kubernetes after a restart", c.kubernetesWrites()[toKubernetes:], nil))
}

func (c *controller) awaitReads(more int) {
	c.s.Helper()
	count := func() int {
		return len(slices.DeleteFunc(Fetch(c.s.Fixture, c.s.Sandbox.OCIReads), func(read oci.Write) bool {
			return read.Caller == "console" || !strings.HasSuffix(read.Path, c.s.ID)
		}))
	}
	wanted := count() + more
	c.s.Eventually(func() error { return Expect(count() >= wanted, "the load balancer is not being read") })
}

type plan struct {
	Writes []oci.Write
	Notes  []string
	status int
	text   string
}

// plan runs `troupe plan --live --take-over`, which must write nowhere.
func (c *controller) plan() plan {
	s := c.s
	s.Helper()
	toOCI, toKubernetes := len(s.writes()), len(c.kubernetesWrites())
	var complaints strings.Builder
	command := c.command("plan", "--live", "--take-over", "-o", "json")
	command.Stderr = &complaints
	output, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
		s.Fatalf("plan: %v: %s", err, &complaints)
	}
	s.Must(Equal("writes to OCI", len(s.writes()), toOCI))
	s.Must(Equal("writes to Kubernetes", len(c.kubernetesWrites()), toKubernetes))
	planned := recording.Decode[plan](s.Site, output)
	planned.status, planned.text = command.ProcessState.ExitCode(), string(output)
	return planned
}

func (s *site) expectWritesOf(planned plan) {
	s.Helper()
	s.Eventually(func() error {
		return Expect(len(s.writes()) >= len(planned.Writes), "planned:\n%s", s.describeWrites(planned.Writes))
	})
	s.Must(Equal("writes\n", s.describeWrites(s.writes()), s.describeWrites(planned.Writes)))
}
