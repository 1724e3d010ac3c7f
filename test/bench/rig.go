package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/poll"
)

// rig is the sandbox, as a trial sees it from inside.
type rig struct {
	order
	ctx     context.Context
	kube    *kube.Client
	sandbox control.Client
	// The rest is for trials of a single replica.
	controller control.Replica
	config     schema.GroupVersionKind
}

const (
	namespace = "default"
	leaseName = "troupe"
	// clientWorkers is how many requests the benchmarks have under way when they load objects.
	clientWorkers = 8
)

func newRig(ctx context.Context, given order) (*rig, error) {
	client, err := kube.Connect(os.Getenv("KUBECONFIG"))
	return &rig{order: given, ctx: ctx, kube: client, sandbox: control.Client(os.Getenv(control.URLVariable))}, err
}

func (r *rig) await(check func() error) error { return poll.Until(r.ctx, r.Patience, check) }

func (r *rig) apply(format string, values ...any) error {
	return r.kube.Apply(r.ctx, namespace, fmt.Sprintf(format, values...))
}

func (r *rig) say(format string, values ...any) {
	fmt.Fprintf(os.Stderr, "%s %s: %s\n", time.Now().Format(time.TimeOnly), r.order, fmt.Sprintf(format, values...))
}

// create takes one request, where apply takes two.
func create[T any](r *rig, kind kube.Kind[T], namespace, format string, values ...any) error {
	objects, err := kube.Parse(fmt.Sprintf(format, values...))
	if err == nil {
		_, err = kind.In(r.kube, namespace).Dynamic.Create(r.ctx, objects[0], metav1.CreateOptions{})
	}
	return err
}

func inParallel(count int, do func(index int) error) error {
	workers, failed := errgroup.WithContext(context.Background())
	workers.SetLimit(clientWorkers)
	for index := 0; index < count && failed.Err() == nil; index++ {
		workers.Go(func() error { return do(index) })
	}
	return workers.Wait()
}

// inOrder stops at the first step that fails.
func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// leaderAndStandby waits until both replicas are ready and one holds the Lease.
func (r *rig) leaderAndStandby() (leader, standby control.Replica, err error) {
	err = r.await(func() error {
		pair, err := r.sandbox.Replicas()
		at := slices.IndexFunc(pair, r.holdsLease)
		if at < 0 {
			return errors.Join(err, errors.New("no replica holds the Lease"))
		}
		leader, standby = pair[at], pair[1-at]
		return errors.Join(checkReady(leader), checkReady(standby))
	})
	return leader, standby, err
}

func (r *rig) holdsLease(replica control.Replica) bool {
	lease, err := kube.Leases.In(r.kube, control.Namespace).Get(r.ctx, leaseName)
	return err == nil && strings.HasPrefix(lease.Spec.HolderIdentity, replica.Name)
}

func checkReady(replica control.Replica) error {
	if replica.PID == 0 {
		return fmt.Errorf("%s is down", replica.Name)
	}
	_, _, err := control.Client(replica.Metrics).Call(http.MethodGet, "/readyz", nil)
	return err
}

// awaitWrite returns a replica's first write to OCI since a moment.
func (r *rig) awaitWrite(from control.Replica, since time.Time) (first oci.Write, err error) {
	err = r.await(func() error {
		writes, err := r.sandbox.OCIWrites()
		at := slices.IndexFunc(writes, func(write oci.Write) bool { return write.Caller == from.Name && write.Time.After(since) })
		if at < 0 {
			return errors.Join(err, fmt.Errorf("%s has not written to OCI", from.Name))
		}
		first = writes[at]
		return nil
	})
	return first, err
}
