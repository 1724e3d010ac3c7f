package routing

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/echo"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/node"
	. "troupe/test/sandbox/sandboxtest"
)

func TestBackendsFollowScaling(t *testing.T) {
	s := Shared(t)
	g := s.ServingGateway("shop")
	writes := g.WritesDuring(func() {
		for _, replicas := range []int{4, 2} {
			s.Scale("shop", replicas)
			g.AwaitBackends("shop")
			s.Must(Equal("Pods that answer", len(g.RepliesTo(GET("/shop"))), replicas))
		}
		s.Scale("shop", 0)
		g.AwaitBackends("shop")
		g.ExpectAnswer(GET("/shop"), BadGateway)

		s.Scale("shop", 1)
		g.AwaitAnswer(GET("/shop"), "shop")
	})
	for _, write := range writes {
		s.Must(Contains(write.Path, "/backendSets/"))
	}
}

func TestUnreadyPodGetsNoRequests(t *testing.T) {
	s := Shared(t)
	g := s.ServingGateway("shop")
	s.Scale("shop", 2)
	pod := List(s.Fixture, kube.Pods, "app=shop")[0]
	for _, step := range []struct {
		unready bool
		serving int
	}{{true, 1}, {false, 2}} {
		Patch(s.Fixture, kube.Pods, pod.Name, fmt.Sprintf(`metadata: {annotations: {%s: "%t"}}`, node.UnreadyAnnotation, step.unready))
		s.AwaitEndpoints("shop", step.serving)
		g.AwaitBackends("shop")
		s.Must(Equal("Pods that answer", len(g.RepliesTo(GET("/shop"))), step.serving))
	}
}

func TestNamedTargetPortIsResolvedForEachPod(t *testing.T) {
	s := Shared(t)
	for name, port := range map[string]int{"old": 7001, "new": 7002} {
		s.Apply(`
apiVersion: v1
kind: Pod
metadata: {name: %s, labels: {app: shop}}
spec: {containers: [{name: echo, image: echo, ports: [{name: web, containerPort: %d}, {name: admin, containerPort: 9000}]}]}`, name, port)
	}
	s.ApplySpec("v1", "Service", "shop", "selector: {app: shop}",
		"ports: [{name: back, port: 90, targetPort: admin}, {name: front, port: 80, targetPort: web}]")
	s.AwaitEndpoints("shop", 4)
	g := s.ProgrammedGateway()
	s.ApplyRoute("shop", Rules(
		Rule(Prefix("/"), "shop"),
		"{matches: [{"+Prefix("/admin")+"}], backendRefs: [{name: shop, port: 90}]}",
	)).Await("Programmed=True")

	from := func(pod, port string) echo.Reply {
		return echo.Reply{Status: 200, Namespace: s.Namespace, Pod: pod, Port: port}
	}
	s.Must(Equal("replies", g.RepliesTo(GET("/")), map[echo.Reply]bool{from("old", "7001"): true, from("new", "7002"): true}))
	s.Must(Equal("replies", g.RepliesTo(GET("/admin")), map[echo.Reply]bool{from("old", "9000"): true, from("new", "9000"): true}))
	s.Must(Equal("backend sets", len(g.SetsOf("shop")), 2))
}

func TestEndpointSlicesOfAServiceAreMerged(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop", "blog")
	s.ApplySpec("v1", "Service", "manual", "ports: [{port: 80}]")
	// An endpoint may be in two slices while it moves between them. With no ready condition, it is ready.
	for slice, app := range map[string]string{"a": "shop", "b": "blog", "c": "shop"} {
		s.Apply(`
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: %s, labels: {kubernetes.io/service-name: manual}}
addressType: IPv4
ports: [{name: "", port: 8080}]
endpoints: [{addresses: [%s]}]`, slice, List(s.Fixture, kube.Pods, "app="+app)[0].Status.PodIP)
	}
	g := s.ProgrammedGateway()
	s.RouteTo("manual").Await("Programmed=True")
	s.Must(Equal("Pods that answer", len(g.RepliesTo(GET("/manual"))), 2))

	Delete(s.Fixture, kube.EndpointSlices, "b")
	Delete(s.Fixture, kube.EndpointSlices, "c")
	g.AwaitBackends("manual")
	g.ExpectAnswer(GET("/manual"), "shop")
}

func TestFiftyNewPodsCostTwoWrites(t *testing.T) {
	const writeTime = 6 * time.Second
	s := Exclusive(t)
	g := s.ServingGateway("shop")
	before := len(g.Writes())

	s.Must(s.Sandbox.SetWriteTime(writeTime))
	began := time.Now()
	s.Scale("shop", 51)
	// On a machine so slow that the Pods outlast a write, they are not added "at once".
	allowed := 2 + int(time.Since(began)/writeTime)
	s.Must(s.Sandbox.SetWriteTime(DefaultWriteTime))

	g.AwaitBackends("shop")
	writes := g.Writes()[before:]
	s.Must(Expect(len(writes) <= allowed, "want at most %d writes, got %v", allowed, Summary(writes)))
}

func TestHeadlessServiceIsServed(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop")
	s.Scale("shop", 2)
	ports := "ports: [{name: web, port: 80, targetPort: 8080}]"
	s.ApplySpec("v1", "Service", "headless", "clusterIP: None", "selector: {app: shop}", ports)
	s.ApplySpec("v1", "Service", "manual", "clusterIP: None", ports)
	pods := List(s.Fixture, kube.Pods, "app=shop")
	for family, endpoints := range map[string]string{
		"IPv4": fmt.Sprintf("{addresses: [%s]}, {addresses: [%s], conditions: {ready: false}}", pods[0].Status.PodIP, pods[1].Status.PodIP),
		"IPv6": `{addresses: ["2001:db8::1"]}`,
		"FQDN": "{addresses: [shop.example.com]}",
	} {
		s.Apply(`
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: %s, labels: {kubernetes.io/service-name: manual}}
addressType: %s
ports: [{name: web, port: 8080}]
endpoints: [%s]`, strings.ToLower(family), family, endpoints)
	}
	s.AwaitEndpoints("headless", 2)
	g := s.ProgrammedGateway()
	g.ExpectAnswers([]Conditions{s.RouteTo("headless"), s.RouteTo("manual")}, []Exchange{{GET("/manual"), "shop"}})
	s.Must(Equal("Pods that answer", len(g.RepliesTo(GET("/headless"))), 2))
	s.Must(Equal("backends", g.BackendsOf("manual"), []string{pods[0].Status.PodIP + ":8080"}))
}
