// Bench measures the controller in the sandbox, beside a peer if it is given one. See docs/performance.md.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"troupe/test/sandbox/checkout"
)

type options struct {
	only, results, chart, troupe  string
	routes                        []int
	hold                          time.Duration
	quick, saved, traefik         bool
	runs, repeats, samples, limit int
	peer                          peer
}

func main() {
	var o options
	flag.StringVar(&o.only, "only", "", "the benchmarks to run, separated by commas (default all): "+benchmarkNames())
	flag.IntVar(&o.runs, "runs", 0, "samples of each figure that is measured within one sandbox (default 5)")
	flag.IntVar(&o.repeats, "repeats", 0, "sandboxes for each controller in the benchmark batch (default 1)")
	flag.IntVar(&o.samples, "samples", 0, "how many changes route, arrival and scale make (default 14, 300 and 200)")
	flag.Func("routes", "the sizes of plan, route and scale, separated by commas; arrival and load take the last", o.parseRoutes)
	flag.DurationVar(&o.hold, "hold", 0, "how long each sandbox waits before it measures and after, for a profiler")
	flag.StringVar(&o.troupe, "troupe", "", "the program to measure (default build-release/troupe)")
	flag.IntVar(&o.limit, "oci-limit", 25, "requests a second above which the emulator throttles Troupe; 0 for no limit")
	flag.BoolVar(&o.quick, "quick", false, "use tiny sizes, which check the harness and measure nothing")
	flag.BoolVar(&o.traefik, "traefik", true, "compare with Traefik in arrival and load")
	flag.BoolVar(&o.saved, "saved", false, "run nothing: print and draw the saved results")
	flag.StringVar(&o.results, "results", "", "where results and logs are kept (default build/benchmarks)")
	flag.StringVar(&o.chart, "chart", "", "where the comparison with the peer is drawn (default docs/performance.svg); that with Traefik goes beside it")
	flag.StringVar(&o.peer.Command, "peer", os.Getenv("PEER"), "the shell command line of another controller ($PEER)")
	flag.StringVar(&o.peer.ControllerName, "peer-name", os.Getenv("PEER_NAME"), "its controllerName ($PEER_NAME)")
	flag.StringVar(&o.peer.Manifests, "peer-manifests", os.Getenv("PEER_MANIFESTS"), "a file with its CRDs and ClusterRoles ($PEER_MANIFESTS)")
	ordered := flag.String(trialFlag, "", "for the benchmark's own use, inside a sandbox")
	flag.Parse()
	run := o.run
	if *ordered != "" {
		run = func() error { return runTrial(*ordered) }
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (o options) run() error {
	chosen, choiceErr := choose(o.only)
	root, rootErr := checkout.Above(".")
	if err := errors.Join(choiceErr, rootErr, o.check()); err != nil {
		return err
	}
	sizes, results, chart := fullPlan, root.Path("build/benchmarks"), root.Path("docs/performance.svg")
	if o.quick {
		sizes, results, chart = quickPlan, root.Path("build/benchmarks-quick"), root.Path("build/benchmarks-quick/chart.svg")
	}
	results, resultsErr := filepath.Abs(cmp.Or(o.results, results))
	troupe, err := filepath.Abs(cmp.Or(o.troupe, root.Path("build-release/troupe")))
	if err := errors.Join(resultsErr, err); err != nil {
		return err
	}
	store := resultStore(results)
	if !o.saved {
		if _, err := exec.LookPath(troupe); err != nil {
			return err
		}
		began := time.Now()
		err = runAll(chosen, &launcher{root: root, troupe: troupe, plan: o.adjust(sizes), peer: o.peer, store: store})
		fmt.Fprintf(os.Stderr, "That took %s. Results and logs are in %s\n", time.Since(began).Round(time.Second), results)
	}
	return errors.Join(err, report(store, chosen, cmp.Or(o.chart, chart)))
}

func (o *options) parseRoutes(list string) error {
	for word := range strings.SplitSeq(list, ",") {
		routes, err := strconv.Atoi(word)
		if err != nil || routes < 1 {
			return fmt.Errorf("%q is not a number of routes", word)
		}
		o.routes = append(o.routes, routes)
	}
	return nil
}

// adjust lays the flags over a plan.
func (o options) adjust(p plan) plan {
	p.Runs, p.Repeats, p.OCILimit, p.Hold = cmp.Or(o.runs, p.Runs), cmp.Or(o.repeats, p.Repeats), o.limit, o.hold
	p.WithTraefik = o.traefik
	if o.samples > 0 {
		p.Additions, p.Arrivals, p.EndpointChanges = o.samples, o.samples, o.samples
	}
	if o.routes != nil {
		p.Manifests, p.Crowds, p.Fleets = o.routes, o.routes, o.routes
	}
	return p
}

func (o options) check() error {
	if flag.NArg() > 0 || min(o.runs, o.repeats, o.samples, o.limit) < 0 {
		return errors.New("there are only flags, and none takes a negative number")
	}
	return o.peer.check()
}

// report prints the chosen benchmarks, but draws all that are saved, so that one can be run again alone.
func report(store resultStore, chosen []benchmark, chart string) error {
	printed, printedErr := store.load(chosen)
	withPeer, peerErr := store.load(named("batch", "queue", "footprint"))
	withTraefik, traefikErr := store.load(named("arrival", "load"))
	if err := errors.Join(printedErr, peerErr, traefikErr); err != nil {
		return err
	}
	if len(printed) == 0 {
		return fmt.Errorf("%s holds no results", store)
	}
	return errors.Join(printTables(os.Stdout, printed),
		saveChart(chart, withPeer), saveChart(strings.TrimSuffix(chart, ".svg")+"-traefik.svg", withTraefik))
}
