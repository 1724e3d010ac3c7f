package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"syscall"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
)

const (
	defaultLeaseDuration = 15 * time.Second
	// idleWatch is how long a new leader gets to make a needless write: more than the sandbox's drift interval.
	idleWatch = 6 * time.Second
)

func measureFailover(r *rig) ([]figure, error) {
	if err := r.openShop(); err != nil {
		return nil, err
	}
	var figures []figure
	for _, trial := range []struct {
		figure
		signal syscall.Signal
		sample func(syscall.Signal) (float64, error)
	}{
		{figure{Name: "SIGTERM to the new leader's first write", Format: inSeconds, AtMost: 1}, syscall.SIGTERM, r.timeToFirstWrite},
		{figure{Name: "SIGKILL to the new leader's first write", Format: inSeconds, AtMost: defaultLeaseDuration.Seconds() + 1}, syscall.SIGKILL, r.timeToFirstWrite},
		{figure{Name: "OCI writes after SIGTERM, nothing changed", Format: asCount}, syscall.SIGTERM, r.countIdleWrites},
		{figure{Name: "OCI writes after SIGKILL, nothing changed", Format: asCount}, syscall.SIGKILL, r.countIdleWrites},
	} {
		fmt.Fprintln(os.Stderr, "Measuring:", trial.Name)
		for range r.Runs {
			sample, err := trial.sample(trial.signal)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", trial.Name, err)
			}
			trial.Samples = append(trial.Samples, sample)
		}
		figures = append(figures, trial.figure)
	}
	return figures, nil
}

func (r *rig) timeToFirstWrite(signal syscall.Signal) (float64, error) {
	leader, standby, err := r.leaderAndStandby()
	if err != nil {
		return 0, err
	}
	if err := r.leaveAChangePending(leader); err != nil {
		return 0, err
	}
	if err := r.awaitRenewal(); err != nil {
		return 0, err
	}
	signalled := time.Now()
	if err := r.takeDown(leader, signal); err != nil {
		return 0, err
	}
	first, err := r.awaitWrite(standby, signalled)
	return first.Time.Sub(signalled).Seconds(), errors.Join(err, r.sandbox.ClearFaults(), r.awaitShop(), r.sandbox.StartReplica(leader.Name))
}

// leaveAChangePending edits a route while OCI refuses the leader, so that its successor has something to write.
func (r *rig) leaveAChangePending(leader control.Replica) error {
	since := time.Now()
	err := errors.Join(
		r.sandbox.BreakOCI(oci.Fault{Caller: leader.Name, Method: http.MethodPut, Status: http.StatusServiceUnavailable}),
		r.applyRoute(0, "/"+rand.Text()))
	if err == nil {
		_, err = r.awaitWrite(leader, since)
	}
	return err
}

// awaitRenewal picks the worst moment to be killed: when the Lease has the longest to run.
func (r *rig) awaitRenewal() error {
	leases := kube.Leases.In(r.kube, control.Namespace).Dynamic
	lease, err := leases.Get(r.ctx, leaseName, metav1.GetOptions{})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(r.ctx, defaultLeaseDuration)
	defer cancel()
	changes, err := leases.Watch(ctx, metav1.SingleObject(metav1.ObjectMeta{
		Name: leaseName, ResourceVersion: lease.GetResourceVersion(),
	}))
	if err != nil {
		return err
	}
	if change := <-changes.ResultChan(); change.Type != watch.Modified {
		return errors.New("the leader has not renewed the Lease")
	}
	return nil
}

// takeDown keeps the replica from restarting, so that it is the standby that takes over.
func (r *rig) takeDown(replica control.Replica, signal syscall.Signal) error {
	if signal == syscall.SIGKILL {
		if err := syscall.Kill(replica.PID, signal); err != nil {
			return err
		}
	}
	return r.sandbox.StopReplica(replica.Name) // This sends SIGTERM.
}

func (r *rig) countIdleWrites(signal syscall.Signal) (float64, error) {
	leader, standby, err := r.leaderAndStandby()
	if err != nil {
		return 0, err
	}
	before, err := r.sandbox.OCIWrites()
	if err := errors.Join(err, r.takeDown(leader, signal)); err != nil {
		return 0, err
	}
	if err := errors.Join(r.awaitHolder(standby), r.sandbox.StartReplica(leader.Name)); err != nil {
		return 0, err
	}
	time.Sleep(idleWatch)
	after, err := r.sandbox.OCIWrites()
	return float64(len(after) - len(before)), err
}

func (r *rig) awaitHolder(replica control.Replica) error {
	return r.await(func() error {
		if !r.holdsLease(replica) {
			return fmt.Errorf("%s does not hold the Lease", replica.Name)
		}
		return nil
	})
}
