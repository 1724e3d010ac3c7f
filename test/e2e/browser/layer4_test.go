package browser

import "testing"

func TestNetworkLoadBalancerIsShownWithItsOwnLimits(t *testing.T) {
	s := shared(t)
	s.Deploy("db")
	id := s.applyGatewayOf("oci-network", "{name: tcp, protocol: TCP, port: 5432}")
	s.Apply(`
apiVersion: gateway.networking.k8s.io/v1
kind: TCPRoute
metadata: {name: db}
spec: {parentRefs: [{name: web}], rules: [{backendRefs: [{name: db, port: 80}]}]}`)

	tab := s.open("#/load-balancers/" + id)
	tab.await(".gauge", "listeners", "1 of 50")
	tab.await(".gauge", "backends", "1 of 1")
	tab.awaitAll(".gauge .name", "listeners", "backend sets", "backends")
	tab.await(".part", "listener", "troupe_port_5432", "in sync")
	tab.await(".part", "backend set", "troupe_port_5432", "in sync")

	tab.visit("#/explain?gateway=" + s.Namespace + "/web&url=http://db.test:5432/")
	tab.await(".notice", "sends it to port 80 of Service")
	tab.visit("#/actors/" + s.ActorID("TCPRoute", "db"))
	tab.await(card("Conditions")+" tr", "Programmed", "True")
}

func TestAPassedPortIsShownWithItsRoutes(t *testing.T) {
	s := shared(t)
	s.Deploy("db")
	id := s.applyGatewayOf("oci", "{name: tls, protocol: TLS, port: 443, tls: {mode: Passthrough}}")
	s.ApplyTLSRoute("db", 80)

	tab := s.open("#/load-balancers/" + id)
	tab.await(card("Where rules are served")+" tr", "/db", "fallback proxy", "its port is passed through")
	tab.await(".part", "backend set", "troupe_proxy_443", "in sync")

	tab.visit("#/explain?gateway=" + s.Namespace + "/web&url=tls://db.internal")
	tab.await(".notice", "sends it to port 80 of Service")
	tab.await(card("Served by"), "fallback proxy", "OCI passes the port through")
}
