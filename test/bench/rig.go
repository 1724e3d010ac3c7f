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

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/poll"
	"troupe/test/sandbox/sandboxtest"
)

// rig is the sandbox, as a benchmark sees it from inside.
type rig struct {
	ctx     context.Context
	kube    *kube.Client
	sandbox control.Client
}

const (
	namespace = "default"
	leaseName = "troupe"
)

func newRig(ctx context.Context) (*rig, error) {
	client, err := kube.Connect(os.Getenv("KUBECONFIG"))
	return &rig{ctx, client, control.Client(os.Getenv(control.URLVariable))}, err
}

func (r *rig) await(check func() error) error { return poll.Until(r.ctx, sandboxtest.Patience, check) }

func (r *rig) apply(format string, values ...any) error {
	return r.kube.Apply(r.ctx, namespace, fmt.Sprintf(format, values...))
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
