package oci

import (
	"cmp"
	"net/http"
	"time"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"
	nlb "github.com/oracle/oci-go-sdk/v65/networkloadbalancer"

	"troupe/test/sandbox/oci/config"
	"troupe/test/sandbox/oci/health"
)

// This file answers the health endpoints of both APIs. The rules for summing up are those in the SDK's comments.

const (
	statusOK       = "OK"
	statusWarning  = "WARNING"
	statusCritical = "CRITICAL"
	statusUnknown  = "UNKNOWN"
)

// SetHealthTiming makes health checks start late or come sooner, and their results show late.
func (e *Emulator) SetHealthTiming(timing health.Timing) { e.health.SetTiming(timing) }

func statusOf(result health.Result) string {
	switch result.Outcome {
	case health.OK:
		return statusOK
	case health.Unknown:
		return statusUnknown
	default:
		return statusCritical
	}
}

// census holds the names of a set's backends, or of a load balancer's sets, by status.
type census struct {
	names map[string][]string
	total int
}

func takeCensus[Item any](items []Item, judge func(Item) (name, status string)) census {
	c := census{map[string][]string{statusWarning: {}, statusCritical: {}, statusUnknown: {}}, len(items)}
	for _, item := range items {
		name, status := judge(item)
		c.names[status] = append(c.names[status], name)
	}
	return c
}

func (c census) isMostlyUnknown() bool {
	return c.total == 0 || 2*len(c.names[statusUnknown]) > c.total
}

func (c census) asSet() sdk.BackendSetHealth {
	status := statusCritical
	switch ok := len(c.names[statusOK]); {
	case c.isMostlyUnknown():
		status = statusUnknown
	case ok == c.total:
		status = statusOK
	case 2*ok >= c.total:
		status = statusWarning
	}
	return sdk.BackendSetHealth{
		Status:                    sdk.BackendSetHealthStatusEnum(status),
		WarningStateBackendNames:  c.names[statusWarning],
		CriticalStateBackendNames: c.names[statusCritical],
		UnknownStateBackendNames:  c.names[statusUnknown],
		TotalBackendCount:         &c.total,
	}
}

func (c census) asLoadBalancer(state string) sdk.LoadBalancerHealth {
	status := statusWarning
	switch {
	case state != stateActive:
		status = statusUnknown
	case len(c.names[statusCritical]) > 0:
		status = statusCritical
	case len(c.names[statusWarning]) == 0 && c.isMostlyUnknown():
		status = statusUnknown
	case len(c.names[statusOK]) == c.total:
		status = statusOK
	}
	return sdk.LoadBalancerHealth{
		Status:                       sdk.LoadBalancerHealthStatusEnum(status),
		WarningStateBackendSetNames:  c.names[statusWarning],
		CriticalStateBackendSetNames: c.names[statusCritical],
		UnknownStateBackendSetNames:  c.names[statusUnknown],
		TotalBackendSetCount:         &c.total,
	}
}

// resultOf knows nothing of a set that no listener reaches.
func (r *resource) resultOf(member health.Member, hasListener bool) health.Result {
	if !r.serving || !hasListener {
		return health.Result{Outcome: health.Unknown, Time: time.Now()}
	}
	return r.monitor.Report(member)
}

func readHealth(get func(*loadBalancer, *call) (any, error)) operation {
	return func(e *Emulator, c *call) (reply, error) {
		lb, err := e.target(c)
		if err != nil {
			return reply{}, err
		}
		body, err := get(lb, c)
		return reply{status: http.StatusOK, body: body, etag: lb.etag}, err
	}
}

// backendHealth has the results of the primary and of the standby, which here always agree.
func (lb *loadBalancer) backendHealth(c *call) (any, error) {
	member := health.Member{Set: c.PathValue("set"), Address: c.PathValue("name")}
	_, err := lb.config.Backend(member.Set, member.Address)
	result := lb.resultOf(member, lb.config.HasListener(member.Set))
	view := sdk.HealthCheckResult{
		SubnetId:          &lb.config.SubnetIds[0],
		SourceIpAddress:   new(lb.source.Address.String()),
		Timestamp:         sdkTime(result.Time),
		HealthCheckStatus: sdk.HealthCheckResultHealthCheckStatusEnum(result.Outcome),
	}
	return sdk.BackendHealth{Status: sdk.BackendHealthStatusEnum(statusOf(result)), HealthCheckResults: []sdk.HealthCheckResult{view, view}}, err
}

func (lb *loadBalancer) setHealth(c *call) (any, error) {
	set, err := lb.config.BackendSet(c.PathValue("set"))
	return lb.healthOf(c.PathValue("set"), set.Backends), err
}

func (lb *loadBalancer) healthOf(setName string, backends []sdk.Backend) sdk.BackendSetHealth {
	hasListener := lb.config.HasListener(setName)
	return takeCensus(backends, func(b sdk.Backend) (string, string) {
		return *b.Name, statusOf(lb.resultOf(health.Member{Set: setName, Address: *b.Name}, hasListener))
	}).asSet()
}

func (lb *loadBalancer) overallHealth(*call) (any, error) {
	return takeCensus(config.SortedByName(lb.config.BackendSets), func(set sdk.BackendSet) (string, string) {
		return *set.Name, string(lb.healthOf(*set.Name, set.Backends).Status)
	}).asLoadBalancer(lb.state), nil
}

// readNetworkHealth sends no ETag. The health of a set, and of the whole, has the same JSON in both APIs.
func readNetworkHealth(get func(*networkLoadBalancer, *call) (any, error)) operation {
	return func(e *Emulator, c *call) (reply, error) {
		lb, err := findUndeleted(e.networkLoadBalancers, c)
		if err != nil {
			return reply{}, err
		}
		body, err := get(lb, c)
		return reply{status: http.StatusOK, body: body}, err
	}
}

// networkOutcomes are those for which the Network Load Balancer API has another word.
var networkOutcomes = map[health.Outcome]health.Outcome{
	health.WrongBody: health.Outcome(nlb.HealthCheckResultHealthCheckStatusHealthPayloadMismatch),
	health.IOError:   health.ConnectFailed,
	health.Offline:   health.Unknown,
}

func (lb *networkLoadBalancer) backendHealth(c *call) (any, error) {
	backend, err := lb.config.Backend(c.PathValue("set"), c.PathValue("backend"))
	if err != nil {
		return nil, err
	}
	result := lb.resultFor(c.PathValue("set"), backend)
	return nlb.BackendHealth{
		Status: nlb.BackendHealthStatusEnum(statusOf(result)),
		HealthCheckResults: []nlb.HealthCheckResult{{
			Timestamp:         sdkTime(result.Time),
			HealthCheckStatus: nlb.HealthCheckResultHealthCheckStatusEnum(result.Outcome),
		}},
	}, nil
}

func (lb *networkLoadBalancer) resultFor(setName string, backend nlb.Backend) health.Result {
	result := lb.resultOf(health.Member{Set: setName, Address: config.AddressOf(backend)}, lb.config.HasListener(setName))
	result.Outcome = cmp.Or(networkOutcomes[result.Outcome], result.Outcome)
	return result
}

func (lb *networkLoadBalancer) setHealth(c *call) (any, error) {
	set, err := lb.config.BackendSet(c.PathValue("set"))
	return lb.healthOf(set), err
}

func (lb *networkLoadBalancer) healthOf(set nlb.BackendSet) sdk.BackendSetHealth {
	return takeCensus(set.Backends, func(b nlb.Backend) (string, string) {
		return *b.Name, statusOf(lb.resultFor(*set.Name, b))
	}).asSet()
}

func (lb *networkLoadBalancer) overallHealth(*call) (any, error) {
	return takeCensus(config.SortedByName(lb.config.BackendSets), func(set nlb.BackendSet) (string, string) {
		return *set.Name, string(lb.healthOf(set).Status)
	}).asLoadBalancer(lb.state), nil
}
