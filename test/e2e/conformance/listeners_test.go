package conformance

func hostnameIntersection(c check) {
	g := c.gateway("httproute-hostname-intersection")
	g.serves("specific-host-matches-listener-specific-host", "specific-host-matches-listener-wildcard-host",
		"wildcard-host-matches-listener-specific-host", "wildcard-host-matches-listener-wildcard-host")
	g.reports("no-intersecting-hosts", fails("Accepted", "NoMatchingListenerHostname"))
	g.hasListeners(routeCounts{"listener-1": 2, "listener-2": 1, "listener-3": 1})
	g.expect(grid([]string{
		"very.specific.com", "very.specific.com:1234", "foo.specific.com", "specific.but.wrong.com",
		"wildcard.io", "foo.wildcard.io", "bar.wildcard.io", "foo.bar.wildcard.io",
		"anotherwildcard.io", "foo.anotherwildcard.io", "bar.anotherwildcard.io", "foo.bar.anotherwildcard.io",
		"non.matching.com", "foo.nonmatchingwildcard.io",
	},
		served{"/s1", v1, []string{"very.specific.com", "very.specific.com:1234"}},
		served{"/s2", v2, []string{"foo.wildcard.io", "bar.wildcard.io", "foo.bar.wildcard.io"}},
		served{"/s3", v3, []string{"very.specific.com", "very.specific.com:1234"}},
		served{"/s4", v1, []string{"foo.anotherwildcard.io", "bar.anotherwildcard.io", "foo.bar.anotherwildcard.io"}},
		served{path: "/s5"},
		served{path: "/non-matching-prefix"},
	))

	anyHost := c.gateway("httproute-hostname-intersection-all")
	anyHost.serves("httproute-hostname-intersection-all")
	anyHost.expect(answers{
		"first.com": v2, "sub.first.com": v2, "second.com": v2, "sub.second.com": v2,
		"third.com": nobody, "sub.third.com": nobody,
	})
}

func httpsListener(c check) {
	g := c.gateway("same-namespace-with-https-listener").trusting("tls-validity-checks-certificate")
	g.serves("httproute-https-test", "httproute-https-test-no-hostname")
	g.expect(answers{"example.org": v1, "second-example.org": v2, "unknown-example.org": nobody})
}

func listenerHostnames(c check) {
	g := c.gateway("httproute-listener-hostname-matching")
	g.serves("backend-v1", "backend-v2", "backend-v3")
	g.hasListeners(routeCounts{"listener-1": 1, "listener-2": 1, "listener-3": 1, "listener-4": 1})
	g.expect(answers{
		"bar.com": v1, "foo.bar.com": v2,
		"baz.bar.com": v3, "boo.bar.com": v3, "multiple.prefixes.bar.com": v3, "multiple.prefixes.foo.com": v3,
		"foo.com": nobody, "no.matching.host": nobody,
	})
}

func listenerPorts(c check) {
	g := c.gateway("httproute-listener-port-matching")
	g.serves("backend-v1", "backend-v2", "backend-v3")
	g.hasListeners(routeCounts{"listener-1": 1, "listener-2": 1, "listener-3": 1, "listener-4": 1, "listener-5": 0})
	g.expect(answers{"foo.com": v1})
	g.onPort("8080").expect(answers{"foo.com:8080": v2, "bar.com:8080": v2})
	g.onPort("8090").expect(answers{"foo.com:8090": v3, "bar.com:8090": nobody})
}

// listenerIsolation gives a host to its most specific listener alone, whether or not the routes name hosts too.
func listenerIsolation(c check) {
	hostOfListener := map[string]string{
		"empty-hostname":           "bar.com",
		"wildcard-example-com":     "bar.example.com",
		"wildcard-foo-example-com": "bar.foo.example.com",
		"abc-foo-example-com":      "abc.foo.example.com",
	}
	for _, variant := range []string{"", "-with-hostname-intersection"} {
		g := c.gateway("http-listener-isolation" + variant)
		var hosts []string
		var paths []served
		for listener, host := range hostOfListener {
			g.serves("attaches-to-" + listener + variant)
			hosts, paths = append(hosts, host), append(paths, served{"/" + listener, v1, []string{host}})
		}
		g.expect(grid(hosts, paths...))
	}
}
