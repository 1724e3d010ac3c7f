package control

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/oracle/oci-go-sdk/v65/loadbalancer"
	"github.com/oracle/oci-go-sdk/v65/networkloadbalancer"

	"troupe/test/sandbox/apiproxy"
	"troupe/test/sandbox/identity"
	"troupe/test/sandbox/node"
	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/oci/health"
)

// Client calls the API at this base URL.
type Client string

// Replicas lists the copies of the controller.
func (c Client) Replicas() ([]Replica, error) { return get[[]Replica](c, "/replicas") }

// OCIWrites lists every mutation that the emulator has been sent.
func (c Client) OCIWrites() ([]oci.Write, error) { return get[[]oci.Write](c, "/oci/writes") }

// OCIReads lists every read that the emulator has been sent.
func (c Client) OCIReads() ([]oci.Write, error) { return get[[]oci.Write](c, "/oci/reads") }

// LoadBalancers lists them as OCI's GET returns each.
func (c Client) LoadBalancers() ([]loadbalancer.LoadBalancer, error) {
	return get[[]loadbalancer.LoadBalancer](c, "/oci/load-balancers")
}

// NetworkLoadBalancers lists them as OCI's GET returns each.
func (c Client) NetworkLoadBalancers() ([]networkloadbalancer.NetworkLoadBalancer, error) {
	return get[[]networkloadbalancer.NetworkLoadBalancer](c, "/oci/network-load-balancers")
}

// CallNetworkAPI calls a path of the Network Load Balancer API, such as /networkLoadBalancers, as the
// caller "console". It does not wait for a work request.
func (c Client) CallNetworkAPI(method, path string, body any) (http.Header, []byte, error) {
	return c.Call(method, "/oci/api/20200501"+path, body)
}

// CallCertificatesAPI is the same for the Certificates Management API, with a path such as /caBundles.
func (c Client) CallCertificatesAPI(method, path string, body any) (http.Header, []byte, error) {
	return c.Call(method, "/oci/api/20210224"+path, body)
}

// ReservedIPs lists the emulator's pool.
func (c Client) ReservedIPs() ([]oci.ReservedIP, error) {
	return get[[]oci.ReservedIP](c, "/oci/reserved-ips")
}

// OCIEnvironment lists the variables that lead an OCI client to the emulator.
func (c Client) OCIEnvironment() ([]string, error) { return get[[]string](c, "/oci/environment") }

// IssueCredential makes a credential that the emulator accepts, or that can be exchanged for one.
func (c Client) IssueCredential(request identity.Request) (identity.Credential, error) {
	return exchange[identity.Credential](c, http.MethodPost, "/oci/credentials", request)
}

// Tokens lists the security tokens that a caller has been given, oldest first.
func (c Client) Tokens(caller string) ([]identity.Token, error) {
	return get[[]identity.Token](c, "/oci/credentials/"+caller+"/tokens")
}

// Revoke ends the API keys and security tokens that a caller has now.
func (c Client) Revoke(caller string) error {
	return c.send(http.MethodDelete, "/oci/credentials/"+caller, nil)
}

// KubernetesWrites lists every mutation that the replicas have sent to the API server.
func (c Client) KubernetesWrites() ([]apiproxy.Request, error) {
	return get[[]apiproxy.Request](c, "/kubernetes/writes")
}

// KubernetesReads lists every get, list and watch of the replicas.
func (c Client) KubernetesReads() ([]apiproxy.Request, error) {
	return get[[]apiproxy.Request](c, "/kubernetes/reads")
}

// NodePorts lists the open node ports, and how much each has carried.
func (c Client) NodePorts() ([]node.NodePort, error) { return get[[]node.NodePort](c, "/node-ports") }

// Log returns all that a replica has printed, across restarts.
func (c Client) Log(replica string) (string, error) {
	_, text, err := c.Call(http.MethodGet, "/replicas/"+replica+"/log", nil)
	return string(text), err
}

// PodLog returns all that a container has printed.
func (c Client) PodLog(namespace, pod, container string) (string, error) {
	_, text, err := c.Call(http.MethodGet, "/pods/"+namespace+"/"+pod+"/"+container+"/log", nil)
	return string(text), err
}

// StopReplica returns once the replica has exited. It stays down until StartReplica.
func (c Client) StopReplica(name string) error {
	return c.send(http.MethodPost, "/replicas/"+name+"/stop", nil)
}

// StartReplica does not wait for the replica to be ready.
func (c Client) StartReplica(name string) error {
	return c.send(http.MethodPost, "/replicas/"+name+"/start", nil)
}

// SetWriteTime sets how long each change to a load balancer takes.
func (c Client) SetWriteTime(writeTime time.Duration) error {
	return c.send(http.MethodPut, "/oci/write-time", writeTimeRequest{writeTime.String()})
}

// SetHealthTiming makes health checks start late or change their pace, and their results show late.
func (c Client) SetHealthTiming(timing health.Timing) error {
	return c.send(http.MethodPut, "/oci/health-timing",
		healthTimingRequest{timing.FirstCheckDelay.String(), timing.ReportPeriod.String(), timing.MaxInterval.String(), timing.MinInterval.String()})
}

// RestartAPIServer returns once the new one is ready.
func (c Client) RestartAPIServer(downtime time.Duration) error {
	return c.send(http.MethodPost, "/kubernetes/restart", restartRequest{downtime.String()})
}

// BreakOCI injects a fault into the emulator.
func (c Client) BreakOCI(fault oci.Fault) error {
	return c.send(http.MethodPost, "/faults", ociFault{"oci", fault})
}

// BreakKubernetes injects a fault between the replicas and the API server.
func (c Client) BreakKubernetes(fault apiproxy.Fault) error {
	return c.send(http.MethodPost, "/faults", kubernetesFault{"kubernetes", fault})
}

// ClearFaults ends all faults.
func (c Client) ClearFaults() error { return c.send(http.MethodDelete, "/faults", nil) }

// Call sends body as JSON, unless it is nil. An answer other than 2xx is an error.
func (c Client) Call(method, path string, body any) (http.Header, []byte, error) {
	var content bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&content).Encode(body); err != nil {
			return nil, nil, err
		}
	}
	request, err := http.NewRequest(method, string(c)+path, &content)
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode/100 != 2 {
		err = fmt.Errorf("%s %s: %s: %s", method, path, response.Status, bytes.TrimSpace(answer))
	}
	return response.Header, answer, err
}

func (c Client) send(method, path string, body any) error {
	_, _, err := c.Call(method, path, body)
	return err
}

func get[T any](c Client, path string) (T, error) { return exchange[T](c, http.MethodGet, path, nil) }

func exchange[T any](c Client, method, path string, body any) (value T, err error) {
	_, answer, err := c.Call(method, path, body)
	if err == nil {
		err = json.Unmarshal(answer, &value)
	}
	return value, err
}
