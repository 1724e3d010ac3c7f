package main

import (
	"errors"
	"fmt"
	"time"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/sandboxtest"
)

const (
	podServiceManifest = `
apiVersion: v1
kind: Service
metadata: {name: pods}
spec: {selector: {app: pods}, ports: [{port: 8000}]}`

	lingeringPodManifest = `
apiVersion: v1
kind: Pod
metadata: {name: %s, labels: {app: pods}}
spec:
  terminationGracePeriodSeconds: 70
  containers: [{name: echo, image: echo, ports: [{containerPort: 8000}], lifecycle: {preStop: {sleep: {seconds: 60}}}}]`
)

func podName(pod int) string { return fmt.Sprint("pod", pod) }

func measureDrain(r *rig) (figures []figure, err error) {
	s, err := r.openSite(0, 1, 1)
	if err != nil {
		return nil, err
	}
	// One Pod stays, since the last is not drained.
	if err := s.servePods(2*r.Runs + 1); err != nil {
		return nil, err
	}
	pod := 0
	for _, state := range []struct {
		name  string
		enter func() error
	}{{"idle load balancer", func() error { return nil }}, {"a write just begun", s.startAWrite}} {
		name := "Pod deleted to drain in effect, " + state.name
		took := measured(name, inSeconds, noTarget)
		if err := took.sample(r.Runs, func() (float64, error) { pod++; return s.timeDrain(podName(pod), state.enter) }); err != nil {
			return nil, err
		}
		inWriteTimes := measured(name+", in write times", asMean, noTarget)
		for _, seconds := range took.Samples {
			inWriteTimes.Samples = append(inWriteTimes.Samples, seconds/r.WriteTime.Seconds())
		}
		figures = append(figures, took, inWriteTimes)
	}
	return figures, nil
}

func (s *site) servePods(count int) error {
	if err := errors.Join(
		inParallel(count, func(pod int) error { return create(s.rig, kube.Pods, s.namespace, lingeringPodManifest, podName(pod)) }),
		create(s.rig, kube.Services, s.namespace, podServiceManifest),
		create(s.rig, kube.HTTPRoutes, s.namespace, exactRouteManifest, "pods", rulesOf("/pods", "pods")),
	); err != nil {
		return err
	}
	return s.awaitCloud(func(lb sdk.LoadBalancer) error {
		return sandboxtest.Equal("Pods registered", len(backendsFor(lb, "/pods")), count)
	})
}

func (s *site) timeDrain(name string, enterState func() error) (float64, error) {
	pods := kube.Pods.In(s.kube, s.namespace)
	pod, err := pods.Get(s.ctx, name)
	if err := errors.Join(err, inOrder(s.awaitQuiet, enterState)); err != nil {
		return 0, err
	}
	deleted := time.Now()
	if err := pods.Delete(s.ctx, name); err != nil {
		return 0, err
	}
	seconds, err := s.secondsUntil(deleted, func() error { return s.awaitDrain(pod.Status.PodIP) })
	if err != nil {
		return 0, err
	}
	// Its removal must not fall into the next sample.
	return seconds, errors.Join(
		pods.Dynamic.Delete(s.ctx, name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))}),
		s.awaitCloud(func(lb sdk.LoadBalancer) error {
			return sandboxtest.Expect(findBackend(lb, pod.Status.PodIP) == nil, "OCI still holds %s", name)
		}))
}

func (s *site) awaitDrain(address string) error {
	var backend *sdk.Backend
	err := s.awaitCloud(func(lb sdk.LoadBalancer) error {
		backend = findBackend(lb, address)
		return sandboxtest.Expect(backend == nil || *backend.Drain, "%s is still active", address)
	})
	if err == nil && backend == nil {
		return fmt.Errorf("%s was removed without a drain", address)
	}
	return err
}
