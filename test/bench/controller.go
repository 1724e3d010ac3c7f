package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/sandboxtest"
)

// This file is the one replica that a trial measures: Troupe or the peer.

const (
	className     = "bench"
	classManifest = `
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: %s}
spec: {controllerName: %s}`
)

// prepareController returns once the controller has accepted its class.
func (r *rig) prepareController() error {
	r.config = schema.GroupVersionKind{Group: "oke-gateway-api.jenyay.io", Version: "v1", Kind: configKind}
	name, prepare := control.ControllerName, r.limitRate
	if r.Peer.isGiven() {
		// The limit is a guess, so it is not held against the peer.
		name, prepare = r.Peer.ControllerName, r.installPeer
	}
	if err := inOrder(r.findController, prepare, func() error { return r.apply(classManifest, className, name) }); err != nil {
		return err
	}
	return r.await(func() error {
		class, err := kube.GatewayClasses.In(r.kube, "").Get(r.ctx, className)
		if err != nil {
			return err
		}
		return sandboxtest.Expect(meta.IsStatusConditionTrue(class.Status.Conditions, "Accepted"), "%s has not accepted its class", name)
	})
}

func (r *rig) findController() error {
	replicas, err := r.sandbox.Replicas()
	if err == nil {
		r.controller = replicas[0]
	}
	return err
}

func (r *rig) startController() error {
	return errors.Join(r.sandbox.StartReplica(r.controller.Name), r.findController())
}

// checkSameProcess keeps a crash, which the sandbox would hide by a restart, from passing for a result.
func (r *rig) checkSameProcess() error {
	measuredPID := r.controller.PID
	if err := r.findController(); err != nil {
		return err
	}
	return sandboxtest.Expect(r.controller.PID == measuredPID, "the controller has died")
}

// usage is what the controller's process has taken so far.
type usage struct {
	cpu                  time.Duration
	residentMiB, peakMiB float64
	openFiles            float64
}

func (r *rig) usage() (usage, error) {
	dir := fmt.Sprint("/proc/", r.controller.PID)
	status, statusErr := os.ReadFile(dir + "/status")
	files, filesErr := os.ReadDir(dir + "/fd")
	cpu, clockErr := cpuOf(r.controller.PID)
	return usage{
		cpu: cpu, openFiles: float64(len(files)),
		residentMiB: mebibytes(string(status), "VmRSS:"), peakMiB: mebibytes(string(status), "VmHWM:"),
	}, errors.Join(statusErr, filesErr, clockErr)
}

func (r *rig) controllerClock() (time.Duration, error) { return cpuOf(r.controller.PID) }

func mebibytes(status, field string) (kibibytes float64) {
	_, value, _ := strings.Cut(status, field)
	_, _ = fmt.Sscan(value, &kibibytes)
	return kibibytes / 1024
}

// metricAt adds up one of Troupe's metrics over its labels.
func metricAt(baseURL, name string) (total float64, err error) {
	_, page, err := control.Client(baseURL).Call(http.MethodGet, "/metrics", nil)
	for line := range strings.Lines(string(page)) {
		if strings.HasPrefix(line, name+"{") {
			value, parseErr := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndex(line, " "):]), 64)
			total, err = total+value, errors.Join(err, parseErr)
		}
	}
	return total, errors.Join(err, sandboxtest.Expect(strings.Contains(string(page), "\n"+name+"{"), "the metrics lack %s", name))
}
