// Package node stands in for the scheduler and the kubelet. Whatever image a Pod names,
// it runs the conformance suite's echo server, in a network namespace of its own.
package node

import (
	"context"
	"fmt"
	"log"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"

	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/network"
	"troupe/test/sandbox/process"
)

// Name is the name of the only Node.
const Name = "sandbox"

// Agent runs the cluster's Pods.
type Agent struct {
	Client     *kube.Client
	Network    *network.Network
	EchoServer string
	Logs       process.Logs

	// Only the informer's goroutine uses this.
	workers map[types.UID]*worker
}

// Start registers the Node, and runs Pods until ctx ends.
func (a *Agent) Start(ctx context.Context) error {
	if err := a.register(ctx); err != nil {
		return fmt.Errorf("registering the Node: %w", err)
	}
	a.workers = map[types.UID]*worker{}
	pods := kube.Pods.In(a.Client, "").Dynamic
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ObjectType: &unstructured.Unstructured{},
		ListerWatcher: &cache.ListWatch{
			ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
				return pods.List(ctx, options)
			},
			WatchFuncWithContext: pods.Watch,
		},
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    func(pod any) { a.changed(ctx, pod) },
			UpdateFunc: func(old, pod any) { a.updated(ctx, old, pod) },
			DeleteFunc: a.removed,
		},
	})
	go informer.RunWithContext(ctx)
	return nil
}

func (a *Agent) register(ctx context.Context) error {
	err := a.Client.Apply(ctx, "", fmt.Sprintf(`
apiVersion: v1
kind: Node
metadata: {name: %[1]s, labels: {kubernetes.io/hostname: %[1]s, kubernetes.io/os: linux}}
spec: {podCIDR: %[2]s}`, Name, network.PodRange))
	if err != nil {
		return err
	}
	return kube.Nodes.In(a.Client, "").Patch(ctx, Name, fmt.Sprintf(`
status:
  addresses: [{type: InternalIP, address: %s}]
  conditions: [{type: Ready, status: "True", reason: SandboxReady}]`, network.NodeAddress), "status")
}

func (a *Agent) changed(ctx context.Context, object any) {
	pod, err := kube.Decode[corev1.Pod](object.(*unstructured.Unstructured))
	if err != nil {
		log.Printf("decoding a Pod: %v", err)
		return
	}
	if a.workers[pod.UID] == nil {
		a.workers[pod.UID] = startWorker(ctx, a)
	}
	a.workers[pod.UID].offer(pod)
}

// updated also covers a relist that finds a new Pod under an old name.
func (a *Agent) updated(ctx context.Context, old, current any) {
	if uidOf(old) != uidOf(current) {
		a.removed(old)
	}
	a.changed(ctx, current)
}

func (a *Agent) removed(object any) {
	if missed, ok := object.(cache.DeletedFinalStateUnknown); ok {
		object = missed.Obj
	}
	if worker := a.workers[uidOf(object)]; worker != nil {
		worker.cancel()
		delete(a.workers, uidOf(object))
	}
}

func uidOf(object any) types.UID { return object.(*unstructured.Unstructured).GetUID() }
