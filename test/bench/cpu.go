package main

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

// cpuClock gives the user and system time that a process or a Pod has taken so far.
type cpuClock func() (time.Duration, error)

// cpuOf reads the clock that clock_getcpuclockid names. /proc counts only hundredths of a second.
func cpuOf(pid int) (time.Duration, error) {
	var cpu unix.Timespec
	err := unix.ClockGettime(int32(^pid<<3|2), &cpu)
	return time.Duration(cpu.Nano()), err
}

// spending is how far some clocks moved during one span.
type spending struct {
	span time.Duration
	cpu  []time.Duration
}

func spentBy(clocks []cpuClock, work func() error) (spending, error) {
	began := time.Now()
	before, beforeErr := readClocks(clocks)
	err := work()
	spent, afterErr := readClocks(clocks)
	for index := range spent {
		spent[index] -= before[index]
	}
	return spending{time.Since(began), spent}, errors.Join(beforeErr, err, afterErr)
}

func spentAtRest(clocks []cpuClock, span time.Duration) (spending, error) {
	return spentBy(clocks, func() error { time.Sleep(span); return nil })
}

func readClocks(clocks []cpuClock) (readings []time.Duration, err error) {
	for _, clock := range clocks {
		reading, clockErr := clock()
		readings, err = append(readings, reading), errors.Join(err, clockErr)
	}
	return readings, err
}

// cores is the share of one core, for each clock.
func (s spending) cores() (shares []float64) {
	for _, cpu := range s.cpu {
		shares = append(shares, cpu.Seconds()/s.span.Seconds())
	}
	return shares
}

// millisecondsBeyond takes off what rest would have cost in the same time, and divides what is left among the changes.
func (s spending) millisecondsBeyond(rest spending, changes int) []float64 {
	each := s.cores()
	for index, resting := range rest.cores() {
		each[index] = (each[index] - resting) * milliseconds(s.span) / float64(changes)
	}
	return each
}

func sum[T time.Duration | float64](values []T) (total T) {
	for _, value := range values {
		total += value
	}
	return total
}

func percents(shares []float64) []float64 {
	for index := range shares {
		shares[index] *= 100
	}
	return shares
}
