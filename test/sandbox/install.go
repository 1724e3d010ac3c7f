package main

import (
	"context"
	"fmt"
	"strings"

	"troupe/test/sandbox/cluster"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
)

var namespaceManifest = fmt.Sprintf(`
apiVersion: v1
kind: Namespace
metadata: {name: %s}`, control.Namespace)

var configManifest = fmt.Sprintf(`
apiVersion: oke-gateway-api.jenyay.io/v1
kind: GatewayConfig
metadata: {name: sandbox}
spec: {compartmentId: %s, subnetIds: [%s], allowOverrides: true}`, control.CompartmentID, control.SubnetID)

func classManifest(name, controllerName string) string {
	return fmt.Sprintf(`
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: %s}
spec:
  controllerName: %s
  parametersRef: {group: oke-gateway-api.jenyay.io, kind: GatewayConfig, name: sandbox, namespace: %s}`,
		name, controllerName, control.Namespace)
}

func (s *sandbox) renderChart() (string, error) {
	return s.checkout.RenderChart(control.Namespace, append(s.fallbackValues(),
		fmt.Sprint("--set=ec2.enabled=", s.withEC2), fmt.Sprint("--set=takeover.enabled=", s.takesOver))...)
}

// install does what an administrator would: the Gateway API, the chart, and classes that need no more config.
func (s *sandbox) install(ctx context.Context) error {
	if s.isEmpty {
		return nil
	}
	gatewayAPI, err := s.checkout.GatewayAPICRDs()
	if err != nil {
		return err
	}
	chart, err := s.renderChart()
	if err != nil {
		return err
	}
	objects, err := kube.Parse(strings.Join([]string{
		gatewayAPI,
		namespaceManifest,
		chart,
		configManifest,
		classManifest(control.Class, control.ControllerName),
		classManifest(control.NetworkClass, "oke-gateway-api.jenyay.io/network-load-balancer"),
	}, "\n---\n"))
	if err != nil {
		return err
	}
	if err := cluster.InstallCRDs(ctx, s.cluster.Admin, objects); err != nil {
		return err
	}
	return cluster.InstallRest(ctx, s.cluster.Admin, control.Namespace, objects)
}
