package node

import (
	"context"
	"errors"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/network"
)

// A new Pod is probed often, so that tests do not wait for it; later, seldom, so that many Pods cost little.
const (
	firstSyncPause   = 10 * time.Millisecond
	longestSyncPause = time.Second
	// This is how late the end of a preStop hook may be noticed.
	terminatingSyncPause = 100 * time.Millisecond
)

// worker takes one Pod through its life.
type worker struct {
	agent   *Agent
	updates chan *corev1.Pod
	cancel  context.CancelFunc

	network      *network.PodNetwork
	volumesDir   string
	containers   []*container
	deletionSeen time.Time
}

func startWorker(ctx context.Context, agent *Agent) *worker {
	ctx, cancel := context.WithCancel(ctx)
	w := &worker{agent: agent, updates: make(chan *corev1.Pod, 1), cancel: cancel}
	go w.run(ctx)
	return w
}

// offer replaces any version of the Pod that the worker has not picked up yet.
func (w *worker) offer(pod *corev1.Pod) {
	select {
	case <-w.updates:
	default:
	}
	w.updates <- pod
}

func (w *worker) run(ctx context.Context) {
	defer w.stop()
	pod, pause := <-w.updates, firstSyncPause
	for {
		// Confirming a deletion ends ctx, often before the answer has been read.
		err := w.sync(context.WithoutCancel(ctx), pod)
		// A conflict means that a newer version is on its way.
		if err != nil && !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) {
			log.Printf("Pod %s/%s: %v", pod.Namespace, pod.Name, err)
		}
		if pod.DeletionTimestamp != nil && w.containers != nil {
			pause = min(pause, terminatingSyncPause)
		}
		select {
		case <-ctx.Done():
			return
		case pod = <-w.updates:
			pause = firstSyncPause
		case <-time.After(pause):
			pause = min(2*pause, longestSyncPause)
		}
	}
}

func (w *worker) sync(ctx context.Context, pod *corev1.Pod) error {
	pods := kube.Pods.In(w.agent.Client, pod.Namespace)
	switch {
	case pod.Spec.NodeName == "" && len(pod.Spec.SchedulingGates) == 0:
		return bind(ctx, pods, pod, w.agent.nextNode())
	case !slices.Contains(Names, pod.Spec.NodeName):
		return nil
	case pod.DeletionTimestamp != nil:
		return w.terminate(ctx, pods, pod)
	case hasEnded(pod):
		return nil
	}
	reported := pod.DeepCopy()
	if err := w.prepare(ctx, pod); err != nil {
		setWaitingStatus(reported, err)
	} else if err := w.keepRunning(reported); err != nil {
		return err
	}
	return reportStatus(ctx, pods, pod, reported)
}

// reportStatus conflicts if someone else has written meanwhile, and so never undoes their conditions.
func reportStatus(ctx context.Context, pods kube.Objects[corev1.Pod], pod, reported *corev1.Pod) error {
	if equality.Semantic.DeepEqual(reported.Status, pod.Status) {
		return nil
	}
	return pods.UpdateStatus(ctx, reported)
}

func bind(ctx context.Context, pods kube.Objects[corev1.Pod], pod *corev1.Pod, node string) error {
	_, err := pods.Post(ctx, pod.Name, "binding", map[string]any{
		"apiVersion": "v1",
		"kind":       "Binding",
		"target":     map[string]any{"kind": "Node", "name": node},
	})
	return err
}

// prepare gives the Pod its network, volumes and variables. Only a Program would notice a later change to a volume.
func (w *worker) prepare(ctx context.Context, pod *corev1.Pod) (err error) {
	if w.containers != nil {
		if slices.ContainsFunc(w.containers, func(c *container) bool { return c.program != nil }) {
			// If the source has gone, a kubelet leaves the files as they are.
			_ = WriteVolumes(ctx, w.agent.Client, pod, w.volumesDir)
		}
		return nil
	}
	if w.network == nil {
		if w.network, err = w.agent.Network.AddPod(); err != nil {
			return err
		}
	}
	// A short name leaves room for the path of a Unix socket.
	w.volumesDir = filepath.Join(w.agent.VolumesDir, w.network.Address.String())
	if err := WriteVolumes(ctx, w.agent.Client, pod, w.volumesDir); err != nil {
		return err
	}
	w.containers, err = w.agent.planContainers(ctx, pod, w.network.Address, w.volumesDir)
	for _, container := range w.containers {
		w.agent.histories.follow(w.agent.Logs.Path(container.logName))
		if container.program != nil {
			err = errors.Join(err, w.network.ShareLoopback(container.program.loopback))
		}
	}
	return err
}

// keepRunning notes in the Pod's status how its containers are.
func (w *worker) keepRunning(pod *corev1.Pod) error {
	if err := w.network.Isolate(pod.Annotations[IsolatedAnnotation] == "true"); err != nil {
		return err
	}
	for _, container := range w.containers {
		if pod.Annotations[CrashedAnnotation] == "true" {
			container.stop(0)
		} else if err := container.keepRunning(w.agent, w.network); err != nil {
			return err
		}
	}
	w.describeContainers(pod)
	if !slices.ContainsFunc(w.containers, func(c *container) bool { return !c.hasFinished() }) {
		setEndedStatus(pod, w.containers)
	}
	return nil
}

func (w *worker) describeContainers(pod *corev1.Pod) {
	var containers []corev1.ContainerStatus
	for _, container := range w.containers {
		containers = append(containers, container.status(w.network.Address, pod.Annotations[UnreadyAnnotation] == "true"))
	}
	setRunningStatus(pod, w.network.Address, containers)
}

func (w *worker) stop() {
	for _, container := range w.containers {
		container.stop(0)
		w.agent.histories.forget(w.agent.Logs.Path(container.logName))
	}
	if w.network != nil {
		w.network.Close()
	}
	_ = os.RemoveAll(w.volumesDir)
	w.network, w.containers = nil, nil
}
