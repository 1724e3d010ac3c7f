package ec2

import (
	"errors"
	"fmt"
	"time"
)

// Behaviour changes how a region acts, or how all do if it names none. What is left out stays as it is.
// A change applies to the instances that are already waiting.
type Behaviour struct {
	Region string `json:"region,omitempty"`
	// How long an instance is pending; and how long it is stopping or shutting down.
	StartTime string `json:"startTime,omitempty"`
	StopTime  string `json:"stopTime,omitempty"`
	// ReadLag is how long a new instance is unknown to every call but a repeat of its launch.
	ReadLag string `json:"readLag,omitempty"`
	// PurgeAfter is how long a terminated instance stays listed.
	PurgeAfter string `json:"purgeAfter,omitempty"`
	// The token bucket of RunInstances: its size, and what it gains in a second.
	LaunchBurst float64 `json:"launchBurst,omitempty"`
	LaunchRate  float64 `json:"launchRate,omitempty"`
}

type behaviour struct {
	startTime, stopTime, readLag, purgeAfter time.Duration
	launches                                 limit
}

func defaultBehaviour(startTime time.Duration) behaviour {
	return behaviour{startTime: startTime, stopTime: startTime, purgeAfter: time.Hour, launches: launchLimit}
}

// Configure applies a change, or says what is wrong with it.
func (l *Layer) Configure(change Behaviour) error {
	if err := change.applyTo(new(behaviour)); err != nil {
		return err
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if change.Region == "" {
		_ = change.applyTo(&l.defaults)
	} else {
		l.regionNamed(change.Region)
	}
	for name, region := range l.regions {
		if change.Region == "" || change.Region == name {
			// First, or a longer time would undo what has already happened.
			region.advance(l.now())
			_ = change.applyTo(&region.behaviour)
		}
	}
	return nil
}

func (c Behaviour) applyTo(b *behaviour) error {
	if c.LaunchBurst < 0 || c.LaunchRate < 0 {
		return errors.New("launchBurst and launchRate must be positive")
	}
	if c.LaunchBurst > 0 {
		b.launches.burst = c.LaunchBurst
	}
	if c.LaunchRate > 0 {
		b.launches.perSecond = c.LaunchRate
	}
	return errors.Join(
		setDuration(&b.startTime, "startTime", c.StartTime),
		setDuration(&b.stopTime, "stopTime", c.StopTime),
		setDuration(&b.readLag, "readLag", c.ReadLag),
		setDuration(&b.purgeAfter, "purgeAfter", c.PurgeAfter))
}

// setDuration does nothing if the text is empty.
func setDuration(target *time.Duration, name, text string) error {
	if text == "" {
		return nil
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 0 {
		return fmt.Errorf(`%s must be a duration such as "2s", not %q`, name, text)
	}
	*target = duration
	return nil
}
