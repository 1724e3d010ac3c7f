package oci_test

import (
	"fmt"
	"maps"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/health"
)

// quickCheck decides on each result. An empty path makes it a TCP check.
func quickCheck(path string) *sdk.HealthCheckerDetails {
	check := &sdk.HealthCheckerDetails{Protocol: new("TCP"), IntervalInMillis: new(1000), TimeoutInMillis: new(900), Retries: new(1)}
	if path != "" {
		check.Protocol, check.UrlPath = new("HTTP"), &path
	}
	return check
}

// putSet replaces the set "default", and fills in whichever mandatory fields are missing.
func (c *cloud) putSet(details sdk.UpdateBackendSetDetails, backends ...sdk.BackendDetails) {
	details.Policy, details.Backends = new("ROUND_ROBIN"), append([]sdk.BackendDetails{}, backends...)
	if details.HealthChecker == nil {
		details.HealthChecker = quickCheck("")
	}
	must(c.client.UpdateBackendSet(c.t.Context(), sdk.UpdateBackendSetRequest{
		LoadBalancerId: c.id, BackendSetName: new("default"), UpdateBackendSetDetails: details,
	}))
}

func (c *cloud) checkWith(check *sdk.HealthCheckerDetails, backends ...sdk.BackendDetails) {
	c.putSet(sdk.UpdateBackendSetDetails{HealthChecker: check}, backends...)
}

func nameOf(backend sdk.BackendDetails) string {
	return fmt.Sprint(*backend.IpAddress, ":", *backend.Port)
}

// healthOf is a backend's status and latest result, such as "CRITICAL/TIMED_OUT".
func (c *cloud) healthOf(set string, backend sdk.BackendDetails) string {
	got := must(c.client.GetBackendHealth(c.t.Context(), sdk.GetBackendHealthRequest{
		LoadBalancerId: c.id, BackendSetName: &set, BackendName: new(nameOf(backend)),
	}))
	return fmt.Sprint(got.Status, "/", got.HealthCheckResults[0].HealthCheckStatus)
}

func (c *cloud) awaitHealth(backend sdk.BackendDetails, want string) {
	c.t.Helper()
	eventually(c.t, "the backend is "+want, func() bool { return c.healthOf("default", backend) == want })
}

func (c *cloud) setHealth() sdk.BackendSetHealth {
	request := sdk.GetBackendSetHealthRequest{LoadBalancerId: c.id, BackendSetName: new("default")}
	return must(c.client.GetBackendSetHealth(c.t.Context(), request)).BackendSetHealth
}

func (c *cloud) overallHealth() sdk.LoadBalancerHealth {
	return must(c.client.GetLoadBalancerHealth(c.t.Context(), sdk.GetLoadBalancerHealthRequest{LoadBalancerId: c.id})).LoadBalancerHealth
}

// ailing is a backend that answers with its name, but for /healthz while it is ill.
func ailing(t *testing.T, name string) (backend sdk.BackendDetails, ill *atomic.Bool) {
	ill = new(atomic.Bool)
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/healthz" && ill.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		fmt.Fprint(w, name)
	}), ill
}

func TestOutcomesOfAHealthCheck(t *testing.T) {
	c := newServingCloud(t, "ROUND_ROBIN")
	silent, _, _ := stalling(t)
	offline, drained, elsewhere := named(t, "a"), named(t, "a"), named(t, "a")
	offline.Offline, drained.Drain = new(true), new(true)
	type checker = sdk.HealthCheckerDetails
	for _, test := range []struct {
		backend sdk.BackendDetails
		adjust  func(*checker)
		want    string
	}{
		{named(t, "well"), func(check *checker) { check.ResponseBodyRegex = new("^we") }, "OK/OK"},
		{named(t, "ill"), func(check *checker) { check.ResponseBodyRegex = new("^we") }, "CRITICAL/REGEX_MISMATCH"},
		{named(t, "a"), func(check *checker) { check.ReturnCode = new(204) }, "CRITICAL/INVALID_STATUS_CODE"},
		{silent, func(check *checker) { check.TimeoutInMillis = new(20) }, "CRITICAL/TIMED_OUT"},
		{silent, func(check *checker) { check.Protocol = new("TCP") }, "OK/OK"},
		{serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }), nil, "CRITICAL/IO_ERROR"},
		{unreachable(), nil, "CRITICAL/CONNECT_FAILED"},
		{sdk.BackendDetails{IpAddress: elsewhere.IpAddress, Port: new(1)}, func(check *checker) { check.Port = elsewhere.Port }, "OK/OK"},
		{backendAt("192.0.2.1"), nil, "CRITICAL/CONNECT_FAILED"},
		{offline, nil, "CRITICAL/OFFLINE"},
		{drained, nil, "OK/OK"},
	} {
		check := quickCheck("/healthz")
		if test.adjust != nil {
			test.adjust(check)
		}
		c.checkWith(check, test.backend)
		c.awaitHealth(test.backend, test.want)
	}
}

func TestHealthCheckFollowsTheSetsTLS(t *testing.T) {
	c, root := newTLSCloud(t)
	c.addAuthorities("right", root.pem())
	c.addAuthorities("wrong", newRoot("wrong").pem())
	for _, test := range []struct {
		backend         sdk.BackendDetails
		authority, path string
		forcePlainText  bool
		want            string
	}{
		{secure(t, root.rsaLeaf("b")), "right", "/", false, "OK/OK"},
		{secure(t, root.rsaLeaf("b")), "wrong", "", false, "CRITICAL/CONNECT_FAILED"},
		{named(t, "plain"), "right", "/", false, "CRITICAL/CONNECT_FAILED"},
		{named(t, "plain"), "right", "/", true, "OK/OK"},
	} {
		check := quickCheck(test.path)
		check.IsForcePlainText = &test.forcePlainText
		ssl := &sdk.SslConfigurationDetails{CertificateName: &test.authority}
		c.putSet(sdk.UpdateBackendSetDetails{HealthChecker: check, SslConfiguration: ssl}, test.backend)
		c.awaitHealth(test.backend, test.want)
	}
}

func TestUnhealthyBackendsGetNoTrafficAndBackupsStepIn(t *testing.T) {
	c := newServingCloud(t, "ROUND_ROBIN")
	a, aIsIll := ailing(t, "a")
	b, bIsIll := ailing(t, "b")
	backup, backupIsIll := ailing(t, "backup")
	backup.Backup = new(true)
	c.checkWith(quickCheck("/healthz"), a, b, backup)
	for _, step := range []struct {
		toggled *atomic.Bool
		want    map[string]int
		status  string
	}{
		{new(atomic.Bool), map[string]int{"a": 2, "b": 2}, "OK"},
		{aIsIll, map[string]int{"b": 4}, "WARNING"},
		{bIsIll, map[string]int{"backup": 4}, "CRITICAL"},
		{backupIsIll, map[string]int{"502": 4}, "CRITICAL"},
		{aIsIll, map[string]int{"a": 4}, "CRITICAL"},
	} {
		step.toggled.Store(!step.toggled.Load())
		eventually(t, fmt.Sprint("the set and the load balancer are ", step.status, ", and the answers ", step.want), func() bool {
			return maps.Equal(tally(c.address(), 4), step.want) &&
				string(c.setHealth().Status) == step.status && string(c.overallHealth().Status) == step.status
		})
	}
}

func TestHealthIsUnknownWithNoListenerOrNoCheck(t *testing.T) {
	c, old, fresh := newActiveCloud(t), named(t, "old"), named(t, "fresh")
	c.addSet("empty", "ROUND_ROBIN")
	c.replaceSet("default", old)
	c.addListener(sdk.CreateListenerDetails{DefaultBackendSetName: new("empty"), Name: new("other"), Port: new(trafficPort + 1)})
	c.addPolicy("routes", prefixRule("all", "/", "default"))
	c.addListener(sdk.CreateListenerDetails{DefaultBackendSetName: new("empty"), RoutingPolicyName: new("routes")})
	c.awaitHealth(old, "OK/OK")

	c.SetHealthTiming(health.Timing{FirstCheckDelay: time.Hour})
	c.replaceSet("default", old, fresh)
	wantEqual(t, "answers before the first check", tally(c.address(), 4), map[string]int{"old": 4})
	wantEqual(t, "the set", c.setHealth(), sdk.BackendSetHealth{
		Status: "WARNING", TotalBackendCount: new(2),
		WarningStateBackendNames: []string{}, CriticalStateBackendNames: []string{}, UnknownStateBackendNames: []string{nameOf(fresh)},
	})
	wantEqual(t, "the load balancer", c.overallHealth(), sdk.LoadBalancerHealth{
		Status: "WARNING", TotalBackendSetCount: new(2),
		WarningStateBackendSetNames: []string{"default"}, CriticalStateBackendSetNames: []string{}, UnknownStateBackendSetNames: []string{"empty"},
	})

	c.setListener("HTTP", nil)
	c.SetHealthTiming(health.Timing{FirstCheckDelay: time.Millisecond})
	c.replaceSet("default")
	c.replaceSet("default", fresh)
	c.awaitHealth(fresh, "OK/OK")
	wantEqual(t, "answer after the first check", visit(c.address(), "", "/"), "fresh")

	must(c.client.DeleteListener(t.Context(), sdk.DeleteListenerRequest{LoadBalancerId: c.id, ListenerName: new("web")}))
	wantEqual(t, "a backend with no listener", c.healthOf("default", fresh), "UNKNOWN/UNKNOWN")
	wantEqual(t, "the load balancer", c.overallHealth().Status, "UNKNOWN")
}

func TestHealthRefusals(t *testing.T) {
	const sets = "POST ~/backendSets"
	checking := func(fields string) string {
		return `{"name":"s","policy":"IP_HASH","healthChecker":{"protocol":"HTTP","urlPath":"/",` + fields + `}}`
	}
	newActiveCloud(t).wantRefusals([]refusalCase{
		{sets, checking(`"intervalInMillis":999,"timeoutInMillis":1`), apierror.Invalid, "intervalInMillis must be between"},
		{sets, checking(`"intervalInMillis":1800001`), apierror.Invalid, "intervalInMillis must be between"},
		{sets, checking(`"intervalInMillis":1800000,"timeoutInMillis":600001`), apierror.Invalid, "timeoutInMillis must be between"},
		{sets, checking(`"intervalInMillis":3000`), apierror.Invalid, "less than intervalInMillis"},
		{sets, checking(`"retries":0`), apierror.Invalid, "retries"},
		{sets, checking(`"responseBodyRegex":"(?!false)"`), apierror.NotImplemented, "RE2"},
		{"GET ~/backendSets/absent/health", "", apierror.NotFound, "does not exist"},
		{"GET ~/backendSets/default/backends/192.0.2.1:80/health", "", apierror.NotFound, "does not exist"},
	}...)
}
