package conformance

import "slices"

func listenerSetNamespaces(c check) {
	const prefix = "listener-set-listener-allowed-routes-"
	g := c.gateway("gateway-with-listener-sets-test-allowed-routes")
	g.hasListenerSets(2)

	beside := c.listenerSet("listenerset-test-allowed-routes-namespaces", routeCounts{prefix + "all": 3, prefix + "same": 1, prefix + "selector": 1})
	beside.serves("route-in-same-namespace",
		"gateway-api-routes-allowed-ns/route-in-selected-namespace",
		"gateway-api-routes-not-allowed-ns/route-not-in-selected-namespace")
	// Here "Same" means the ListenerSet's namespace, and not the Gateway's.
	elsewhere := c.listenerSet("gateway-api-ls-cross-ns/listenerset-test-allowed-routes-cross-ns", routeCounts{prefix + "cross-ns-same": 1})
	elsewhere.serves("gateway-api-ls-cross-ns/route-in-listenerset-namespace")
	elsewhere.reports("route-in-gateway-namespace", fails("Accepted", "NotAllowedByListeners"))

	all, same, selector, across := prefix+"all.com", prefix+"same.com", prefix+"selector.com", prefix+"cross-ns-same.com"
	g.expect(grid([]string{all, same, selector, across},
		served{"/route-in-same-namespace", v1, []string{all, same}},
		served{"/route-in-selected-namespace", v2, []string{all, selector}},
		served{"/route-not-in-selected-namespace", v3, []string{all}},
		served{"/route-in-listenerset-namespace", v1, []string{across}},
		served{path: "/route-in-gateway-namespace"},
	))
}

func listenerSetAndGatewayParents(c check) {
	g := c.gateway("gateway-dual-parentref")
	g.hasListenerSets(1)
	c.listenerSet("ls-dual-parentref", routeCounts{"ls-dual-parentref-listener": 2}).serves("route-dual-parentref-both", "route-dual-parentref-one")
	g.serves("route-dual-parentref-both")
	g.reports("route-dual-parentref-one", fails("Accepted", "NoMatchingParent"))
	g.expect(answers{"gw-dual.com/dualboth": v1, "ls-dual.com/dualboth": v1, "ls-dual.com/dualone": v2, "gw-dual.com/dualone": nobody})
}

func listenerSetSectionName(c check) {
	g := c.gateway("gateway-section-name")
	g.hasListenerSets(1)
	c.listenerSet("listenerset-section-name", routeCounts{"ls-only-listener": 1}).serves("route-via-listenerset")
	g.reports("route-via-gateway", fails("Accepted", "NoMatchingParent"))
	g.expect(answers{"ls-section-name.com/goodsection": v1, "ls-section-name.com/badsection": nobody, "gw-section.com/badsection": nobody})
}

func listenerSetRouting(c check) {
	const first, second, everywhere = "listener-set-http-routing-1", "listener-set-http-routing-2", "attaches-to-all-listeners"
	g := c.gateway("gateway-with-listener-sets-http-routing")
	g.hasListenerSets(2)
	g.serves(everywhere, "gateway-route", "gateway-section-route")
	c.listenerSet(first, routeCounts{first + "-listener-1": 3, first + "-listener-2": 2}).serves(everywhere, first+"-route", first+"-section-route")
	c.listenerSet(second, routeCounts{second + "-listener-1": 2, second + "-listener-2": 2}).serves(everywhere, second+"-route")

	hostsOf := func(parent string) []string { return []string{parent + "-listener-1.com", parent + "-listener-2.com"} }
	hosts := slices.Concat(hostsOf("gateway"), hostsOf(first), hostsOf(second))
	g.expect(grid(hosts,
		served{"/route", v1, hosts},
		served{"/gateway-route", v2, hostsOf("gateway")},
		served{"/gateway-section-route", v3, hostsOf("gateway")[:1]},
		served{"/" + first + "-route", v2, hostsOf(first)},
		served{"/" + first + "-section-route", v3, hostsOf(first)[:1]},
		served{"/" + second + "-route", v2, hostsOf(second)},
	))
}
