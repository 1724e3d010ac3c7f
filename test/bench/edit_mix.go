package main

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/sandboxtest"
)

// This file is the edits that edits.go makes. A tenant is a route and a Service of one name, which never returns.

const (
	largeRoutes = 2
	// A large route has the most hostnames, rules and matches that the Gateway API allows.
	largeHostnames, largeRules, matchesPerLargeRule = 16, 16, 8
	// versionHeader is set by each rule's filter, and so shows which edit of the route has answered.
	versionHeader = "X-Version"

	editedRouteManifest = `
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: %s}
spec: {parentRefs: [{name: web, sectionName: http}], hostnames: [%s], rules: [%s]}`

	editedRule = `{matches: [%s], backendRefs: [{name: %s, port: 8000}],
  filters: [{type: ResponseHeaderModifier, responseHeaderModifier: {set: [{name: ` + versionHeader + `, value: "%d"}]}}]}`
)

type edit struct {
	make func() error
	// shows is nil for a Service that no route names, since no request can tell.
	shows func() error
}

// editAt goes in rounds of ten, each of which brings a tenant and removes the oldest. So the table keeps its size.
func (e *editedSite) editAt(number int) edit {
	round := number / 10
	oldest, newest := round, round+e.Tenants
	return [10]edit{
		e.addService(newest),
		e.addRoute(newest),
		e.changeRoute(newest, "/first", newest, 1),
		e.changeRoute(newest, "/second", newest, 1),
		e.changeLargeRoute(0, round+1),
		e.moveEndpoints(newest),
		e.changeRoute(oldest, "/first", newest, 2),
		e.removeService(oldest),
		e.removeRoute(oldest),
		e.changeLargeRoute(1, round+1),
	}[number%10]
}

func (e *editedSite) addEditedRoutes() error {
	return errors.Join(
		inParallel(e.Tenants, func(tenant int) error { return inOrder(e.addService(tenant).make, e.addRoute(tenant).make) }),
		inParallel(largeRoutes, func(route int) error {
			return create(e.rig, kube.HTTPRoutes, e.namespace, editedRouteManifest, largeName(route), largeHostnamesOf(route), largeRulesOf(0))
		}))
}

func tenantName(tenant int) string { return fmt.Sprint("tenant", tenant) }

func tenantHost(tenant int) string { return tenantName(tenant) + ".test" }

// tenantAddresses are three, and after the move one other. The first block is the steady Services'.
func tenantAddresses(tenant int) (first, moved []string) {
	block := addressBlock(1+tenant, 0)
	return block[:3], block[3:4]
}

func tenantRule(prefix string, service, version int) string {
	return fmt.Sprintf(editedRule, "{path: {value: "+prefix+"}}", tenantName(service), version)
}

func (e *editedSite) addService(tenant int) edit {
	addresses, _ := tenantAddresses(tenant)
	return edit{make: func() error { return e.createServiceOn(backendHTTPPort, tenantName(tenant), addresses) }}
}

func (e *editedSite) moveEndpoints(tenant int) edit {
	_, moved := tenantAddresses(tenant)
	return edit{func() error { return e.setEndpoints(tenantName(tenant), moved) },
		e.answers(tenantHost(tenant), "/second", http.StatusOK, endpointHeader, moved[0])}
}

func (e *editedSite) removeService(tenant int) edit {
	return edit{make: func() error {
		return errors.Join(
			kube.Services.In(e.kube, e.namespace).Delete(e.ctx, tenantName(tenant)),
			kube.EndpointSlices.In(e.kube, e.namespace).Delete(e.ctx, tenantName(tenant)))
	}}
}

func (e *editedSite) addRoute(tenant int) edit {
	return edit{func() error {
		return create(e.rig, kube.HTTPRoutes, e.namespace, editedRouteManifest, tenantName(tenant), tenantHost(tenant), tenantRule("/first", tenant, 0))
	}, e.serves(tenantHost(tenant), "/first", 0)}
}

func (e *editedSite) changeRoute(tenant int, prefix string, service, version int) edit {
	return edit{func() error { return e.patchRules(tenantName(tenant), tenantRule(prefix, service, version)) },
		e.serves(tenantHost(tenant), prefix, version)}
}

func (e *editedSite) removeRoute(tenant int) edit {
	return edit{func() error { return kube.HTTPRoutes.In(e.kube, e.namespace).Delete(e.ctx, tenantName(tenant)) },
		e.answers(tenantHost(tenant), "/first", http.StatusNotFound, versionHeader, "")}
}

func largeName(route int) string { return fmt.Sprint("large", route) }

func largeHost(route, host int) string { return fmt.Sprintf("host%d.%s.test", host, largeName(route)) }

func largePath(version, rule, match int) string {
	return fmt.Sprintf("/v%d/rule%d/match%d", version, rule, match)
}

func largeHostnamesOf(route int) string {
	return listOf(largeHostnames, func(host int) string { return largeHost(route, host) })
}

// largeRulesOf has every match but a rule's first test a header and a query parameter too.
func largeRulesOf(version int) string {
	return listOf(largeRules, func(rule int) string {
		return fmt.Sprintf(editedRule, listOf(matchesPerLargeRule, func(match int) string {
			tests := "path: {value: " + largePath(version, rule, match) + "}"
			if match > 0 {
				tests += fmt.Sprintf(", headers: [{name: X-Team, value: team%d}], queryParams: [{name: plan, value: plan%d}]", rule, match)
			}
			return "{" + tests + "}"
		}), "steady", version)
	})
}

// changeLargeRoute changes the path of every match, and the filter of every rule.
func (e *editedSite) changeLargeRoute(route, version int) edit {
	return edit{func() error { return e.patchRules(largeName(route), largeRulesOf(version)) },
		e.serves(largeHost(route, largeHostnames-1), largePath(version, largeRules-1, 0), version)}
}

func listOf(count int, item func(index int) string) string {
	items := make([]string, count)
	for index := range items {
		items[index] = item(index)
	}
	return strings.Join(items, ", ")
}

func (e *editedSite) patchRules(route, rules string) error {
	return kube.HTTPRoutes.In(e.kube, e.namespace).Patch(e.ctx, route, "spec: {rules: ["+rules+"]}")
}

func (e *editedSite) serves(host, path string, version int) func() error {
	return e.answers(host, path, http.StatusOK, versionHeader, fmt.Sprint(version))
}

func (e *editedSite) answers(host, path string, status int, header, value string) func() error {
	return func() error {
		response, err := e.send(host, path)
		if err != nil {
			return err
		}
		return sandboxtest.Equal("the status and "+header+" of "+host+path, []any{response.StatusCode, response.Header.Get(header)}, []any{status, value})
	}
}
