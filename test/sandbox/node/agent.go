// Package node stands in for the scheduler, and for the kubelet and kube-proxy of each Node. Each Pod has a network
// namespace of its own, and runs the conformance suite's echo server unless the Agent has a Program for it.
package node

import (
	"context"
	"crypto/tls"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/network"
	"troupe/test/sandbox/process"
)

// Agent runs the cluster's Pods.
type Agent struct {
	Client     *kube.Client
	Network    *network.Network
	EchoServer string
	Logs       process.Logs
	// TLS is for the port on which the API server asks each Node for logs.
	TLS *tls.Config
	// VolumesDir gets a directory for each Pod that mounts a volume.
	VolumesDir string
	// ProgramFor returns nil for a container that an echo server stands in for. It may keep files in dir.
	ProgramFor func(ctx context.Context, pod *corev1.Pod, spec corev1.Container, dir string) (*Program, error)

	bindings  atomic.Uint32
	nodePorts nodePorts
	histories logHistories
	// Only the goroutine that watches Pods uses this.
	workers map[types.UID]*worker
}

// Start registers the Nodes, and runs Pods and node ports until ctx ends.
func (a *Agent) Start(ctx context.Context) error {
	if err := startNodes(ctx, a.Client); err != nil {
		return err
	}
	if err := a.serveLogs(ctx); err != nil {
		return err
	}
	a.nodePorts.start(ctx, a.Client)
	a.workers = map[types.UID]*worker{}
	kube.Pods.In(a.Client, "").Watch(ctx, func(pod *corev1.Pod) { a.changed(ctx, pod) }, a.removed)
	return nil
}

func (a *Agent) changed(ctx context.Context, pod *corev1.Pod) {
	if a.workers[pod.UID] == nil {
		a.workers[pod.UID] = startWorker(ctx, a)
	}
	a.workers[pod.UID].offer(pod)
}

func (a *Agent) removed(pod *corev1.Pod) {
	if worker := a.workers[pod.UID]; worker != nil {
		worker.cancel()
		delete(a.workers, pod.UID)
	}
}

// nextNode spreads Pods over the Nodes in turn.
func (a *Agent) nextNode() string { return Names[int(a.bindings.Add(1))%len(Names)] }
