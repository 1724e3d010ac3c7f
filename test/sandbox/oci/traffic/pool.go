package traffic

import (
	"cmp"
	"context"
	"hash/crc32"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/config"
	"troupe/test/sandbox/oci/health"
)

// pool holds the backends of one set that are not offline.
type pool struct {
	setName     string
	upstream    *upstream
	policy      string
	persistence *persistence // Nil if the set has none.
	backends    []*backend
	turns       sync.Mutex // Guards now, and when each backend is due.
	now         float64    // In cycles. A cycle has as many turns as the sum of the weights.
}

type backend struct {
	address           string
	weight            int
	drained, isBackup bool
	probe             *health.Probe
	due               float64
	inFlight          *atomic.Int64
}

// newPool leaves it to watchWith to give the backends their probes.
func newPool(set sdk.BackendSet, backends *upstream) *pool {
	p := &pool{setName: *set.Name, upstream: backends, policy: *set.Policy, persistence: persistenceOf(set)}
	for i, stored := range set.Backends {
		if !*stored.Offline {
			p.backends = append(p.backends, &backend{
				address:  *stored.Name,
				weight:   *stored.Weight,
				drained:  *stored.Drain,
				isBackup: *stored.Backup,
				due:      phaseOf(i) / float64(*stored.Weight),
				inFlight: backends.requestsInFlight(*stored.Name),
			})
		}
	}
	return p
}

// track lets Balancer.CutSet find a flow, for as long as that lasts.
func (p *pool) track(f *flow) {
	p.upstream.flows.Store(f, p.setName)
	context.AfterFunc(f, func() { p.upstream.flows.Delete(f) })
}

func watchWith(monitor *health.Monitor, setName string, backends []*backend) {
	for _, b := range backends {
		b.probe = monitor.Probe(health.Member{Set: setName, Address: b.address})
	}
}

// phaseOf scatters positions evenly over [0, 1). Without it, backends of equal weight would take
// their turns in one burst, and a short run could be several points off a Service's share.
func phaseOf(position int) float64 { return math.Mod(float64(position+1)*math.Phi, 1) }

// choose returns the backend for a request, or nil if there is none.
func (p *pool) choose(clientIP string) *backend {
	candidates := inRotation(p.backends, isHealthy)
	switch {
	case len(candidates) == 0:
		return nil
	case p.policy == config.IPHash:
		return byHash(candidates, clientIP)
	case p.policy == config.LeastConnections:
		return p.nextInTurn(leastLoaded(candidates))
	default:
		return p.nextInTurn(candidates)
	}
}

func isHealthy(b *backend) bool { return b.probe.IsHealthy() }

// inRotation returns the backends that may take something new: the backups only if no other may.
func inRotation(backends []*backend, isFit func(*backend) bool) []*backend {
	var primaries, backups []*backend
	for _, b := range backends {
		switch {
		case b.drained || !isFit(b):
		case b.isBackup:
			backups = append(backups, b)
		default:
			primaries = append(primaries, b)
		}
	}
	if len(primaries) == 0 {
		return backups
	}
	return primaries
}

// nextInTurn is weighted round robin: a backend is due as many times in a cycle as its weight, at
// even intervals. Shares are exact over any run as long as the sum of the weights.
func (p *pool) nextInTurn(candidates []*backend) *backend {
	p.turns.Lock()
	defer p.turns.Unlock()
	next := slices.MinFunc(candidates, func(a, b *backend) int { return cmp.Compare(a.due, b.due) })
	p.now = max(p.now, next.due) // One that was no candidate for a while does not make up for it.
	next.due = p.now + 1/float64(next.weight)
	return next
}

// leastLoaded returns the backends that tie for the fewest requests in flight per unit of weight.
func leastLoaded(candidates []*backend) []*backend {
	var least []*backend
	var leastLoad float64
	for _, b := range candidates {
		switch load := float64(b.inFlight.Load()) / float64(b.weight); {
		case least == nil || load < leastLoad:
			least, leastLoad = []*backend{b}, load
		case load == leastLoad:
			least = append(least, b)
		}
	}
	return least
}

func byHash(candidates []*backend, key string) *backend {
	slot := int(crc32.ChecksumIEEE([]byte(key)) % uint32(totalWeight(candidates)))
	for slot >= candidates[0].weight {
		slot -= candidates[0].weight
		candidates = candidates[1:]
	}
	return candidates[0]
}

func totalWeight(backends []*backend) int {
	total := 0
	for _, b := range backends {
		total += b.weight
	}
	return total
}
