package oci

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/apierror"
)

const (
	loadBalancersPerPage   = 2
	routingPoliciesPerPage = 2
	workRequestsPerPage    = 10
)

// queryRules maps each parameter of a list to its allowed values. Nil allows any.
type queryRules map[string][]string

var (
	pagingQuery       = queryRules{"limit": nil, "page": nil}
	loadBalancerQuery = queryRules{
		"limit": nil, "page": nil, "compartmentId": nil, "displayName": nil,
		"detail":         {"full"},
		"lifecycleState": sdk.GetLoadBalancerLifecycleStateEnumStringValues(),
		"sortBy":         sdk.GetListLoadBalancersSortByEnumStringValues(),
		"sortOrder":      sdk.GetListLoadBalancersSortOrderEnumStringValues(),
	}
)

func (rules queryRules) check(query url.Values) error {
	for name := range query {
		allowed, known := rules[name]
		if !known {
			return apierror.Invalid.Errorf("this list takes no parameter %q", name)
		}
		if allowed != nil && !slices.Contains(allowed, query.Get(name)) {
			return apierror.Invalid.Errorf("%s must be one of %v", name, allowed)
		}
	}
	return nil
}

func (e *Emulator) listLoadBalancers(c *call) (reply, error) {
	query := c.URL.Query()
	if err := loadBalancerQuery.check(query); err != nil {
		return reply{}, err
	}
	if query.Get("compartmentId") == "" {
		return reply{}, apierror.Invalid.Errorf("compartmentId is required")
	}
	byName := query.Get("sortBy") == "DISPLAYNAME"
	list := listing[sdk.LoadBalancer]{
		pageSize:   loadBalancersPerPage,
		descending: query.Get("sortOrder") == "DESC" || (!query.Has("sortOrder") && !byName),
	}
	for position, lb := range e.loadBalancers {
		key := positionKey(position)
		if byName {
			key = *lb.config.DisplayName + "\x00" + key
		}
		if lb.passesFilters(query) {
			list.add(key, lb.view())
		}
	}
	return list.page(c)
}

func (lb *loadBalancer) passesFilters(query url.Values) bool {
	passes := func(name, value string) bool { return !query.Has(name) || query.Get(name) == value }
	return passes("compartmentId", *lb.config.CompartmentId) &&
		passes("displayName", *lb.config.DisplayName) &&
		passes("lifecycleState", string(lb.state))
}

func (e *Emulator) listWorkRequests(c *call) (reply, error) {
	lb, err := e.find(c)
	if err := cmp.Or(err, pagingQuery.check(c.URL.Query())); err != nil {
		return reply{}, err
	}
	list := listing[sdk.WorkRequest]{pageSize: workRequestsPerPage}
	for position, request := range lb.history {
		list.add(positionKey(position), request.view())
	}
	return list.page(c)
}

func (e *Emulator) listRoutingPolicies(c *call) (reply, error) {
	lb, err := e.target(c)
	if err := cmp.Or(err, pagingQuery.check(c.URL.Query())); err != nil {
		return reply{}, err
	}
	list := listing[sdk.RoutingPolicy]{pageSize: routingPoliciesPerPage}
	for name, policy := range lb.config.RoutingPolicies {
		list.add(name, policy)
	}
	answer, err := list.page(c)
	answer.etag = lb.etag
	return answer, err
}

// positionKey sorts as text in the order of the numbers.
func positionKey(position int) string { return fmt.Sprintf("%010d", position) }
