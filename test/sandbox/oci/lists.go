package oci

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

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

// checkInCompartment is for the lists that need a compartmentId.
func (rules queryRules) checkInCompartment(query url.Values) error {
	if err := rules.check(query); err != nil {
		return err
	}
	if query.Get("compartmentId") == "" {
		return apierror.Invalid.Errorf("compartmentId is required")
	}
	return nil
}

func (e *Emulator) listLoadBalancers(c *call) (reply, error) {
	if err := loadBalancerQuery.checkInCompartment(c.URL.Query()); err != nil {
		return reply{}, err
	}
	return filterAndSort(e.loadBalancers, c.URL.Query(), (*loadBalancer).view).page(c)
}

func filterAndSort[Balancer eitherKind, View any](balancers []Balancer, query url.Values, view func(Balancer) View) *listing[View] {
	byName := strings.EqualFold(query.Get("sortBy"), "displayName")
	list := &listing[View]{
		pageSize:   loadBalancersPerPage,
		descending: query.Get("sortOrder") == "DESC" || (!query.Has("sortOrder") && !byName),
	}
	for position, lb := range balancers {
		key := positionKey(position)
		if byName {
			key = lb.displayName() + "\x00" + key
		}
		if passesFilters(lb, query) {
			list.add(key, view(lb))
		}
	}
	return list
}

func passesFilters(lb eitherKind, query url.Values) bool {
	passes := func(name, value string) bool { return !query.Has(name) || query.Get(name) == value }
	return passes("compartmentId", lb.shared().compartmentID) &&
		passes("displayName", lb.displayName()) &&
		passes("lifecycleState", lb.shared().state)
}

func (e *Emulator) listWorkRequests(c *call) (reply, error) {
	lb, err := find(e.loadBalancers, c)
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
