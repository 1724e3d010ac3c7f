package e2e

import (
	"net/http"
	"os/exec"
	"strconv"
	"strings"

	. "troupe/test/sandbox/sandboxtest"
)

func (c *controller) metricsPage() string {
	c.s.Helper()
	page, err := readPage(c.Replica, "/metrics", http.StatusOK)
	c.s.Must(err)
	return page
}

// samples maps each series, as the page writes it, to its value.
func (c *controller) samples() map[string]float64 {
	c.s.Helper()
	samples := map[string]float64{}
	for line := range strings.Lines(c.metricsPage()) {
		if space := strings.LastIndex(line, " "); space > 0 && line[0] != '#' {
			value, err := strconv.ParseFloat(strings.TrimSpace(line[space:]), 64)
			c.s.Must(err)
			samples[line[:space]] = value
		}
	}
	return samples
}

// sum adds up the series that a selector such as `troupe_actors kind="Gateway"` matches.
func (c *controller) sum(selector string) (total float64, found bool) {
	c.s.Helper()
	wanted := strings.Fields(selector)
	for series, value := range c.samples() {
		if name, labels, _ := strings.Cut(series, "{"); name == wanted[0] && Contains(labels, wanted[1:]...) == nil {
			total, found = total+value, true
		}
	}
	return total, found
}

// metric takes a counter that has not appeared yet for 0.
func (c *controller) metric(selector string) float64 {
	c.s.Helper()
	total, _ := c.sum(selector)
	return total
}

func (c *controller) awaitMetric(selector string, want float64) {
	c.s.Helper()
	c.s.Eventually(func() error {
		total, found := c.sum(selector)
		return Expect(found && total == want, "%s: got %v (present: %v), want %v", selector, total, found, want)
	})
}

func (c *controller) awaitMetricAbove(selector string, floor float64) {
	c.s.Helper()
	c.s.Eventually(func() error {
		total := c.metric(selector)
		return Expect(total > floor, "%s: got %v, want more than %v", selector, total, floor)
	})
}

// expectRise checks that action raises each of the metrics.
func (c *controller) expectRise(selectors []string, action func()) {
	c.s.Helper()
	before := map[string]float64{}
	for _, selector := range selectors {
		before[selector] = c.metric(selector)
	}
	action()
	for selector, floor := range before {
		c.awaitMetricAbove(selector, floor)
	}
}

func (c *controller) expectPromtoolAccepts() {
	c.s.Helper()
	promtool, err := Checkout(c.s.T).Tool("promtool")
	c.s.Must(err)
	check := exec.Command(promtool, "check", "metrics")
	check.Stdin = strings.NewReader(c.metricsPage())
	complaints, err := check.CombinedOutput()
	c.s.Must(Expect(err == nil, "promtool: %v\n%s", err, complaints))
}
