package support

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/netip"

	"troupe/test/sandbox/network"
)

// DeployStandIns is Deploy with servers in the test's own process, which cost no Pod. They answer as the echo
// server does, but also to a path with dot segments, which that redirects.
func (s *Scenario) DeployStandIns(apps ...string) {
	s.Helper()
	for _, app := range apps {
		s.Apply("%s", ServiceAt(app, s.serveAs(app)))
	}
}

// ServiceAt is the manifest of a Service on port 80 with one endpoint and no Pod.
func ServiceAt(name string, endpoint netip.AddrPort) string {
	return fmt.Sprintf(`
apiVersion: v1
kind: Service
metadata: {name: %[1]s}
spec: {ports: [{port: 80}]}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: %[1]s, labels: {kubernetes.io/service-name: %[1]s}}
addressType: IPv4
ports: [{port: %[3]d}]
endpoints: [{addresses: [%[2]s]}]`, name, endpoint.Addr(), endpoint.Port())
}

func (s *Scenario) serveAs(app string) netip.AddrPort {
	s.Helper()
	listener, err := net.Listen("tcp4", netip.AddrPortFrom(network.StandInRange.Addr().Next(), 0).String())
	s.Must(err)
	server := http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string]any{"pod": app, "path": r.RequestURI, "host": r.Host, "headers": r.Header})
	})}
	go func() { _ = server.Serve(listener) }()
	s.Cleanup(func() { _ = server.Close() })
	return netip.MustParseAddrPort(listener.Addr().String())
}
