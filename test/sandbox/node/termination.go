package node

import (
	"context"
	"regexp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"troupe/test/sandbox/kube"
)

// A kubelet leaves a process this long after SIGTERM, even if its hook has used up the grace period.
const shortestGrace = 2 * time.Second

var sleepCommand = regexp.MustCompile(`^(?:(?:\S*/)?(?:ba)?sh -c )?(?:\S*/)?sleep ([0-9.]+)s?$`)

// preStopTime is how long the container's hook takes. There is no image in which to run any but a sleep.
func preStopTime(spec corev1.Container) time.Duration {
	if spec.Lifecycle == nil || spec.Lifecycle.PreStop == nil {
		return 0
	}
	switch hook := spec.Lifecycle.PreStop; {
	case hook.Sleep != nil:
		return time.Duration(hook.Sleep.Seconds) * time.Second
	case hook.Exec != nil:
		if match := sleepCommand.FindStringSubmatch(strings.Join(hook.Exec.Command, " ")); match != nil {
			duration, _ := time.ParseDuration(match[1] + "s") // As sleep itself, it ends at once if that is no number.
			return duration
		}
	}
	return 0
}

// terminate takes a deleted Pod one step on, as a kubelet does. The Pod stays Ready while its hooks run.
func (w *worker) terminate(ctx context.Context, pods kube.Objects[corev1.Pod], pod *corev1.Pod) error {
	if w.deletionSeen.IsZero() {
		w.deletionSeen = time.Now()
	}
	grace, reported := time.Duration(*pod.DeletionGracePeriodSeconds)*time.Second, pod.DeepCopy()
	if w.stopContainersPastTheirHooks(grace) {
		w.describeContainers(reported)
		return reportStatus(ctx, pods, pod, reported)
	}
	setEndedStatus(reported, w.containers)
	w.stop()
	if err := reportStatus(ctx, pods, pod, reported); err != nil || grace == 0 {
		return err // With no grace period, only a finalizer holds it now.
	}
	return pods.Dynamic.Delete(ctx, pod.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)),
		Preconditions:      &metav1.Preconditions{UID: &pod.UID},
	})
}

func (w *worker) stopContainersPastTheirHooks(grace time.Duration) (someStillRun bool) {
	elapsed := time.Since(w.deletionSeen)
	for _, container := range w.containers {
		if container.isRunning() && elapsed < min(preStopTime(container.spec), grace) {
			someStillRun = true
		} else if container.program != nil && container.program.isShuttingDown(max(grace-elapsed, shortestGrace)) {
			someStillRun = true
		} else {
			container.stop(max(grace-elapsed, shortestGrace))
		}
	}
	return someStillRun
}
