package e2e

import (
	"bufio"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"troupe/test/sandbox/kube"
)

// The functions here make TCP, UDP and TLS listeners, routes and apps, and talk to them.

// dropped is the answer to a connection that is accepted and then cut, and to a datagram that gets no reply.
const dropped = "dropped"

// deployStreams starts apps whose Service has the ports "tcp" and "udp", 7, which both lead to port 3000 of the Pod,
// and "tls", 443, which leads to 8080. It returns the authority of their certificates, which are for APP.internal.
func (s *scenario) deployStreams(apps ...string) certificate {
	s.Helper()
	authority := s.newAuthority("pods")
	for _, app := range apps {
		s.applySecret(app+"-server", authority.issue(app+".internal"))
		s.applyStreamPod(app, app)
		s.exposeStreams(app, "{name: tcp, port: 7, targetPort: 3000}", "{name: udp, protocol: UDP, port: 7, targetPort: 3000}",
			"{name: tls, port: 443, targetPort: 8080}")
	}
	for _, app := range apps {
		s.AwaitEndpoints(app, 3)
	}
	return authority
}

func (s *scenario) applyStreamPod(app, name string) {
	s.Helper()
	s.Apply(`
apiVersion: v1
kind: Pod
metadata: {name: %[2]s, labels: {app: %[1]s}}
spec:
  volumes: [{name: tls, secret: {secretName: %[1]s-server}}]
  containers:
    - {name: udp, image: echo, env: [{name: UDP_ECHO_SERVER, value: "1"}, {name: UDP_PORT, value: "3000"}]}
    - name: tcp
      image: echo
      volumeMounts: [{name: tls, mountPath: /tls}]
      env:
        - {name: TCP_ECHO_SERVER, value: "1"}
        - {name: TLS_PORT, value: "8080"}
        - {name: TLS_SERVER_CERT, value: /tls/tls.crt}
        - {name: TLS_SERVER_PRIV_KEY, value: /tls/tls.key}`,
		app, name)
}

func (s *scenario) exposeStreams(app string, ports ...string) {
	s.Helper()
	s.applySpec("v1", "Service", app, "selector: {app: "+app+"}", "ports: ["+strings.Join(ports, ", ")+"]")
}

// streamListener is named after its protocol, in lower case.
func streamListener(protocol string, port int, fields ...string) string {
	return fmt.Sprintf("{name: %s, protocol: %s, port: %d, %s}", strings.ToLower(protocol), protocol, port, strings.Join(fields, ", "))
}

const passthrough = "tls: {mode: Passthrough}"

// networkGateway is programmedGateway on a network load balancer.
func (s *scenario) networkGateway(each ...string) *gateway {
	s.Helper()
	return s.programmedGateway(networkClass, listeners(each...))
}

// streamRoute is a TCPRoute, a UDPRoute or a TLSRoute. Its conditions are those for its first parent.
type streamRoute struct {
	conditions
	s    *scenario
	name string
	// The three kinds have the same status.
	objects kube.Objects[gatewayv1.TCPRoute]
}

func (s *scenario) streamRoute(kind, name string) streamRoute {
	objects := kube.ObjectsOf[gatewayv1.TCPRoute](s.Kube, gatewayv1.SchemeGroupVersion.WithResource(strings.ToLower(kind)+"s"), s.Namespace)
	read := func() (int64, []metav1.Condition) {
		route, err := objects.Get(s.Ctx, name)
		s.Must(err)
		if len(route.Status.Parents) == 0 {
			return route.Generation, nil
		}
		return route.Generation, route.Status.Parents[0].Conditions
	}
	return streamRoute{conditions{s.Fixture, kind + " " + name, read}, s, name, objects}
}

// applyStreamRoute defaults to the parent "web", and to port 7 of the Service of the same name.
func (s *scenario) applyStreamRoute(kind, name string, fields ...string) streamRoute {
	s.Helper()
	s.applySpec(gatewayAPI, kind, name, append([]string{"parentRefs: [{name: web}]", to("name: " + name + ", port: 7")}, fields...)...)
	return s.streamRoute(kind, name)
}

// applyTLSRoute sends APP.internal to a port of the app's Service.
func (s *scenario) applyTLSRoute(app string, port int, fields ...string) streamRoute {
	s.Helper()
	defaults := []string{"hostnames: [" + app + ".internal]", to(fmt.Sprintf("name: %s, port: %d", app, port))}
	return s.applyStreamRoute("TLSRoute", app, append(defaults, fields...)...)
}

// to is the one rule of such a route, given the fields of each backend.
func to(backends ...string) string {
	return "rules: [{backendRefs: [{" + strings.Join(backends, "}, {") + "}]}]"
}

func (r streamRoute) delete() {
	r.s.Helper()
	r.s.Must(r.objects.Delete(r.s.Ctx, r.name))
}

func (r streamRoute) checkHealthOn(port string) {
	r.s.Helper()
	r.s.Must(r.objects.Patch(r.s.Ctx, r.name, fmt.Sprintf("metadata: {annotations: {%shealth-check-port: %q}}", ourOption, port)))
}

// flow is one question, on a new connection or from a new UDP port.
type flow struct {
	network string
	port    int
	// tls is nil in the clear.
	tls *tls.Config
}

func overTCP(port int) flow { return flow{network: "tcp", port: port} }
func overUDP(port int) flow { return flow{network: "udp", port: port} }

// overTLS is that of a client of the host, on port 443, that trusts this authority alone.
func (c certificate) overTLS(host string) flow { return flow{"tcp", 443, c.trustedBy(host)} }

func (f flow) String() string {
	if f.tls != nil {
		return fmt.Sprintf("tls://%s:%d", f.tls.ServerName, f.port)
	}
	return fmt.Sprintf("%s:%d", f.network, f.port)
}

// streamReply is what the echo server says of itself and of the connection that it got.
type streamReply struct {
	Pod   string
	IsTLS bool
}

var datagramFlows sync.Map

// dial never uses a UDP port twice for one target: the load balancer would take it for the old flow, and keep its backend.
func (f flow) dial(host string, patience time.Duration) (net.Conn, error) {
	for {
		connection, err := net.DialTimeout(f.network, net.JoinHostPort(host, strconv.Itoa(f.port)), patience)
		if err != nil || f.network != "udp" {
			return connection, err
		}
		if _, isOld := datagramFlows.LoadOrStore(fmt.Sprintln(connection.LocalAddr(), connection.RemoteAddr()), true); !isOld {
			return connection, nil
		}
		connection.Close()
	}
}

func (f flow) sendTo(host string, patience time.Duration) (reply streamReply, err error) {
	connection, err := f.dial(host, patience)
	if err != nil {
		return reply, err
	}
	defer connection.Close()
	_ = connection.SetDeadline(time.Now().Add(patience))
	if f.tls != nil {
		connection = tls.Client(connection, f.tls)
	}
	incoming := bufio.NewReader(connection)
	if f.network == "tcp" {
		// The server speaks first.
		if _, err = incoming.ReadString('\n'); err != nil {
			return reply, err
		}
	}
	if _, err = io.WriteString(connection, "TEST\n"); err == nil {
		err = json.NewDecoder(incoming).Decode(&reply)
	}
	return reply, err
}

func isCut(err error) bool {
	return errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE) || errors.Is(err, io.EOF)
}

func (f flow) answerFrom(host string) string { return f.answerWithin(host, 5*time.Second) }

func (f flow) answerWithin(host string, patience time.Duration) string {
	reply, err := f.sendTo(host, patience)
	switch {
	case errors.Is(err, syscall.ECONNREFUSED):
		return closed
	case isCut(err), f.network == "udp" && errors.Is(err, os.ErrDeadlineExceeded):
		return dropped
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return wrongCertificate
	case err != nil:
		return err.Error()
	}
	return appOf(reply.Pod)
}

// awaitSilence waits only briefly for each reply, so a slow machine can only make it pass.
func (g *gateway) awaitSilence(f flow) {
	g.s.Helper()
	g.s.Eventually(func() error {
		if answer := f.answerWithin(g.host(), 500*time.Millisecond); answer != dropped {
			return fmt.Errorf("%v is answered with: %s", f, answer)
		}
		return nil
	})
}

func (g *gateway) ask(f flow) streamReply {
	g.s.Helper()
	reply, err := f.sendTo(g.host(), 5*time.Second)
	g.s.Must(err)
	return reply
}

// tally counts the answers to that many flows.
func (g *gateway) tally(f flow, flows int) map[string]int {
	counts := map[string]int{}
	for range flows {
		counts[f.answerFrom(g.host())]++
	}
	return counts
}
