package traffic

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/config"
	"troupe/test/sandbox/oci/vcn"
)

// mergedPool holds two or three Services side by side, each with up to 30 pods of one weight.
// A backend's address is the name of its Service.
func mergedPool(random *rand.Rand) (p *pool, weights map[string]int) {
	set, weights := sdk.BackendSet{Name: new("merged"), Policy: new(config.RoundRobin)}, map[string]int{}
	for service := range 2 + random.IntN(2) {
		name, weight := strconv.Itoa(service), 1+random.IntN(100)
		for range 1 + random.IntN(30) {
			set.Backends = append(set.Backends,
				sdk.Backend{Name: &name, Weight: &weight, Drain: new(false), Offline: new(false), Backup: new(false)})
			weights[name] += weight
		}
	}
	return newPool(set, newUpstream(vcn.Interface{})), weights
}

func TestWeightedTurnsAreEvenOverAShortRunAndExactOverACycle(t *testing.T) {
	const shortRun, tolerance = 300, 4
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		p, weights := mergedPool(random)
		cycle := totalWeight(p.backends)
		run := func(requests int) map[string]int {
			turns := map[string]int{}
			for range requests {
				turns[p.nextInTurn(p.backends).address]++
			}
			return turns
		}
		run(random.IntN(shortRun))
		short, whole := run(shortRun), run(cycle)
		for service, weight := range weights {
			fair := shortRun * float64(weight) / float64(cycle)
			if math.Abs(float64(short[service])-fair) > tolerance || whole[service] != weight {
				t.Fatalf("weight %d of %d got %d turns in a cycle, and %d of %d where %.1f is fair",
					weight, cycle, whole[service], short[service], shortRun, fair)
			}
		}
	}
}
