package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/echo"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/pki"
	"troupe/test/sandbox/sandboxtest"
)

// This file is the benchmark `gateway`: what a new Gateway takes until it answers.

const (
	mostFirstWrites = 3

	appManifest = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s}
spec:
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec: {containers: [{name: echo, image: echo, ports: [{containerPort: 8000}]}]}
---
apiVersion: v1
kind: Service
metadata: {name: %[1]s}
spec: {selector: {app: %[1]s}, ports: [{port: 8000}]}`

	newGatewayManifest = `
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: web}
spec: {gatewayClassName: ` + control.Class + `, listeners: [{name: http, protocol: HTTP, port: 80}, %s]}`

	secureListener = "{name: %[1]s, protocol: HTTPS, port: 443, hostname: %[1]s.test, tls: {certificateRefs: [{name: %[1]s}]}}"
)

// newGateway has a hostname for each certificate, and a Deployment for each route.
type newGateway struct {
	*rig
	authority *pki.Authority
	client    *http.Client
	began     time.Time
}

func measureNewGateway(r *rig) ([]figure, error) {
	r.WriteTime = r.RealWriteTime
	g := &newGateway{rig: r, authority: pki.NewAuthority("bench")}
	if err := inOrder(func() error { return r.sandbox.SetWriteTime(r.WriteTime) }, g.deployApps, g.applyAtOnce, g.awaitAddress); err != nil {
		return nil, err
	}
	overHTTP, overHTTPS, err := g.awaitAnswers()
	if err := errors.Join(err, r.awaitQuiet()); err != nil {
		return nil, err
	}
	writes, err := r.writesSince(g.began)
	accepted := slices.DeleteFunc(slices.Clone(writes), func(w oci.Write) bool { return w.Status/100 != 2 })
	return slices.Concat(
		g.figuresUntil("the first answer over HTTP", slices.MinFunc(overHTTP, time.Time.Compare), accepted),
		g.figuresUntil("the first answer over HTTPS", slices.MinFunc(overHTTPS, time.Time.Compare), accepted),
		g.figuresUntil("every route answers over HTTP", slices.MaxFunc(overHTTP, time.Time.Compare), accepted),
		g.figuresUntil("every route answers over HTTPS", slices.MaxFunc(overHTTPS, time.Time.Compare), accepted),
		[]figure{
			measured("writes until they cease", asCount, noTarget, float64(len(accepted))),
			measured("writes that OCI refused", asCount, 0, float64(len(writes)-len(accepted))),
		}), err
}

// figuresUntil leaves out a write that was too recent to have ended, since the answer did not wait for it.
func (g *newGateway) figuresUntil(what string, moment time.Time, writes []oci.Write) []figure {
	ended := slices.DeleteFunc(slices.Clone(writes), func(w oci.Write) bool { return w.Time.Add(g.WriteTime).After(moment) })
	return []figure{
		measured("writes until "+what, asCount, mostFirstWrites, float64(len(ended))),
		measured("time until "+what, inSeconds, noTarget, moment.Sub(g.began).Seconds()),
	}
}

func hostName(number int) string { return fmt.Sprint("host", number) }

func (g *newGateway) hostOf(route int) string { return hostName(route%g.NewCertificates) + ".test" }

func (g *newGateway) deployApps() error {
	if err := inParallel(g.NewRoutes, func(app int) error { return g.apply(appManifest, serviceName(app)) }); err != nil {
		return err
	}
	return g.await(func() error {
		found, err := kube.EndpointSlices.In(g.kube, namespace).List(g.ctx, "endpointslice.kubernetes.io/managed-by=endpointslice-controller.k8s.io")
		ready := 0
		for _, slice := range found {
			if len(slice.Endpoints) > 0 && *slice.Endpoints[0].Conditions.Ready {
				ready++
			}
		}
		return errors.Join(err, sandboxtest.Equal("Services with a ready Pod", ready, g.NewRoutes))
	})
}

// applyAtOnce uses kubectl, with the Gateway first. That is the worst order, since the rest is missing when the Gateway is seen.
func (g *newGateway) applyAtOnce() error {
	manifests := []string{fmt.Sprintf(newGatewayManifest, listOf(g.NewCertificates, func(host int) string { return fmt.Sprintf(secureListener, hostName(host)) }))}
	for host := range g.NewCertificates {
		manifests = append(manifests, tlsSecret(hostName(host), g.authority, g.hostOf(host)))
	}
	for route := range g.NewRoutes {
		rules := fmt.Sprintf("[{matches: [{path: {value: /%s}}], backendRefs: [{name: %s, port: 8000}]}]", routeName(route), serviceName(route))
		manifests = append(manifests, fmt.Sprintf(crowdRouteManifest, routeName(route), onTroupe, g.hostOf(route), rules))
	}
	kubectl := exec.Command("kubectl", "apply", "-f", "-")
	kubectl.Stdin, kubectl.Stderr = strings.NewReader(strings.Join(manifests, "\n---")), os.Stderr
	g.began = time.Now()
	return kubectl.Run()
}

// awaitAddress asks OCI and not the Gateway's status, which may tell of the address later than it works.
func (g *newGateway) awaitAddress() error {
	return g.await(func() error {
		all, err := g.sandbox.LoadBalancers()
		if len(all) == 0 || len(all[0].IpAddresses) == 0 {
			return errors.Join(err, errors.New("no load balancer has an address"))
		}
		dial := func(ctx context.Context, network, target string) (net.Conn, error) {
			_, port, _ := net.SplitHostPort(target)
			return new(net.Dialer).DialContext(ctx, network, net.JoinHostPort(*all[0].IpAddresses[0].IpAddress, port))
		}
		g.client = &http.Client{Timeout: requestTimeout, Transport: &http.Transport{DialContext: dial, TLSClientConfig: g.authority.ClientConfig()}}
		return nil
	})
}

// awaitAnswers gives the time of each route's first answer from its own Pod, under its own certificate.
func (g *newGateway) awaitAnswers() (overHTTP, overHTTPS []time.Time, err error) {
	answered := map[string][]time.Time{"http": make([]time.Time, g.NewRoutes), "https": make([]time.Time, g.NewRoutes)}
	err = g.await(func() (complaint error) {
		for scheme, times := range answered {
			for route := range times {
				if !times[route].IsZero() {
					continue
				}
				if err := g.checkAnswer(scheme, route); err != nil {
					complaint = err
				} else {
					times[route] = time.Now()
				}
			}
		}
		return complaint
	})
	return answered["http"], answered["https"], err
}

func (g *newGateway) checkAnswer(scheme string, route int) error {
	url := fmt.Sprintf("%s://%s/%s", scheme, g.hostOf(route), routeName(route))
	response, err := g.client.Get(url)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var reply echo.Reply
	err = json.NewDecoder(response.Body).Decode(&reply)
	return sandboxtest.Expect(err == nil && strings.HasPrefix(reply.Pod, serviceName(route)+"-"), "%s answers %s, from the Pod %q", url, response.Status, reply.Pod)
}
