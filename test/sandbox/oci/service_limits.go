package oci

import (
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"

	"github.com/oracle/oci-go-sdk/v65/limits"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/config"
	"troupe/test/sandbox/oci/iam"
)

// The limits on all the load balancers of a tenancy or a compartment together.
const (
	LoadBalancerCount        = "lb-flexible-count"
	BandwidthSum             = "lb-flexible-bandwidth-sum"
	NetworkLoadBalancerCount = "max-nlb-flexible-count"
)

const (
	availabilityPath = "/services/{service}/limits/{limit}/resourceAvailability"
	// usualServiceLimit is more than any test uses, of load balancers or of Mbps.
	usualServiceLimit = 10_000_000
)

var serviceOfLimit = map[string]string{
	LoadBalancerCount:        "load-balancer",
	BandwidthSum:             "load-balancer",
	NetworkLoadBalancerCount: "network-load-balancer-api",
}

// limitsRoutes is as much of the Limits API as is served.
var limitsRoutes = []route{
	{"GET", availabilityPath, (*Emulator).getResourceAvailability},

	notEmulated("/services", "the list of services"),
	notEmulated("/limitValues", "the list of limits"),
	notEmulated("/limitDefinitions", "the list of limits"),
}

// availabilityQuery takes no availabilityDomain, since these limits are regional.
var availabilityQuery = queryRules{"compartmentId": nil}

// SetServiceLimits replaces the limits of the tenancy, or the quotas of a compartment. What exists already stays.
func (e *Emulator) SetServiceLimits(compartmentID string, values map[string]int) error {
	if !isOCID(compartmentID) {
		return fmt.Errorf("a compartment's id must be an OCID, not %q", compartmentID)
	}
	for name, value := range values {
		if serviceOfLimit[name] == "" || value < 0 {
			return fmt.Errorf("%s: a limit must be one of %v, and not negative", name, slices.Sorted(maps.Keys(serviceOfLimit)))
		}
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.serviceLimits[compartmentID] = maps.Clone(values)
	return nil
}

func bandwidthOf(lb *config.Config) int { return *lb.ShapeDetails.MaximumBandwidthInMbps }

// usage counts all that is not DELETED, in the compartment and below it.
func (e *Emulator) usage(compartmentID string) map[string]int {
	used := map[string]int{}
	for _, lb := range undeleted(e.loadBalancers) {
		if e.tenancy.Holds(compartmentID, lb.compartmentID) {
			used[LoadBalancerCount]++
			used[BandwidthSum] += bandwidthOf(lb.config)
		}
	}
	for _, lb := range undeleted(e.networkLoadBalancers) {
		if e.tenancy.Holds(compartmentID, lb.compartmentID) {
			used[NetworkLoadBalancerCount]++
		}
	}
	return used
}

// room returns how much more a compartment can take, and the compartment whose limit allows the least.
func (e *Emulator) room(name, compartmentID string) (available int, limitedBy string) {
	available = math.MaxInt
	for _, id := range e.tenancy.Lineage(compartmentID) {
		limit, isSet := e.serviceLimits[id][name]
		if !isSet && id == iam.TenancyID {
			limit, isSet = usualServiceLimit, true
		}
		if left := limit - e.usage(id)[name]; isSet && left < available {
			available, limitedBy = left, id
		}
	}
	return available, limitedBy
}

// checkRoom refuses in OCI's words.
func (e *Emulator) checkRoom(name, compartmentID string, more int) error {
	if more <= 0 {
		return nil
	}
	switch available, limitedBy := e.room(name, compartmentID); {
	case more <= available:
		return nil
	case limitedBy == iam.TenancyID:
		return apierror.LimitExceeded.Errorf(
			"The following service limits were exceeded: %s. Request a service limit increase from the service limits page in the console.", name)
	default:
		return apierror.QuotaExceeded.Errorf("The following compartment quotas were exceeded: %s", name)
	}
}

func (e *Emulator) getResourceAvailability(c *call) (reply, error) {
	if err := availabilityQuery.checkInCompartment(c.URL.Query()); err != nil {
		return reply{}, err
	}
	name, compartmentID := c.PathValue("limit"), queriedCompartment(e, c)
	if serviceOfLimit[name] != c.PathValue("service") {
		return reply{}, errNotAuthorized
	}
	available, limitedBy := e.room(name, compartmentID)
	used := e.usage(compartmentID)[name]
	view := limits.ResourceAvailability{
		Used: new(int64(used)), Available: new(int64(available)), FractionalUsage: new(float32(used)), FractionalAvailability: new(float32(available)),
	}
	if limitedBy != iam.TenancyID {
		view.EffectiveQuotaValue = new(float32(e.serviceLimits[limitedBy][name]))
	}
	return reply{status: http.StatusOK, body: view}, nil
}
