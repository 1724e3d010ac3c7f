package support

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
	LeaseName     = "troupe"
	CandidateName = "client-go"
	// ReleasedLease stands for an empty holder.
	ReleasedLease = "no one"
)

type leaseRecord = resourcelock.LeaderElectionRecord

// Election follows every version of the Lease of a test's own controller.
type Election struct {
	s      *Scenario
	leases *coordination.CoordinationV1Client

	mutex   sync.Mutex
	records []leaseRecord
}

func (s *Scenario) WatchElection() *Election {
	s.Helper()
	e := &Election{s: s, leases: coordination.NewForConfigOrDie(s.AdminConfig())}
	// With an older etcd, the API server refuses a watch that has no version.
	changes, err := e.leases.Leases(s.Namespace).Watch(s.Context(), metav1.SingleObject(metav1.ObjectMeta{Name: LeaseName, ResourceVersion: "0"}))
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

func (e *Election) History() []leaseRecord {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return slices.Clone(e.records)
}

// AwaitHolders waits until the Lease has had exactly these holders, in turn. A holder is a replica's name,
// CandidateName or ReleasedLease.
func (e *Election) AwaitHolders(want ...string) {
	e.s.Helper()
	e.s.Eventually(func() error {
		var got []string
		for _, record := range e.History() {
			got = append(got, holderAmong(want, record.HolderIdentity))
		}
		return Equal("holders of the Lease", slices.Compact(got), want)
	})
}

// holderAmong drops what makes an identity unique to its process.
func holderAmong(names []string, identity string) string {
	if identity == "" {
		return ReleasedLease
	}
	if at := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(identity, name) }); at >= 0 {
		return names[at]
	}
	return identity
}

// OutlastLease waits for renewals that span more than the Lease's duration, all by the present holder.
func (e *Election) OutlastLease() {
	e.s.Helper()
	latest := func() leaseRecord { history := e.History(); return history[len(history)-1] }
	first := latest()
	end := first.RenewTime.Add(time.Duration(first.LeaseDurationSeconds+2) * time.Second)
	e.s.Eventually(func() error {
		now := latest()
		e.s.Must(Equal("holder of a Lease that is being renewed", now.HolderIdentity, first.HolderIdentity))
		return Expect(now.RenewTime.After(end), "the renewals have not outlasted the Lease")
	})
}

// ExpectContractKept checks each change of the record. The API server refuses a time without six decimals.
func (e *Election) ExpectContractKept() {
	e.s.Helper()
	history := e.History()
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

type leaseAtEnd bool

const (
	ReleaseLease leaseAtEnd = true
	AbandonLease leaseAtEnd = false
)

// EnterCandidate runs client-go's elector until the returned function is called.
func (e *Election) EnterCandidate(duration time.Duration, atEnd leaseAtEnd) (withdraw func()) {
	e.s.Helper()
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: &resourcelock.LeaseLock{
			LeaseMeta:  metav1.ObjectMeta{Namespace: e.s.Namespace, Name: LeaseName},
			Client:     e.leases,
			LockConfig: resourcelock.ResourceLockConfig{Identity: CandidateName},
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
