package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"troupe/test/sandbox/echo"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/node"
	. "troupe/test/sandbox/sandboxtest"
)

func TestBackendsFollowScaling(t *testing.T) {
	s := shared(t)
	g := s.servingGateway("shop")
	writes := g.writesDuring(func() {
		for _, replicas := range []int{4, 2} {
			s.Scale("shop", replicas)
			g.awaitBackends("shop")
			s.Must(Equal("Pods that answer", len(g.repliesTo(get("/shop"))), replicas))
		}
		s.Scale("shop", 0)
		g.awaitBackends("shop")
		g.expectAnswer(get("/shop"), badGateway)

		s.Scale("shop", 1)
		g.awaitAnswer(get("/shop"), "shop")
	})
	s.Must(Equal("kinds of write", slices.Compact(summary(writes)), []string{"PUT backendSets"}))
}

func TestUnreadyPodGetsNoRequests(t *testing.T) {
	s := shared(t)
	g := s.servingGateway("shop")
	s.Scale("shop", 2)
	pod := List(s.Fixture, kube.Pods, "app=shop")[0]
	for _, step := range []struct {
		unready bool
		serving int
	}{{true, 1}, {false, 2}} {
		Patch(s.Fixture, kube.Pods, pod.Name, fmt.Sprintf(`metadata: {annotations: {%s: "%t"}}`, node.UnreadyAnnotation, step.unready))
		s.AwaitEndpoints("shop", step.serving)
		g.awaitBackends("shop")
		s.Must(Equal("Pods that answer", len(g.repliesTo(get("/shop"))), step.serving))
	}
}

func TestNamedTargetPortIsResolvedForEachPod(t *testing.T) {
	s := shared(t)
	for name, port := range map[string]int{"old": 7001, "new": 7002} {
		s.Apply(`
apiVersion: v1
kind: Pod
metadata: {name: %s, labels: {app: shop}}
spec: {containers: [{name: echo, image: echo, ports: [{name: web, containerPort: %d}, {name: admin, containerPort: 9000}]}]}`, name, port)
	}
	s.applySpec("v1", "Service", "shop", "selector: {app: shop}",
		"ports: [{name: back, port: 90, targetPort: admin}, {name: front, port: 80, targetPort: web}]")
	s.AwaitEndpoints("shop", 4)
	g := s.programmedGateway()
	s.applyRoute("shop", rules(
		rule(prefix("/"), "shop"),
		"{matches: [{"+prefix("/admin")+"}], backendRefs: [{name: shop, port: 90}]}",
	)).await("Programmed=True")

	from := func(pod, port string) echo.Reply {
		return echo.Reply{Status: 200, Namespace: s.Namespace, Pod: pod, Port: port}
	}
	s.Must(Equal("replies", g.repliesTo(get("/")), map[echo.Reply]bool{from("old", "7001"): true, from("new", "7002"): true}))
	s.Must(Equal("replies", g.repliesTo(get("/admin")), map[echo.Reply]bool{from("old", "9000"): true, from("new", "9000"): true}))
	s.Must(Equal("backend sets", len(g.setsOf("shop")), 2))
}

func TestEndpointSlicesOfAServiceAreMerged(t *testing.T) {
	s := shared(t)
	s.Deploy("shop", "blog")
	s.applySpec("v1", "Service", "manual", "ports: [{port: 80}]")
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
	g := s.programmedGateway()
	s.routeTo("manual").await("Programmed=True")
	s.Must(Equal("Pods that answer", len(g.repliesTo(get("/manual"))), 2))

	Delete(s.Fixture, kube.EndpointSlices, "b")
	Delete(s.Fixture, kube.EndpointSlices, "c")
	g.awaitBackends("manual")
	g.expectAnswer(get("/manual"), "shop")
}

func TestFiftyNewPodsCostTwoWrites(t *testing.T) {
	const writeTime = 6 * time.Second
	s := exclusive(t)
	g := s.servingGateway("shop")
	before := len(g.writes())

	s.Must(s.Sandbox.SetWriteTime(writeTime))
	began := time.Now()
	s.Scale("shop", 51)
	// On a machine so slow that the Pods outlast a write, they are not added "at once".
	allowed := 2 + int(time.Since(began)/writeTime)
	s.Must(s.Sandbox.SetWriteTime(defaultWriteTime))

	g.awaitBackends("shop")
	writes := g.writes()[before:]
	s.Must(Expect(len(writes) <= allowed, "want at most %d writes, got %v", allowed, summary(writes)))
}

func TestHeadlessServiceIsServed(t *testing.T) {
	s := shared(t)
	s.Deploy("shop")
	s.Scale("shop", 2)
	ports := "ports: [{name: web, port: 80, targetPort: 8080}]"
	s.applySpec("v1", "Service", "headless", "clusterIP: None", "selector: {app: shop}", ports)
	s.applySpec("v1", "Service", "manual", "clusterIP: None", ports)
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
	g := s.programmedGateway()
	g.expectAnswers([]conditions{s.routeTo("headless"), s.routeTo("manual")}, []exchange{{get("/manual"), "shop"}})
	s.Must(Equal("Pods that answer", len(g.repliesTo(get("/headless"))), 2))
	s.Must(Equal("backends", g.backendsOf("manual"), []string{pods[0].Status.PodIP + ":8080"}))
}
