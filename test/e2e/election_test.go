package e2e

import (
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"troupe/test/sandbox/apiproxy"
	. "troupe/test/sandbox/sandboxtest"
)

// expectNoWritesSince leaves the Lease to its history: a stale renewal may be sent, but cannot succeed.
func (c *controller) expectNoWritesSince(since time.Time) {
	c.s.Helper()
	c.s.expectNoWritesBy(c.Replica, since)
	c.s.Must(Equal("writes to Kubernetes", filter(c.apiServer.Writes(), func(write apiproxy.Request) bool {
		return write.Time.After(since) && !strings.Contains(write.Path, "/leases")
	}), nil))
}

func TestLeaseIsHandedToClientGoAndBack(t *testing.T) {
	s, c := withOwnController(t)
	e := s.watchElection()
	c.start()
	e.awaitHolders(c.Name)
	withdraw := e.enterCandidate(leaseDuration, releaseLease)
	g := s.servingGateway("shop")
	e.outlastLease()

	c.stop()
	e.awaitHolders(c.Name, releasedLease, candidateName)
	since := time.Now()
	c.start()
	route := s.applyRoute("shop", rules(rule(prefix("/later"), "shop")))
	e.outlastLease()
	c.awaitMetric("troupe_leader", 0)
	c.expectNoWritesSince(since)

	withdraw()
	route.await("Programmed=True")
	g.expectAnswer(get("/later"), "shop")
	e.awaitHolders(c.Name, releasedLease, candidateName, releasedLease, c.Name)
	c.awaitMetric("troupe_leader", 1)
	e.expectContractKept()
	history := e.history()
	s.Must(Expect(history[0].HolderIdentity != history[len(history)-1].HolderIdentity, "two processes had one identity"))
}

func TestExpiredLeaseIsTakenByClientGoAndBack(t *testing.T) {
	s, c := withOwnController(t)
	e := s.watchElection()
	c.start()
	g := s.servingGateway("shop")
	withdraw := e.enterCandidate(leaseDuration, abandonLease)

	s.signal(c.Replica, syscall.SIGSTOP)
	route := s.applyRoute("shop", rules(rule(prefix("/later"), "shop")))
	e.awaitHolders(c.Name, candidateName)
	since := time.Now()
	s.signal(c.Replica, syscall.SIGCONT)
	c.awaitMetric("troupe_leader", 0)
	e.outlastLease()
	c.expectNoWritesSince(since)

	withdraw()
	route.await("Programmed=True")
	g.expectAnswer(get("/later"), "shop")
	e.awaitHolders(c.Name, candidateName, c.Name)
	e.expectContractKept()
}

func TestLeaseLastsAsLongAsItsHolderSaid(t *testing.T) {
	s, c := withOwnController(t)
	e := s.watchElection()
	withdraw := e.enterCandidate(time.Hour, abandonLease)
	e.awaitHolders(candidateName)
	withdraw()

	c.start()
	onlySignsTheRoster := func() error {
		// The leader's Lease exists, so only the list of replicas can be created.
		return Equal("writes", filter(c.apiServer.Writes(), func(write apiproxy.Request) bool {
			return !strings.HasSuffix(write.Path, "/leases/"+leaseName+"-replicas") && !strings.HasSuffix(write.Path, "/leases")
		}), nil)
	}
	s.Consistently(leaseDuration+3*time.Second, onlySignsTheRoster)
	c.stop() // It must not release what it does not hold.
	s.Must(onlySignsTheRoster())
}

func TestStandbyLearnsOfAReleaseFromItsWatch(t *testing.T) {
	s, c := withOwnController(t)
	e := s.watchElection()
	withdraw := e.enterCandidate(time.Hour, releaseLease)
	e.awaitHolders(candidateName)
	// Its next poll would come long after the test has given up.
	c.set("retry-period", "10m")
	c.set("renew-deadline", "20m")
	c.set("lease-duration", "30m")
	c.set("watch-timeout", "10m")
	c.start()
	s.Eventually(func() error {
		return Expect(slices.ContainsFunc(c.apiServer.Reads(), func(read apiproxy.Request) bool {
			return strings.HasSuffix(read.Path, "/leases/"+leaseName)
		}), "the controller has not read the Lease")
	})

	withdraw()
	e.awaitHolders(candidateName, releasedLease, c.Name)
}
