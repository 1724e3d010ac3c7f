package oci

import (
	"errors"
	"sync"
	"time"
)

// RateLimit is one token bucket for the signed requests of both APIs. Zero is no limit.
type RateLimit struct {
	PerSecond float64 `json:"perSecond"`
	// Burst is the size of the bucket. By default it is one second's worth, and at least 1.
	Burst int `json:"burst"`
}

// SetRateLimit starts with a full bucket. A request that finds it empty gets 429, and costs nothing.
func (e *Emulator) SetRateLimit(limit RateLimit) error {
	if limit.PerSecond < 0 || limit.Burst < 0 {
		return errors.New("perSecond and burst must not be negative")
	}
	e.throttle.reset(limit)
	return nil
}

type throttle struct {
	mutex                   sync.Mutex
	perSecond, size, tokens float64
	refilled                time.Time
}

func (t *throttle) reset(limit RateLimit) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.perSecond, t.size, t.refilled = limit.PerSecond, float64(limit.Burst), time.Now()
	if limit.Burst == 0 {
		t.size = max(1, limit.PerSecond)
	}
	t.tokens = t.size
}

func (t *throttle) allows() bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.perSecond == 0 {
		return true
	}
	now := time.Now()
	t.tokens, t.refilled = min(t.size, t.tokens+t.perSecond*now.Sub(t.refilled).Seconds()), now
	if t.tokens < 1 {
		return false
	}
	t.tokens--
	return true
}
