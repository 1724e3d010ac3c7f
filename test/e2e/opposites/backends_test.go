package opposites

import (
	"net"
	"net/http"
	"strings"
	"time"

	"golang.org/x/net/websocket"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

// directOverTCP sends port 80 of a network load balancer to the Service "direct".
func (s site) directOverTCP() *Gateway {
	s.Helper()
	network := s.openNetworkGateway(StreamListener("TCP", 80))
	s.ApplyStreamRoute("TCPRoute", "direct", "parentRefs: [{name: network}]", To("name: direct, port: 80")).Await("Programmed=True")
	network.AwaitAnswer(get("/direct"), "direct")
	network.AwaitIdle()
	return network
}

func (s site) changesOneBackendAtATime() {
	network := s.directOverTCP()
	both := []*Gateway{s.Gateway, network}
	sockets := Mapped(both, openSocket)
	since := time.Now()
	s.UnderLoad(Traced{Request: get("/direct")}, []string{ViaOCI("direct")}, func() {
		network.UnderLoad(get("/direct"), []string{"direct"}, func() { s.addAndRemoveAPod(both...) })
	})
	for index, g := range both {
		s.Must(Equal("writes for Gateway "+g.Name, callsSince(g, since), []string{"POST backends", "PUT backends", "DELETE backends"}))
		expectEcho(g, sockets[index])
	}
	expectWritesToCease(network)
}

// callsSince is Summary, but tells a call on one backend from one on its set.
func callsSince(g *Gateway, since time.Time) []string {
	g.Helper()
	return Mapped(Filter(g.Writes(), func(write oci.Write) bool { return write.Time.After(since) }), func(write oci.Write) string {
		if strings.Contains(write.Path, "/backends") {
			return write.Method + " backends"
		}
		return Summary([]oci.Write{write})[0]
	})
}

// addAndRemoveAPod goes on only when each Gateway has followed.
func (s site) addAndRemoveAPod(gateways ...*Gateway) {
	s.Helper()
	startDirectPod(s.Scenario, "direct-2")
	s.AwaitEndpoints("direct", 2)
	awaitPods(gateways, "direct-1", "direct-2")
	Delete(s.Fixture, kube.Pods, "direct-2")
	awaitPods(gateways, "direct-1")
	s.Must(kube.Pods.In(s.Kube, s.Namespace).Dynamic.Delete(s.Ctx, "direct-2", metav1.DeleteOptions{GracePeriodSeconds: new(int64(1))}))
	AwaitGone(s.Fixture, kube.Pods, "direct-2")
	for _, g := range gateways {
		g.AwaitIdle()
	}
}

// awaitPods sends enough requests for even a hash to reach each of two Pods, but for one time in 2^31.
func awaitPods(gateways []*Gateway, want ...string) {
	for _, g := range gateways {
		g.Helper()
		g.Eventually(func() error {
			pods := map[string]bool{}
			for range 32 {
				pods[g.Send(get("/direct")).Pod] = true
			}
			return Equal("Pods behind Gateway "+g.Name, Names(pods), want)
		})
	}
}

func openSocket(g *Gateway) *websocket.Conn {
	g.Helper()
	config, err := websocket.NewConfig("ws://"+ShopHost+SocketPath, "http://"+ShopHost)
	g.Must(err)
	connection, err := net.DialTimeout("tcp", net.JoinHostPort(g.Host(), "80"), Patience)
	g.Must(err)
	g.Cleanup(func() { _ = connection.Close() })
	g.Must(connection.SetDeadline(time.Now().Add(Patience)))
	socket, err := websocket.NewClient(config, connection)
	g.Must(err)
	expectEcho(g, socket)
	return socket
}

func expectEcho(g *Gateway, socket *websocket.Conn) {
	g.Helper()
	var echoed string
	g.Must(socket.SetDeadline(time.Now().Add(Patience)))
	err := websocket.Message.Send(socket, "ping")
	if err == nil {
		err = websocket.Message.Receive(socket, &echoed)
	}
	g.Must(Expect(echoed == "ping", "the WebSocket through Gateway %s is cut: %v", g.Name, err))
}

func (s site) followsPodsOnANetworkLoadBalancer() {
	network := s.directOverTCP()
	s.addAndRemoveAPod(network)
	s.Must(Equal("backends", len(network.SetBehind(80).Backends), 1))
	expectARefusal(network, http.StatusPreconditionFailed)
	expectWritesToCease(network)
}

func (s site) asksForAPortToCheck() {
	// Nothing answers TCP on the port that takes UDP.
	s.Apply(`
apiVersion: v1
kind: Pod
metadata: {name: game, labels: {app: game}}
spec:
  containers:
    - {name: udp, image: echo, env: [{name: UDP_ECHO_SERVER, value: "1"}, {name: UDP_PORT, value: "5000"}]}
    - {name: health, image: echo, ports: [{containerPort: 8080}]}`)
	s.ExposeStreams("game", "{name: udp, protocol: UDP, port: 7, targetPort: 5000}")
	network := s.openNetworkGateway(StreamListener("UDP", 7))
	route := s.ApplyStreamRoute("UDPRoute", "game", "parentRefs: [{name: network}]")
	const why = "no TCP port to check"
	s.AwaitUnconfirmed(route.Conditions, "HealthCheckPortNeeded", why, OurOption+"health-check-port")
	s.Must(Expect(route.Has("Programmed=True", why) != nil, "Programmed says it too"))
	network.AwaitSilence(OverUDP(7))

	route.CheckHealthOn("8080")
	network.AwaitAnswer(OverUDP(7), "game")
	route.Await(Unconfirmed + "=")
	expectWritesToCease(network)
}
