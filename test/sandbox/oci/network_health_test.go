package oci_test

import (
	"fmt"
	"testing"
	"time"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"
	nlb "github.com/oracle/oci-go-sdk/v65/networkloadbalancer"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/health"
)

// checkWith replaces the set "default" with one whose check decides on each result.
func (n *network) checkWith(check nlb.HealthCheckerDetails, failOpen bool, backends ...nlb.Backend) {
	check.IntervalInMillis, check.TimeoutInMillis, check.Retries = new(10000), new(900), new(1)
	details := nlb.UpdateBackendSetDetails{IsPreserveSource: new(false), IsFailOpen: &failOpen, HealthChecker: &check}
	for _, b := range backends {
		details.Backends = append(details.Backends, nlb.BackendDetails{Name: b.Name, IpAddress: b.IpAddress, Port: b.Port})
	}
	must(n.client.UpdateBackendSet(n.t.Context(), nlb.UpdateBackendSetRequest{
		NetworkLoadBalancerId: n.id, BackendSetName: new("default"), UpdateBackendSetDetails: details,
	}))
}

func (n *network) awaitHealth(backend nlb.Backend, want string) {
	n.t.Helper()
	eventually(n.t, *backend.Name+" is "+want, func() bool {
		got := must(n.client.GetBackendHealth(n.t.Context(), nlb.GetBackendHealthRequest{
			NetworkLoadBalancerId: n.id, BackendSetName: new("default"), BackendName: backend.Name,
		}))
		return fmt.Sprint(got.Status, "/", got.HealthCheckResults[0].HealthCheckStatus) == want
	})
}

func forNetwork(name string, backend sdk.BackendDetails) nlb.Backend {
	return nlb.Backend{Name: &name, IpAddress: backend.IpAddress, Port: backend.Port}
}

func TestOutcomesOfANetworkHealthCheck(t *testing.T) {
	n := newServingNetwork(t, "FIVE_TUPLE")
	type checker = nlb.HealthCheckerDetails
	for _, test := range []struct {
		backend nlb.Backend
		check   checker
		want    string
	}{
		{dualBackend(t, "tcp", 1), checker{Protocol: "TCP"}, "OK/OK"},
		{forNetwork("closed", unreachable()), checker{Protocol: "TCP"}, "CRITICAL/CONNECT_FAILED"},
		{dualBackend(t, "pong", 1), checker{Protocol: "UDP", RequestData: []byte("ping"), ResponseData: []byte("pong")}, "OK/OK"},
		{dualBackend(t, "pang", 1), checker{Protocol: "TCP", RequestData: []byte("ping"), ResponseData: []byte("pong")}, "CRITICAL/HEALTH_PAYLOAD_MISMATCH"},
		{forNetwork("http", named(t, "a")), checker{Protocol: "HTTP", UrlPath: new("/"), ReturnCode: new(204)}, "CRITICAL/INVALID_STATUS_CODE"},
		{forNetwork("https", secure(t, newRoot("any").rsaLeaf("a"))), checker{Protocol: "HTTPS", UrlPath: new("/")}, "OK/OK"},
	} {
		n.checkWith(test.check, false, test.backend)
		n.awaitHealth(test.backend, test.want)
	}
}

func TestNetworkSetFailsOpenOnlyIfToldToAndNoneIsHealthy(t *testing.T) {
	const mismatch = "CRITICAL/HEALTH_PAYLOAD_MISMATCH"
	n, well, ill := newServingNetwork(t, "FIVE_TUPLE"), dualBackend(t, "well", 1), dualBackend(t, "sick", 1)
	check := nlb.HealthCheckerDetails{Protocol: "TCP", RequestData: []byte("who?"), ResponseData: []byte("well")}
	n.checkWith(check, true, well, ill)
	n.awaitHealth(ill, mismatch)
	n.awaitHealth(well, "OK/OK")
	for range 10 {
		wantEqual(t, "answers", askAnew("tcp", n.address(), 1)+" "+askAnew("udp", n.address(), 1), "well well")
	}
	set := must(n.client.GetBackendSetHealth(t.Context(), nlb.GetBackendSetHealthRequest{NetworkLoadBalancerId: n.id, BackendSetName: new("default")}))
	wantEqual(t, "the set", fmt.Sprint(set.Status, set.CriticalStateBackendNames, *set.TotalBackendCount), "WARNING[sick] 2")
	whole := must(n.client.GetNetworkLoadBalancerHealth(t.Context(), nlb.GetNetworkLoadBalancerHealthRequest{NetworkLoadBalancerId: n.id}))
	wantEqual(t, "the whole", fmt.Sprint(whole.Status, whole.WarningStateBackendSetNames), "WARNING[default]")

	for failOpen, want := range map[bool]string{true: "sick", false: failed} {
		n.checkWith(check, failOpen, ill)
		wantEqual(t, fmt.Sprint("with isFailOpen ", failOpen), askAnew("tcp", n.address(), 1), want)
	}
}

func TestNetworkChecksAreTenSecondsApart(t *testing.T) {
	newServingNetwork(t, "FIVE_TUPLE").wantRefusals(refusalCase{
		"PUT ~/backendSets/default/healthChecker", `{"intervalInMillis":9999}`, apierror.Invalid, "intervalInMillis must be between 10000 and",
	})
}

func TestMaxIntervalBringsChecksSooner(t *testing.T) {
	n := newServingNetwork(t, "FIVE_TUPLE")
	n.SetHealthTiming(health.Timing{MaxInterval: 20 * time.Millisecond})
	served, ill := ailing(t, "a")
	backend, began := forNetwork("a", served), time.Now()
	n.checkWith(nlb.HealthCheckerDetails{Protocol: "HTTP", UrlPath: new("/healthz")}, false, backend)
	n.awaitHealth(backend, "OK/OK")
	ill.Store(true)
	n.awaitHealth(backend, "CRITICAL/INVALID_STATUS_CODE")
	wantEqual(t, "well within the checker's interval", time.Since(began) < 5*time.Second, true)
}
