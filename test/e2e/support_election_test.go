package e2e

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/klog/v2"

	. "troupe/test/sandbox/sandboxtest"
)

const (
	leaseName     = "troupe"
	candidateName = "client-go"
	// releasedLease stands for an empty holder.
	releasedLease = "no one"
)

type leaseRecord = resourcelock.LeaderElectionRecord

// election follows every version of the Lease of a test's own controller.
type election struct {
	s      *scenario
	leases *coordination.CoordinationV1Client

	mutex   sync.Mutex
	records []leaseRecord
}

func (s *scenario) watchElection() *election {
	s.Helper()
	e := &election{s: s, leases: coordination.NewForConfigOrDie(s.adminConfig())}
	// With an older etcd, the API server refuses a watch that has no version.
	changes, err := e.leases.Leases(s.Namespace).Watch(s.Context(), metav1.SingleObject(metav1.ObjectMeta{Name: leaseName, ResourceVersion: "0"}))
	s.Must(err)
	go func() {
		for change := range changes.ResultChan() {
			if lease, isLease := change.Object.(*coordinationv1.Lease); isLease {
				e.mutex.Lock()
				e.records = append(e.records, *resourcelock.LeaseSpecToLeaderElectionRecord(&lease.Spec))
				e.mutex.Unlock()
			}
		}
	}()
	return e
}

func (e *election) history() []leaseRecord {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return slices.Clone(e.records)
}

// awaitHolders waits until the Lease has had exactly these holders, in turn. A holder is a replica's name,
// candidateName or releasedLease.
func (e *election) awaitHolders(want ...string) {
	e.s.Helper()
	e.s.Eventually(func() error {
		var got []string
		for _, record := range e.history() {
			got = append(got, holderAmong(want, record.HolderIdentity))
		}
		return Equal("holders of the Lease", slices.Compact(got), want)
	})
}

// holderAmong drops what makes an identity unique to its process.
func holderAmong(names []string, identity string) string {
	if identity == "" {
		return releasedLease
	}
	if at := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(identity, name) }); at >= 0 {
		return names[at]
	}
	return identity
}

// outlastLease waits for renewals that span more than the Lease's duration, all by the present holder.
func (e *election) outlastLease() {
	e.s.Helper()
	latest := func() leaseRecord { history := e.history(); return history[len(history)-1] }
	first := latest()
	end := first.RenewTime.Add(time.Duration(first.LeaseDurationSeconds+2) * time.Second)
	e.s.Eventually(func() error {
		now := latest()
		e.s.Must(Equal("holder of a Lease that is being renewed", now.HolderIdentity, first.HolderIdentity))
		return Expect(now.RenewTime.After(end), "the renewals have not outlasted the Lease")
	})
}

// expectContractKept checks each change of the record. The API server refuses a time without six decimals.
func (e *election) expectContractKept() {
	e.s.Helper()
	history := e.history()
	e.s.Must(Equal("transitions of a new Lease", history[0].LeaderTransitions, 0))
	for i, next := range history[1:] {
		err := checkChange(history[i], next)
		e.s.Must(Expect(err == nil, "from %+v to %+v: %v", history[i], next, err))
	}
}

func checkChange(last, next leaseRecord) error {
	transitions := next.LeaderTransitions - last.LeaderTransitions
	switch next.HolderIdentity {
	case "":
		return errors.Join(Equal("transitions added", transitions, 0), Equal("duration", next.LeaseDurationSeconds, 1))
	case last.HolderIdentity:
		return errors.Join(Equal("transitions added", transitions, 0), Equal("acquireTime", next.AcquireTime, last.AcquireTime),
			Expect(next.RenewTime.After(last.RenewTime.Time), "renewTime has not advanced"))
	default:
		return errors.Join(Equal("transitions added", transitions, 1),
			Expect(next.AcquireTime.After(last.RenewTime.Time), "acquireTime is not new"))
	}
}

type releaseAction bool

const (
	releaseLease releaseAction = true
	abandonLease releaseAction = false
)

// enterCandidate runs client-go's elector until the returned function is called.
func (e *election) enterCandidate(duration time.Duration, atEnd releaseAction) (withdraw func()) {
	e.s.Helper()
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: &resourcelock.LeaseLock{
			LeaseMeta:  metav1.ObjectMeta{Namespace: e.s.Namespace, Name: leaseName},
			Client:     e.leases,
			LockConfig: resourcelock.ResourceLockConfig{Identity: candidateName},
		},
		LeaseDuration:   duration,
		RenewDeadline:   duration * 3 / 4,
		RetryPeriod:     500 * time.Millisecond,
		ReleaseOnCancel: bool(atEnd),
		Callbacks:       leaderelection.LeaderCallbacks{OnStartedLeading: func(context.Context) {}, OnStoppedLeading: func() {}},
	})
	e.s.Must(err)
	ctx, cancel := context.WithCancel(klog.NewContext(e.s.Context(), klog.Logger{}))
	var running sync.WaitGroup
	running.Go(func() { elector.Run(ctx) })
	return func() { cancel(); running.Wait() }
}
