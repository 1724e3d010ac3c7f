package sandboxtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"slices"

	"github.com/oracle/oci-go-sdk/v65/loadbalancer"
	"sigs.k8s.io/yaml"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/identity"
)

const consoleAPI = "/oci/api/20170115"

// AtConsole changes OCI as a person would, and waits for the work request. The body is YAML.
// It returns the id of the load balancer.
func (f *Fixture) AtConsole(method, path, body string) string {
	f.Helper()
	var fields any
	f.Must(yaml.Unmarshal([]byte(body), &fields))
	headers, _, err := f.Sandbox.Call(method, consoleAPI+path, fields)
	f.Must(err)

	var work loadbalancer.WorkRequest
	f.Eventually(func() error {
		_, answer, err := f.Sandbox.Call(http.MethodGet, consoleAPI+"/loadBalancerWorkRequests/"+headers.Get("opc-work-request-id"), nil)
		f.Must(err)
		f.Must(json.Unmarshal(answer, &work))
		return Expect(work.TimeFinished != nil, "%s %s is %s", method, path, work.LifecycleState)
	})
	f.Must(Expect(work.LifecycleState == loadbalancer.WorkRequestLifecycleStateSucceeded, "%s %s: %v", method, path, work.ErrorDetails))
	return *work.LoadBalancerId
}

// CreateLoadBalancer makes an empty one, of 20 to 200 Mbps, at the console. It returns its id.
func (f *Fixture) CreateLoadBalancer() string {
	f.Helper()
	return f.AtConsole(http.MethodPost, "/loadBalancers", `
displayName: `+f.Namespace+`
compartmentId: `+control.CompartmentID+`
subnetIds: [`+control.SubnetID+`]
shapeName: flexible
shapeDetails: {minimumBandwidthInMbps: 20, maximumBandwidthInMbps: 200}`)
}

// AddListener serves an app's first Pod on a port of the load balancer, through a listener
// and a backend set that are both called name.
func (f *Fixture) AddListener(id, name string, port int, app string) {
	f.Helper()
	pod := netip.MustParseAddrPort(f.Endpoints(app)[0])
	f.AtConsole(http.MethodPost, "/loadBalancers/"+id+"/backendSets", fmt.Sprintf(
		`{name: %s, policy: ROUND_ROBIN, healthChecker: {protocol: TCP}, backends: [{ipAddress: %s, port: %d}]}`,
		name, pod.Addr(), pod.Port()))
	f.AtConsole(http.MethodPost, "/loadBalancers/"+id+"/listeners", fmt.Sprintf(
		`{name: %[1]s, protocol: HTTP, port: %[2]d, defaultBackendSetName: %[1]s}`, name, port))
}

// LoadBalancers lists those that pass the test and have not been deleted.
func (f *Fixture) LoadBalancers(test func(loadbalancer.LoadBalancer) bool) []loadbalancer.LoadBalancer {
	f.Helper()
	return slices.DeleteFunc(Fetch(f, f.Sandbox.LoadBalancers), func(lb loadbalancer.LoadBalancer) bool {
		return lb.LifecycleState == loadbalancer.LoadBalancerLifecycleStateDeleted || !test(lb)
	})
}

// LoadBalancer reads one that must exist.
func (f *Fixture) LoadBalancer(id string) loadbalancer.LoadBalancer {
	f.Helper()
	found := f.LoadBalancers(func(lb loadbalancer.LoadBalancer) bool { return *lb.Id == id })
	f.Must(Expect(len(found) == 1, "there is no load balancer %s", id))
	return found[0]
}

// OCIUser is the environment in which a program reaches OCI with an API key, as a caller named after the namespace.
func (f *Fixture) OCIUser() []string {
	f.Helper()
	key, err := f.Sandbox.IssueCredential(identity.Request{Caller: f.Namespace, Kind: identity.APIKey})
	f.Must(err)
	folder := f.TempDir()
	keyFile, configFile := filepath.Join(folder, "key.pem"), filepath.Join(folder, "config")
	f.Must(os.WriteFile(keyFile, []byte(key.PrivateKey), 0o600))
	f.Must(os.WriteFile(configFile, []byte(key.Profile("DEFAULT", keyFile)), 0o600))
	return append(Fetch(f, f.Sandbox.OCIEnvironment), "OCI_CONFIG_FILE="+configFile)
}
