package selftest

import (
	"net/http"
	"testing"

	"github.com/oracle/oci-go-sdk/v65/common"
	"github.com/oracle/oci-go-sdk/v65/core"
	"github.com/oracle/oci-go-sdk/v65/identity"
	"github.com/oracle/oci-go-sdk/v65/limits"
	corev1 "k8s.io/api/core/v1"

	"troupe/test/sandbox/control"
	credentials "troupe/test/sandbox/identity"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/node"
	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/oci/iam"
	. "troupe/test/sandbox/sandboxtest"
)

func TestProxyReachesIdentityAndLimits(t *testing.T) {
	f := parallel(t)
	signed, compartment := ociAs(f, "troupe-0"), "ocid1.compartment.oc1.."+f.Namespace
	key, err := f.Sandbox.IssueCredential(credentials.Request{Caller: f.Namespace, Kind: credentials.APIKey})
	f.Must(err)
	user := common.NewRawConfigurationProvider(credentials.Tenancy, key.User, key.Region, key.Fingerprint, key.PrivateKey, nil)
	identityClient, err := identity.NewIdentityClientWithConfigurationProvider(user)
	f.Must(err)
	limitsClient, err := limits.NewLimitsClientWithConfigurationProvider(user)
	f.Must(err)
	identityClient.HTTPClient, limitsClient.HTTPClient = signed.HTTPClient, signed.HTTPClient

	f.Must(f.Sandbox.SetCompartment(compartment, iam.Compartment{Name: "web"}))
	f.Must(f.Sandbox.SetServiceLimits(compartment, map[string]int{oci.LoadBalancerCount: 3}))
	f.Must(f.Sandbox.SetAccess(f.Namespace, iam.Access{Statements: []string{"Allow group ops to read resource-availability in compartment web"}}))
	room, err := limitsClient.GetResourceAvailability(f.Ctx, limits.GetResourceAvailabilityRequest{
		ServiceName: new("load-balancer"), LimitName: new(oci.LoadBalancerCount), CompartmentId: &compartment,
	})
	f.Must(err)
	f.Must(Equal("available", *room.Available, 3))

	request := identity.GetCompartmentRequest{CompartmentId: &compartment}
	_, err = identityClient.GetCompartment(f.Ctx, request)
	refusal, isRefusal := common.IsServiceError(err)
	f.Must(Expect(isRefusal && refusal.GetHTTPStatusCode() == http.StatusNotFound, "with no permission: %v", err))
	f.Must(f.Sandbox.ClearAccess(f.Namespace))
	found, err := identityClient.GetCompartment(f.Ctx, request)
	f.Must(err)
	f.Must(Equal("name", *found.Name, "web"))
}

func TestPodsAndNodesAreInTheVCN(t *testing.T) {
	f := parallel(t)
	signed := ociAs(f, "troupe-0")
	client, err := core.NewVirtualNetworkClientWithConfigurationProvider(*signed.ConfigurationProvider())
	f.Must(err)
	client.HTTPClient = signed.HTTPClient
	applyPod(f, "", "nodeName: node-1")
	for subnet, address := range map[string]string{
		control.PodSubnetID:  awaitCondition(f, corev1.PodReady, true).Status.PodIP,
		control.NodeSubnetID: node.Address("node-1").String(),
	} {
		request := core.ListPrivateIpsRequest{SubnetId: &subnet, IpAddress: &address}
		first, err := client.ListPrivateIps(f.Ctx, request)
		f.Must(err)
		request.Page = first.OpcNextPage
		second, err := client.ListPrivateIps(f.Ctx, request)
		f.Must(err)
		f.Must(Equal("private IPs at "+address, len(second.Items), 1))
	}
	f.Must(Equal("label", Get(f, kube.Nodes, "node-1").Labels[node.VCNNativeLabel], "true"))
}
