package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"troupe/test/sandbox/control"
)

// This file is the benchmark `plan`, which needs no sandbox.

const (
	planRow  = "CPU"
	planRuns = 3
	// mostPlanSeconds is the target for 10,000 routes, and mostPlanGrowth that for ten times the routes.
	mostPlanSeconds, mostPlanGrowth = 5, 12

	plannedGatewayManifest = `
apiVersion: oke-gateway-api.jenyay.io/v1
kind: GatewayConfig
metadata: {name: web, namespace: default}
spec: {compartmentId: ` + control.CompartmentID + `, subnetIds: [` + control.SubnetID + `]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: ` + className + `}
spec:
  controllerName: ` + control.ControllerName + `
  parametersRef: {group: oke-gateway-api.jenyay.io, kind: GatewayConfig, name: web, namespace: default}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: web}
spec: {gatewayClassName: ` + className + `, listeners: [{name: http, protocol: HTTP, port: 80}]}`
)

func comparePlans(l *launcher) (figures []figure, err error) {
	for _, with := range []setup{onDefaults, withHeaders} {
		var orders []order
		for _, routes := range l.plan.Manifests {
			o := order{Trial: "plan", Routes: routes, setup: with}
			rows, err := l.measurePlan(o)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", o, err)
			}
			figures, orders = append(figures, under(o.title(), rows)...), append(orders, o)
		}
		figures = append(figures, growths(figures, orders, planRow, mostPlanGrowth)...)
	}
	return figures, nil
}

// measurePlan leaves the manifests beside the logs, for a profiler.
func (l *launcher) measurePlan(o order) ([]figure, error) {
	dir := l.store.logsOf(o)
	file := filepath.Join(dir, "manifests.yaml")
	if err := inOrder(func() error { return os.MkdirAll(dir, 0o755) }, func() error { return os.WriteFile(file, plannedManifests(o), 0o644) }); err != nil {
		return nil, err
	}
	cpu := measured(planRow, inSeconds, mostPlanSeconds)
	for range min(planRuns, l.plan.Runs) {
		command := exec.Command(l.troupe, "plan", "--fallback=true", "-f", file)
		command.Env, command.Stderr = environmentWithoutSettings(), os.Stderr
		output, err := command.Output()
		if err != nil || !bytes.Contains(output, []byte(routeName(o.Routes-1))) {
			return nil, fmt.Errorf("`troupe plan -f %s` does not accept every route (%v)", file, command.ProcessState)
		}
		ended := command.ProcessState
		cpu.Samples = append(cpu.Samples, (ended.UserTime() + ended.SystemTime()).Seconds())
	}
	return []figure{cpu}, nil
}

func plannedManifests(o order) []byte {
	manifests := []string{plannedGatewayManifest}
	routes, services := crowdOf(o.Routes, o.SetsHeaders)
	for service := range services {
		manifests = append(manifests, fmt.Sprintf(bareServiceManifest, serviceName(service)))
	}
	for _, route := range routes {
		manifests = append(manifests, route.manifest(onTroupe))
	}
	return []byte(strings.Join(manifests, "\n---"))
}
