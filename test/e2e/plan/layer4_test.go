package plan

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/oracle/oci-go-sdk/v65/networkloadbalancer"

	"troupe/test/sandbox/checkout"
	. "troupe/test/sandbox/sandboxtest"
)

var networkClass = strings.NewReplacer("{name: oci}", "{name: oci-network}", "/load-balancer", "/network-load-balancer").Replace(class)

// streamApp is a Service with a TCP and a UDP port and one endpoint, behind which nothing runs.
func streamApp(name string, port int, address string) string {
	return strings.NewReplacer(
		"[{port: 80}]", fmt.Sprintf("[{name: tcp, port: %[1]d}, {name: udp, protocol: UDP, port: %[1]d}]", port),
		"[{port: 8080}]", "[{name: tcp, port: 3000}, {name: udp, protocol: UDP, port: 3000}]",
	).Replace(app(name, address))
}

func TestTheControllerDoesWhatThePlanSaidOnANetworkLoadBalancer(t *testing.T) {
	c := newCluster(t)
	sample, err := checkout.ReadManifests(Checkout(t).Path("config/samples/layer4"))
	c.Must(err)
	manifests := joined(sample, streamApp("postgres", 5432, "198.18.200.1"), streamApp("dns", 53, "198.18.200.2"), streamApp("vault", 8200, "198.18.200.3"))
	got := troupe(t, joined(networkClass, manifests), "plan", "--fallback=false", "-n", c.Namespace, "-o", "json", "-f", "-")
	c.Must(Expect(got.status == 0, "%v", got))
	planned := decode[plan](t, got)
	c.Must(Equal("objects with a status", len(planned.Objects), 7))
	c.Must(Equal("writes: a network load balancer with its sets and listeners", len(planned.Writes), 1))
	c.Must(Contains(troupe(t, joined(networkClass, manifests), "plan", "--fallback=false", "-f", "-").stdout, "of 1024 backends\n"))
	c.carryOut(manifests, planned)

	var after struct {
		LoadBalancers []networkloadbalancer.NetworkLoadBalancer
	}
	c.Must(json.Unmarshal([]byte(got.stdout), &after))
	c.Must(Equal("protocol of port 53", after.LoadBalancers[0].Listeners["troupe_port_53"].Protocol, "TCP_AND_UDP"))
	c.Must(Equal("writes once it is settled", c.describe(decode[plan](t, c.live("", "plan", "-o", "json")).Writes), c.describe(nil)))
	c.Must(Contains(c.live("", "explain", "--gateway", c.Namespace+"/edge", "tcp://db.test:5432").stdout, "sends it to port 5432", "troupe_port_5432"))

	edit := named("postgres", streamRoute("TCPRoute",
		"parentRefs: [{name: edge, sectionName: postgres}], rules: [{backendRefs: [{name: postgres, port: 5432, weight: 3}, {name: dns, port: 53}]}]"))
	c.Must(Contains(c.live(edit, "plan", "-f", "-").stdout, "troupe_port_5432", "198.18.200.2"))
	planned = decode[plan](t, c.live(edit, "plan", "-o", "json", "-f", "-"))
	c.Must(Equal("writes for an edit", len(planned.Writes), 1))
	c.carryOut(edit, planned)

	// Unlike a load balancer, it is in state UPDATING during a write.
	c.beginWrite(streamApp("vault", 8200, "198.18.200.4"))
	moved := streamApp("postgres", 5432, "198.18.200.5")
	c.Must(Contains(c.describe(decode[plan](t, c.live(moved, "plan", "-o", "json", "-f", "-")).Writes), "198.18.200.5"))
}
