package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"

	"troupe/test/sandbox/cluster"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/demo"
	"troupe/test/sandbox/isolate"
	"troupe/test/sandbox/network"
)

// The ports that `sandbox demo` publishes on the host.
const (
	apiServerPort = iota
	gatewayPort
	controlPort
	consolePort
	publishedPorts
)

func publishedKubeconfig(dir string) string { return filepath.Join(dir, "kubeconfig") }

// publish is the half of `sandbox demo` that runs inside.
func (o options) publish(ctx context.Context, inside isolate.Inside) (int, error) {
	s, err := o.start(ctx, inside)
	if err != nil {
		return 0, err
	}
	apiServer := inside.Ports[apiServerPort]
	if err := s.cluster.WriteAdminKubeconfig(publishedKubeconfig(inside.Dir), apiServer.Addr().String()); err != nil {
		return 0, err
	}
	go network.Forward(apiServer, network.To(cluster.APIServerAddress))
	go network.Forward(inside.Ports[gatewayPort], func() (string, error) { return demo.GatewayAddress(ctx, s.cluster.Admin) })
	go network.Forward(inside.Ports[controlPort], network.To(s.controlAddress))
	go func() { log.Print(http.Serve(inside.Ports[consolePort], s.leadersConsole())) }()
	<-ctx.Done()
	return 0, nil
}

// present is the half that stays on the host, and so can use only what a visitor could.
func (o options) present(ctx context.Context, outside isolate.Outside) error {
	tour := demo.Tour{
		Checkout:     o.checkout,
		Kubeconfig:   publishedKubeconfig(outside.Dir),
		GatewayURL:   fmt.Sprint("http://", outside.Ports[gatewayPort]),
		ConsoleURL:   fmt.Sprint("http://", outside.Ports[consolePort]),
		Control:      control.Client(fmt.Sprint("http://", outside.Ports[controlPort])),
		Logs:         o.logsOf(outside.Dir),
		WithFallback: o.withFallback,
		FromImage:    o.image != nil,
		WithEC2:      o.withEC2,
		Once:         o.once,
		Out:          os.Stdout,
	}
	if !tour.AwaitSandbox() {
		return nil // The other half has said why.
	}
	err := tour.Run(ctx)
	if err != nil && ctx.Err() == nil {
		printControllerLogs(tour.Logs)
	}
	return err
}
