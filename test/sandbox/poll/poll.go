// Package poll waits for conditions.
package poll

import (
	"context"
	"fmt"
	"time"
)

const (
	firstPause   = 20 * time.Millisecond
	longestPause = 250 * time.Millisecond
)

// Until calls check until it returns nil. If the time runs out first, the error
// holds check's last complaint, which says more than "deadline exceeded".
func Until(ctx context.Context, timeout time.Duration, check func() error) error {
	deadline := time.Now().Add(timeout)
	for pause := firstPause; ; pause = min(pause*3/2, longestPause) {
		complaint := check()
		if complaint == nil {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("still, after %s: %w", timeout, complaint)
		}
		if !Sleep(ctx, pause) {
			return fmt.Errorf("%w (%w)", context.Cause(ctx), complaint)
		}
	}
}

// Sleep reports whether the whole duration passed before ctx ended.
func Sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
