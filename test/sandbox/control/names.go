// Package control is the API at $SANDBOX_URL, and a client for it.
package control

// What every sandbox holds.
const (
	Namespace      = "troupe-system"
	Class          = "oci"
	NetworkClass   = "oci-network"
	ControllerName = "oke-gateway-api.jenyay.io/load-balancer"
	// Fallback names the proxy's Deployment, Service and Secret, with --fallback. FallbackPods selects its Pods.
	Fallback      = "troupe-fallback"
	FallbackPods  = "app.kubernetes.io/name=" + Fallback
	Region        = "emu-1"
	CompartmentID = "ocid1.compartment.oc1..sandbox"
	SubnetID      = "ocid1.subnet.oc1.emu-1.sandbox"
	PodSubnetID   = "ocid1.subnet.oc1.emu-1.pods"
	NodeSubnetID  = "ocid1.subnet.oc1.emu-1.nodes"
)

// URLVariable holds the API's base URL inside a sandbox.
const URLVariable = "SANDBOX_URL"

// Replica describes one copy of the controller. PID is 0 while it is down.
type Replica struct {
	Name    string `json:"name"`
	PID     int    `json:"pid"`
	Console string `json:"console"`
	Metrics string `json:"metrics"`
}
