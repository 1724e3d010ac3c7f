package ec2

import (
	"net/http"
	"strings"
	"time"
)

// limit is a token bucket's size and refill. EC2 has a bucket for each region and action.
type limit struct{ burst, perSecond float64 }

var (
	launchLimit = limit{5, 2}
	readLimit   = limit{100, 20}
	changeLimit = limit{50, 5}

	errThrottled = &Error{http.StatusServiceUnavailable, "RequestLimitExceeded", "Request limit exceeded."}
)

// bucket counts what has been taken, so that its zero value is full.
type bucket struct {
	taken float64
	asOf  time.Time
}

func (r *region) throttle(action string, arrival time.Time) error {
	size := r.limitOf(action)
	b := r.buckets[action]
	// Calls that waited for moto may come here out of order.
	if arrival.After(b.asOf) {
		b = bucket{max(0, b.taken-arrival.Sub(b.asOf).Seconds()*size.perSecond), arrival}
	}
	if b.taken+1 > size.burst {
		return errThrottled
	}
	b.taken++
	r.buckets[action] = b
	return nil
}

func (r *region) limitOf(action string) limit {
	switch {
	case action == "RunInstances":
		return r.launches
	case strings.HasPrefix(action, "Describe"):
		return readLimit
	default:
		return changeLimit
	}
}
