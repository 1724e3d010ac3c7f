package main

import (
	"errors"
	"fmt"
	"time"
)

func measureBatches(r *rig) ([]figure, error) {
	s, err := r.openSite(0, r.Services, 0)
	if err := errors.Join(err, r.awaitQuiet()); err != nil {
		return nil, err
	}
	stopCounting := r.countThrottled()
	first, err := s.applyBatch(r.FirstRoutes)
	if err != nil {
		return nil, err
	}
	more, err := s.applyBatch(r.MoreRoutes)
	throttled, countErr := stopCounting()
	gaps := measured("Work request finished to next write, of the write time", inPercent, 10)
	for _, gap := range append(first.gaps, more.gaps...) {
		gaps.Samples = append(gaps.Samples, 100*gap.Seconds()/r.WriteTime.Seconds())
	}
	figures := append(
		first.figures(fmt.Sprintf("%d routes to %d Services", r.FirstRoutes, r.Services), 18, 3.5),
		more.figures(fmt.Sprintf("%d more routes", r.MoreRoutes), 2, 12)...)
	return append(figures, gaps, measured("Requests throttled", asCount, 0, throttled)), errors.Join(err, countErr)
}

type batch struct {
	// held is 0 if OCI is not to hold the routes.
	answered, held, writes float64
	gaps                   []time.Duration
}

// applyBatch stops one clock when every route answers, and one when OCI holds every route and endpoint. It counts writes until they cease.
func (s *site) applyBatch(routes int) (b batch, err error) {
	began := time.Now()
	err = inOrder(func() error { return s.addRoutes(routes) }, s.awaitAnswers)
	b.answered = time.Since(began).Seconds()
	if err == nil && s.isOnOCI() {
		b.held, err = s.secondsUntil(began, s.awaitHeld)
	}
	if err != nil {
		return b, err
	}
	quietErr := s.awaitQuiet()
	b.writes, _, err = s.countWritesSince(began)
	work, workErr := s.workSince(began)
	for next := 1; next < len(work); next++ {
		b.gaps = append(b.gaps, work[next].TimeAccepted.Sub(work[next-1].TimeFinished))
	}
	s.say("%d routes took %.0f writes and %.1f s", routes, b.writes, max(b.answered, b.held))
	return b, errors.Join(quietErr, err, workErr)
}

func (b batch) figures(name string, mostWrites, timesSooner float64) []figure {
	figures := []figure{
		measured("writes", asCount, mostWrites, b.writes).charted(),
		measured("time until they all answer", inSeconds, noTarget, b.answered).charted(),
	}
	if b.held > 0 {
		held := measured("time until OCI holds them", inSeconds, noTarget, b.held).charted()
		held.AheadBy = timesSooner
		figures = append(figures, held)
	}
	return under(name, figures)
}
