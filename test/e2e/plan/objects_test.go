package plan

import (
	"fmt"
	"net/netip"
	"strings"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/control"
)

const gatewayAPI = "gateway.networking.k8s.io/v1"

// object has the name NAME, for its user to replace.
func object(apiVersion, kind, rest string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: NAME}\n%s\n", apiVersion, kind, rest)
}

func named(name, manifest string) string { return strings.ReplaceAll(manifest, "NAME", name) }

func joined(manifests ...string) string { return strings.Join(manifests, "\n---\n") }

// class says what every sandbox holds.
var class = fmt.Sprintf(`
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: %[1]s}
spec:
  controllerName: %[2]s
  parametersRef: {group: oke-gateway-api.jenyay.io, kind: GatewayConfig, name: sandbox, namespace: %[3]s}
---
apiVersion: oke-gateway-api.jenyay.io/v1
kind: GatewayConfig
metadata: {name: sandbox, namespace: %[3]s}
spec: {compartmentId: %[4]s, subnetIds: [%[5]s], allowOverrides: true}`,
	control.Class, control.ControllerName, control.Namespace, control.CompartmentID, control.SubnetID)

// app is a Service on port 80 with one endpoint, behind which nothing runs.
func app(name, address string) string {
	return ServiceAt(name, netip.AddrPortFrom(netip.MustParseAddr(address), 8080))
}
