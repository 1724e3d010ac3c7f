package main

import (
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

const loadClients = 16

// measureLoad loads the routes that OCI holds too, which shows what the client, the emulator and the Pod can do alone.
func (c *crowdedSite) measureLoad() ([]figure, error) {
	direct, directErr := c.sendLoad(c.direct)
	before, beforeErr := readProxyPods()
	proxied, proxiedErr := c.sendLoad(c.proxied)
	after, afterErr := readProxyPods()
	if err := errors.Join(directErr, beforeErr, proxiedErr, afterErr); err != nil {
		return nil, err
	}
	return slices.Concat(c.loadFigures("straight to the Pod", direct), c.loadFigures("through the proxy", proxied), []figure{
		measured("under load, the proxy's CPU for a request", inMilliseconds, noTarget, milliseconds(after.cpu()-before.cpu())/float64(len(proxied))),
	}), nil
}

func (c *crowdedSite) loadFigures(way string, took []float64) []figure {
	name := "under load, " + way
	return []figure{
		measured(name+": requests a second", asCount, noTarget, float64(len(took))/c.LoadTime.Seconds()),
		measured(name+": median", inMilliseconds, noTarget, median(took)),
		measured(name+": p99", inMilliseconds, noTarget, percentile(took, 99)),
	}
}

// sendLoad gives the time of each request. A client sends its next as soon as it has an answer.
func (c *crowdedSite) sendLoad(routes []int) ([]float64, error) {
	took, end := make([][]float64, loadClients), time.Now().Add(c.LoadTime)
	var clients errgroup.Group
	for client := range loadClients {
		clients.Go(func() error {
			for turn := client; time.Now().Before(end); turn += loadClients {
				began := time.Now()
				if err := c.get(c.path(routes[turn%len(routes)])); err != nil {
					return err
				}
				took[client] = append(took[client], milliseconds(time.Since(began)))
			}
			return nil
		})
	}
	err := clients.Wait()
	return slices.Concat(took...), err
}
