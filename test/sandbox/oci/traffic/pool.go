package traffic

import (
	"cmp"
	"hash/crc32"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/config"
)

// pool holds the backends of one set that may take new requests.
type pool struct {
	policy             string
	primaries, backups []*backend
	turns              sync.Mutex // Guards now, and when each backend is due.
	now                float64    // In cycles. A cycle has as many turns as the sum of the weights.
}

type backend struct {
	address  string
	weight   int
	due      float64
	inFlight *atomic.Int64
}

func newPool(set sdk.BackendSet, backends *upstream) *pool {
	p := &pool{policy: *set.Policy}
	for i, stored := range set.Backends {
		if *stored.Drain || *stored.Offline {
			continue
		}
		b := &backend{address: *stored.Name, weight: *stored.Weight, inFlight: backends.requestsInFlight(*stored.Name)}
		b.due = phaseOf(i) / float64(b.weight)
		if *stored.Backup {
			p.backups = append(p.backups, b)
		} else {
			p.primaries = append(p.primaries, b)
		}
	}
	return p
}

// phaseOf scatters positions evenly over [0, 1). Without it, backends of equal weight would take
// their turns in one burst, and a short run could be several points off a Service's share.
func phaseOf(position int) float64 { return math.Mod(float64(position+1)*math.Phi, 1) }

// choose returns the backend for a request, or nil if there is none.
func (p *pool) choose(clientIP string) *backend {
	candidates := p.candidates()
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

// candidates turns to the backups only when every primary has failed. No health check runs, so
// it finds that out by connecting.
func (p *pool) candidates() []*backend {
	if len(p.backups) == 0 || slices.ContainsFunc(p.primaries, acceptsConnections) {
		return p.primaries
	}
	return p.backups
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
