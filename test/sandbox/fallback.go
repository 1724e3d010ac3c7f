package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/node"
	"troupe/test/sandbox/poll"
	"troupe/test/sandbox/process"
)

// fallbackValues scale the least time that the proxy drains for to the emulator's write time.
func (o options) fallbackValues() []string {
	if !o.withFallback {
		return []string{"--set=fallback.enabled=false"}
	}
	drainTime := cmp.Or(os.Getenv("TROUPE_PROXY_DRAIN_TIME"), (5*time.Second + 3*o.writeTime).String())
	return []string{"--set=fallback.enabled=true", "--set-string=settings.proxy-drain-time=" + drainTime}
}

// fallbackEnvironment tells a --controller, which does not get the chart's arguments.
func (o options) fallbackEnvironment() []string {
	if !o.withFallback || o.controller == "" {
		return nil
	}
	return []string{"TROUPE_FALLBACK=true"}
}

// startFallback waits for the Pods only if there is a leader to issue their certificate.
func (s *sandbox) startFallback(ctx context.Context) error {
	if !s.withFallback {
		return nil
	}
	deployment, err := s.applyProxyDeployment(ctx)
	if err != nil || s.replicaCount == 0 {
		return err
	}
	return poll.Until(ctx, readyTimeout, func() error {
		pods, err := kube.Pods.In(s.cluster.Admin, control.Namespace).List(ctx, control.FallbackPods)
		if err != nil || len(pods) < int(*deployment.Spec.Replicas) {
			return cmp.Or(err, fmt.Errorf("it has %d Pods", len(pods)))
		}
		for _, pod := range pods {
			if !node.HasCondition(pod, corev1.PodReady) {
				return fmt.Errorf("%s is not ready: %v", pod.Name, pod.Status.ContainerStatuses)
			}
		}
		return nil
	})
}

func (s *sandbox) applyProxyDeployment(ctx context.Context) (*appsv1.Deployment, error) {
	chart, err := s.renderChart()
	if err != nil {
		return nil, err
	}
	objects, err := kube.Parse(chart)
	if err != nil {
		return nil, err
	}
	for _, object := range objects {
		if object.GetKind() == "Deployment" && object.GetName() == control.Fallback {
			deployment, err := kube.Decode[appsv1.Deployment](object)
			return deployment, errors.Join(err, s.cluster.Admin.ApplyObject(ctx, control.Namespace, object))
		}
	}
	return nil, errors.New("the chart has no Deployment " + control.Fallback)
}

func (s *sandbox) proxyPrograms() (troupe, haproxy string, err error) {
	troupe, unbuilt := s.troupePath()
	haproxy, missing := s.checkout.Tool("haproxy")
	return troupe, haproxy, errors.Join(unbuilt, missing)
}

func printProxyLogs(logs process.Logs) {
	logs.PrintTails(os.Stderr, "pods/*-fallback-*_proxy", tailLines)
}
