package selftest

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/oracle/oci-go-sdk/v65/common"
	"github.com/oracle/oci-go-sdk/v65/loadbalancer"
	"github.com/oracle/oci-go-sdk/v65/networkloadbalancer"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"troupe/test/sandbox/apiproxy"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/echo"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

func TestReplicaGetsOnlyItsOwnEnvironment(t *testing.T) {
	f := parallel(t)
	env := environmentOf(f, "troupe-1")
	for name, want := range map[string]string{
		"POD_NAME":              "troupe-1",
		"POD_NAMESPACE":         "troupe-system",
		"TROUPE_DRIFT_INTERVAL": "7s",
		"NOT_FOR_REPLICAS":      "",
	} {
		f.Must(Equal(name, env[name], want))
	}
	f.Must(Equal("console", "http://"+env["TROUPE_CONSOLE_ADDRESS"], Fetch(f, f.Sandbox.Replicas)[1].Console))
	f.Must(Equal("metrics", "http://"+env["TROUPE_METRICS_ADDRESS"], Fetch(f, f.Sandbox.Replicas)[1].Metrics))
	home, err := os.ReadDir(env["HOME"])
	f.Must(err)
	f.Must(Equal("HOME", home, nil))
}

func TestDeadReplicaComesBackUnlessStopped(t *testing.T) {
	f := New(t)
	pid := func() int { return Fetch(f, f.Sandbox.Replicas)[0].PID }
	first := pid()
	f.Must(Expect(first > 0, "the replica is down"))
	f.Must(syscall.Kill(first, syscall.SIGKILL))
	f.Eventually(func() error { return Expect(pid() != first && pid() != 0, "the pid is %d", pid()) })

	f.Must(f.Sandbox.StopReplica("troupe-0"))
	f.Consistently(time.Second, func() error { return Equal("pid", pid(), 0) })
	f.Must(f.Sandbox.StartReplica("troupe-0"))
	f.Must(Expect(pid() != 0, "the replica is down"))
}

func TestReplicaHasTheChartsPermissions(t *testing.T) {
	f := parallel(t)
	client := kubernetesAs(f, "troupe-0")
	_, err := kube.Gateways.In(client, "").List(f.Ctx, "")
	f.Must(err)
	err = kube.Namespaces.In(client, "").Delete(f.Ctx, f.Namespace)
	f.Must(Expect(apierrors.IsForbidden(err), "deleting a namespace: %v", err))
	f.Must(Expect(slices.ContainsFunc(Fetch(f, f.Sandbox.KubernetesWrites), func(r apiproxy.Request) bool {
		return r.Caller == "troupe-0" && strings.HasSuffix(r.Path, f.Namespace) && r.Status == http.StatusForbidden
	}), "the write is not on record"))
}

func TestKubernetesFaultHitsOneReplica(t *testing.T) {
	f := New(t)
	ping := func(replica string) error {
		_, err := kubernetesAs(f, replica).GetPath(f.Ctx, "/version")
		return err
	}
	f.Must(f.Sandbox.BreakKubernetes(apiproxy.Fault{Replica: "troupe-0", Cut: apiproxy.CutBefore}))
	f.Must(Expect(ping("troupe-0") != nil, "troupe-0 got through"))
	f.Must(ping("troupe-1"))
	f.Must(f.Sandbox.ClearFaults())
	f.Must(ping("troupe-0"))
}

func TestMistakenFaultsAreRefused(t *testing.T) {
	f := parallel(t)
	for complaint, fault := range map[string]map[string]any{
		"target must be": {"status": 500},
		"stauts":         {"target": "oci", "stauts": 500},
		"no replica":     {"target": "kubernetes", "replica": "troupe-9", "status": 500},
	} {
		_, answer, _ := f.Sandbox.Call(http.MethodPost, "/faults", fault)
		f.Must(Contains(string(answer), complaint))
	}
}

func TestClusterSurvivesAnAPIServerRestart(t *testing.T) {
	f := New(t)
	f.Deploy("shop")
	f.Must(f.Sandbox.RestartAPIServer(0))
	f.Scale("shop", 2)
}

func TestOfficialSDKReachesOCIAsTheReplica(t *testing.T) {
	f := parallel(t)
	_, err := ociAs(f, "troupe-1").ListLoadBalancers(f.Ctx, loadbalancer.ListLoadBalancersRequest{CompartmentId: new(control.CompartmentID)})
	f.Must(err)
	f.Must(Expect(slices.ContainsFunc(Fetch(f, f.Sandbox.OCIReads), func(r oci.Write) bool { return r.Caller == "troupe-1" }),
		"no read by troupe-1 is on record"))
}

func TestProxyReachesTheNetworkLoadBalancerAPI(t *testing.T) {
	f := parallel(t)
	signed := ociAs(f, "troupe-0")
	client, err := networkloadbalancer.NewNetworkLoadBalancerClientWithConfigurationProvider(*signed.ConfigurationProvider())
	f.Must(err)
	f.Must(Equal("endpoint", client.Host, "https://network-load-balancer-api.emu-1.oci.oci.test"))
	client.HTTPClient = signed.HTTPClient
	created, err := client.CreateNetworkLoadBalancer(f.Ctx, networkloadbalancer.CreateNetworkLoadBalancerRequest{
		CreateNetworkLoadBalancerDetails: networkloadbalancer.CreateNetworkLoadBalancerDetails{
			CompartmentId: new(control.CompartmentID), SubnetId: new(control.SubnetID), DisplayName: &f.Namespace,
		},
		RequestMetadata: common.RequestMetadata{RetryPolicy: new(common.NoRetryPolicy())},
	})
	f.Must(err)
	f.Must(Expect(slices.ContainsFunc(Fetch(f, f.Sandbox.NetworkLoadBalancers), func(lb networkloadbalancer.NetworkLoadBalancer) bool {
		return *lb.Id == *created.Id
	}), "the control API does not list it"))
	_, answer, err := f.Sandbox.CallNetworkAPI(http.MethodGet, "/networkLoadBalancers/"+*created.Id, nil)
	f.Must(err)
	f.Must(Contains(string(answer), f.Namespace))
}

func TestProxyKnowsNoOtherHost(t *testing.T) {
	f := parallel(t)
	client := &http.Client{Transport: transportAs(f, environmentOf(f, "troupe-0"))}
	_, err := client.Get("https://iaas.emu-2.oci.test/")
	f.Must(Contains(fmt.Sprint(err), "Forbidden"))
}

func TestLoadBalancerReachesAPod(t *testing.T) {
	f := parallel(t)
	f.Deploy("shop")
	id := f.CreateLoadBalancer()
	f.AddListener(id, "web", 80, "shop")
	reply, err := echo.Get("http://" + *f.LoadBalancer(id).IpAddresses[0].IpAddress)
	f.Must(err)
	f.Must(Equal("namespace", reply.Namespace, f.Namespace))
}

func environmentOf(f *Fixture, replica string) map[string]string {
	f.Helper()
	log, err := f.Sandbox.Log(replica)
	f.Must(err)
	env := map[string]string{}
	for line := range strings.Lines(log) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		env[name] = value
	}
	return env
}

func kubernetesAs(f *Fixture, replica string) *kube.Client {
	f.Helper()
	client, err := kube.Connect(environmentOf(f, replica)["KUBECONFIG"])
	f.Must(err)
	return client
}

func ociAs(f *Fixture, replica string) loadbalancer.LoadBalancerClient {
	f.Helper()
	env := environmentOf(f, replica)
	config, err := common.ConfigurationProviderFromFile(env["OCI_CONFIG_FILE"], "")
	f.Must(err)
	f.Must(os.Setenv("OCI_DEFAULT_REALM", env["OCI_DEFAULT_REALM"]))
	client, err := loadbalancer.NewLoadBalancerClientWithConfigurationProvider(config)
	f.Must(err)
	f.Must(Equal("endpoint", client.Host, "https://iaas.emu-1.oci.test"))
	client.HTTPClient = &http.Client{Transport: transportAs(f, env)}
	return client
}

func transportAs(f *Fixture, env map[string]string) *http.Transport {
	f.Helper()
	proxy, err := url.Parse(env["HTTPS_PROXY"])
	f.Must(err)
	authority, err := os.ReadFile(env["OCI_DEFAULT_CERTS_PATH"])
	f.Must(err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(authority)
	return &http.Transport{Proxy: http.ProxyURL(proxy), TLSClientConfig: &tls.Config{RootCAs: roots}}
}
