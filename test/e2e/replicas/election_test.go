package replicas

import (
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/apiproxy"
	. "troupe/test/sandbox/sandboxtest"
)

func TestLeaseIsHandedToClientGoAndBack(t *testing.T) {
	s, c := WithOwnController(t)
	e := s.WatchElection()
	c.Start()
	e.AwaitHolders(c.Name)
	withdraw := e.EnterCandidate(LeaseDuration, ReleaseLease)
	g := s.ServingGateway("shop")
	e.OutlastLease()

	c.Stop()
	e.AwaitHolders(c.Name, ReleasedLease, CandidateName)
	since := time.Now()
	c.Start()
	route := s.ApplyRoute("shop", Rules(Rule(Prefix("/later"), "shop")))
	e.OutlastLease()
	c.AwaitMetric("troupe_leader", 0)
	c.ExpectNoWritesSince(since)

	withdraw()
	route.Await("Programmed=True")
	g.ExpectAnswer(GET("/later"), "shop")
	e.AwaitHolders(c.Name, ReleasedLease, CandidateName, ReleasedLease, c.Name)
	c.AwaitMetric("troupe_leader", 1)
	e.ExpectContractKept()
	history := e.History()
	s.Must(Expect(history[0].HolderIdentity != history[len(history)-1].HolderIdentity, "two processes had one identity"))
}

func TestExpiredLeaseIsTakenByClientGoAndBack(t *testing.T) {
	s, c := WithOwnController(t)
	e := s.WatchElection()
	c.Start()
	g := s.ServingGateway("shop")
	withdraw := e.EnterCandidate(LeaseDuration, AbandonLease)

	s.Signal(c.Replica, syscall.SIGSTOP)
	route := s.ApplyRoute("shop", Rules(Rule(Prefix("/later"), "shop")))
	e.AwaitHolders(c.Name, CandidateName)
	since := time.Now()
	s.Signal(c.Replica, syscall.SIGCONT)
	c.AwaitMetric("troupe_leader", 0)
	e.OutlastLease()
	c.ExpectNoWritesSince(since)

	withdraw()
	route.Await("Programmed=True")
	g.ExpectAnswer(GET("/later"), "shop")
	e.AwaitHolders(c.Name, CandidateName, c.Name)
	e.ExpectContractKept()
}

func TestLeaseLastsAsLongAsItsHolderSaid(t *testing.T) {
	s, c := WithOwnController(t)
	e := s.WatchElection()
	withdraw := e.EnterCandidate(time.Hour, AbandonLease)
	e.AwaitHolders(CandidateName)
	withdraw()

	c.Start()
	onlySignsTheRoster := func() error {
		// The leader's Lease exists, so only the list of replicas can be created.
		return Equal("writes", Filter(c.APIServer.Writes(), func(write apiproxy.Request) bool {
			return !strings.HasSuffix(write.Path, "/leases/"+LeaseName+"-replicas") && !strings.HasSuffix(write.Path, "/leases")
		}), nil)
	}
	s.Consistently(LeaseDuration+3*time.Second, onlySignsTheRoster)
	c.Stop() // It must not release what it does not hold.
	s.Must(onlySignsTheRoster())
}

func TestStandbyLearnsOfAReleaseFromItsWatch(t *testing.T) {
	s, c := WithOwnController(t)
	e := s.WatchElection()
	withdraw := e.EnterCandidate(time.Hour, ReleaseLease)
	e.AwaitHolders(CandidateName)
	// Its next poll would come long after the test has given up.
	c.Set("retry-period", "10m")
	c.Set("renew-deadline", "20m")
	c.Set("lease-duration", "30m")
	c.Set("watch-timeout", "10m")
	c.Start()
	s.Eventually(func() error {
		return Expect(slices.ContainsFunc(c.APIServer.Reads(), func(read apiproxy.Request) bool {
			return strings.HasSuffix(read.Path, "/leases/"+LeaseName)
		}), "the controller has not read the Lease")
	})

	withdraw()
	e.AwaitHolders(CandidateName, ReleasedLease, c.Name)
}
