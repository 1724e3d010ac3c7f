package demo

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"troupe/test/sandbox/echo"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/poll"
)

const (
	requestPause = 10 * time.Millisecond
	// Requests go on for this long after the old Pods have gone, since a load balancer that lags still sends to them.
	timeAfterRollout = 2 * time.Second
)

func (t *Tour) rollUnderRequests(ctx context.Context) error {
	t.heading("Rolling Deployment " + appName + ", which has no readiness gate and no preStop hook, under requests")
	old, err := t.awaitPods(ctx, nil)
	if err != nil {
		return err
	}
	requesting, stop := context.WithCancel(ctx)
	var client sync.WaitGroup
	var sent tally
	client.Go(func() { sent = t.requestUntil(requesting) })
	err = kube.Deployments.In(t.client, namespace).Patch(ctx, appName, "spec: {template: {metadata: {annotations: {release: next}}}}")
	if err == nil {
		_, err = t.awaitPods(ctx, old)
		poll.Sleep(ctx, timeAfterRollout)
	}
	stop()
	client.Wait()
	t.say("%d requests reached %d Pods, and %d failed", sent.requests, len(sent.pods), len(sent.failures))
	return errors.Join(append(sent.failures, err)...)
}

// awaitPods returns the names of the app's Pods once all serve, and none of the old ones is left.
func (t *Tour) awaitPods(ctx context.Context, old []string) (names []string, err error) {
	err = poll.Until(ctx, stepTimeout, func() error {
		pods, err := kube.Pods.In(t.client, namespace).List(ctx, "app="+appName)
		if err != nil {
			return err
		}
		names = nil
		for _, pod := range pods {
			if slices.Contains(old, pod.Name) || !isReady(pod) {
				return fmt.Errorf("Pod %s is old, or not ready", pod.Name)
			}
			names = append(names, pod.Name)
		}
		return nil
	})
	return names, err
}

func isReady(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

type tally struct {
	requests int
	pods     map[string]bool
	failures []error
}

func (t *Tour) requestUntil(ctx context.Context) tally {
	sent := tally{pods: map[string]bool{}}
	for running := true; running; running = poll.Sleep(ctx, requestPause) {
		sent.requests++
		if reply, err := echo.Get(t.GatewayURL + samplePath); err != nil || reply.Status != http.StatusOK {
			sent.failures = append(sent.failures, fmt.Errorf("GET %s answered %d (error: %v)", samplePath, reply.Status, err))
		} else {
			sent.pods[reply.Pod] = true
		}
	}
	return sent
}
