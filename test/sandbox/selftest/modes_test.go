package selftest

import (
	"context"
	"net"
	"net/http"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/gateway-api-conformance-images/echo-basic/grpcechoserver"

	"troupe/test/sandbox/echo"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/pki"
	. "troupe/test/sandbox/sandboxtest"
)

const backendHost = "backend.example.com"

func TestVariablesComeFromTheDownwardAPI(t *testing.T) {
	f := parallel(t)
	applyPod(f, `env: [
    {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}},
    {name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: status.podIP}}}]`, "nodeName: node-2")
	address := awaitCondition(f, corev1.PodReady, true).Status.PodIP
	reply, err := echo.Get("http://" + address + ":3000")
	f.Must(err)
	f.Must(Equal("reply", reply, echo.Reply{Status: 200, Pod: "node-2", Namespace: address, Port: "3000"}))
}

func TestPodWaitsForItsVolumesThenServesTLS(t *testing.T) {
	f := parallel(t)
	applyTLSPod(f, `{name: TLS_SERVER_PRIVKEY, value: /etc/tls/private/key}`)
	var pod *corev1.Pod
	f.Eventually(func() error {
		pod = Get(f, kube.Pods, "one")
		return Expect(len(pod.Status.ContainerStatuses) > 0, "no container has a status")
	})
	f.Must(Contains(pod.Status.ContainerStatuses[0].State.Waiting.Message, `"certificate" not found`))

	trust := applyCertificate(f).ClientConfig()
	trust.ServerName = backendHost
	address := awaitCondition(f, corev1.PodReady, true).Status.PodIP
	f.Must(Equal("answer", ask(f, &http.Transport{TLSClientConfig: trust}, "https://"+address+":8443"), "HTTP/1.1 200 OK"))
}

func TestPodServesH2C(t *testing.T) {
	f := parallel(t)
	applyPod(f, `ports: [{containerPort: 9000}], env: [{name: H2C_PORT, value: "9000"}]`, "")
	address := awaitCondition(f, corev1.PodReady, true).Status.PodIP
	protocols := new(http.Protocols)
	protocols.SetUnencryptedHTTP2(true)
	f.Must(Equal("answer", ask(f, &http.Transport{Protocols: protocols}, "http://"+address+":9000"), "HTTP/2.0 200 OK"))
}

func TestPodServesGRPCWithAndWithoutTLS(t *testing.T) {
	f := parallel(t)
	trust := applyCertificate(f).ClientConfig()
	trust.ServerName = backendHost
	applyTLSPod(f, `{name: TLS_SERVER_PRIV_KEY, value: /etc/tls/private/key}, {name: GRPC_ECHO_SERVER, value: "1"}`)
	address := awaitCondition(f, corev1.PodReady, true).Status.PodIP
	for port, security := range map[string]credentials.TransportCredentials{"3000": insecure.NewCredentials(), "8443": credentials.NewTLS(trust)} {
		connection, err := grpc.NewClient(net.JoinHostPort(address, port), grpc.WithTransportCredentials(security), grpc.WithNoProxy())
		f.Must(err)
		defer connection.Close()
		reply, err := grpcechoserver.NewGrpcEchoClient(connection).Echo(f.Ctx, &grpcechoserver.EchoRequest{})
		f.Must(err)
		f.Must(Equal("Pod", reply.GetAssertions().GetContext().GetPod(), "one"))
	}
}

func TestPodEchoesTCPAndUDP(t *testing.T) {
	for transport, test := range map[string]struct{ container, port, answer string }{
		// One of the suite's Pods is broken on purpose, by declaring a port that it does not open.
		"tcp": {`ports: [{containerPort: 3000}], env: [{name: TCP_ECHO_SERVER, value: "1"}, {name: TCP_PORT, value: "3333"}]`, ":3333", "TCP"},
		"udp": {`ports: [{containerPort: 8080, protocol: UDP}], env: [{name: UDP_ECHO_SERVER, value: "1"}]`, ":8080", `"pod":"one"`},
	} {
		t.Run(transport, func(t *testing.T) {
			f := parallel(t)
			applyPod(f, test.container, "")
			address := awaitCondition(f, corev1.PodReady, true).Status.PodIP
			f.Eventually(func() error { return Contains(firstAnswer(transport, address+test.port), test.answer) })
			f.Must(Contains(firstAnswer("tcp", address+":3000"), "refused"))
		})
	}
}

// firstAnswer returns the text of an error, if there is one.
func firstAnswer(transport, address string) string {
	connection, err := net.Dial(transport, address)
	if err != nil {
		return err.Error()
	}
	defer connection.Close()
	_ = connection.SetDeadline(time.Now().Add(time.Second))
	_, _ = connection.Write([]byte("PING\n")) // The read fails too.
	answer := make([]byte, 1024)
	length, err := connection.Read(answer)
	if err != nil {
		return err.Error()
	}
	return string(answer[:length])
}

func TestDNSPodAnswersByItself(t *testing.T) {
	f := parallel(t)
	f.Apply(`{apiVersion: v1, kind: Pod, metadata: {name: one}, spec: {containers: [{name: dns, image: coredns/coredns}]}}`)
	address := awaitCondition(f, corev1.PodReady, true).Status.PodIP
	resolver := net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("udp", address+":53")
	}}
	found, err := resolver.LookupHost(f.Ctx, "shop.example.com.")
	f.Must(err)
	f.Must(Equal("addresses", found, []string{address}))
}

// applyTLSPod takes its certificate from a whole ConfigMap, and its key from an item of a Secret, mounted within that.
func applyTLSPod(f *Fixture, variables string) {
	f.Helper()
	applyPod(f, `ports: [{containerPort: 8443}],
    env: [{name: TLS_SERVER_CERT, value: /etc/tls/tls.crt}, `+variables+`],
    volumeMounts: [{name: key, mountPath: /etc/tls/private}, {name: certificate, mountPath: /etc/tls/}]`, `volumes:
    - {name: certificate, configMap: {name: certificate}}
    - {name: key, secret: {secretName: key, items: [{key: tls.key, path: key}]}}
    - {name: spare, secret: {secretName: absent, optional: true}}`)
}

func applyCertificate(f *Fixture) *pki.Authority {
	f.Helper()
	authority := pki.NewAuthority("Backends")
	issued := authority.Issue(backendHost)
	f.Apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: certificate}, data: {tls.crt: %q}}`, pki.CertificatePEM(issued.Certificate[0]))
	f.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {tls.key: %q}}`, pki.KeyPEM(issued.PrivateKey))
	return authority
}

func ask(f *Fixture, transport *http.Transport, url string) string {
	f.Helper()
	response, err := (&http.Client{Transport: transport}).Get(url)
	f.Must(err)
	response.Body.Close()
	return response.Proto + " " + response.Status
}
