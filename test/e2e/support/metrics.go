package support

import (
	"net/http"
	"os/exec"
	"strconv"
	"strings"

	. "troupe/test/sandbox/sandboxtest"
)

func (c *Controller) MetricsPage() string {
	c.Helper()
	page, err := readPage(c.Replica, "/metrics", http.StatusOK)
	c.Must(err)
	return page
}

// Samples maps each series, as the page writes it, to its value.
func (c *Controller) Samples() map[string]float64 {
	c.Helper()
	samples := map[string]float64{}
	for line := range strings.Lines(c.MetricsPage()) {
		if space := strings.LastIndex(line, " "); space > 0 && line[0] != '#' {
			value, err := strconv.ParseFloat(strings.TrimSpace(line[space:]), 64)
			c.Must(err)
			samples[line[:space]] = value
		}
	}
	return samples
}

// sum adds up the series that a selector such as `troupe_actors kind="Gateway"` matches.
func (c *Controller) sum(selector string) (total float64, found bool) {
	c.Helper()
	wanted := strings.Fields(selector)
	for series, value := range c.Samples() {
		if name, labels, _ := strings.Cut(series, "{"); name == wanted[0] && Contains(labels, wanted[1:]...) == nil {
			total, found = total+value, true
		}
	}
	return total, found
}

// Metric takes a counter that has not appeared yet for 0.
func (c *Controller) Metric(selector string) float64 {
	c.Helper()
	total, _ := c.sum(selector)
	return total
}

func (c *Controller) AwaitMetric(selector string, want float64) {
	c.Helper()
	c.Eventually(func() error {
		total, found := c.sum(selector)
		return Expect(found && total == want, "%s: got %v (present: %v), want %v", selector, total, found, want)
	})
}

func (c *Controller) AwaitMetricAbove(selector string, floor float64) {
	c.Helper()
	c.Eventually(func() error {
		total := c.Metric(selector)
		return Expect(total > floor, "%s: got %v, want more than %v", selector, total, floor)
	})
}

// ExpectRise checks that action raises each of the metrics.
func (c *Controller) ExpectRise(selectors []string, action func()) {
	c.Helper()
	before := map[string]float64{}
	for _, selector := range selectors {
		before[selector] = c.Metric(selector)
	}
	action()
	for selector, floor := range before {
		c.AwaitMetricAbove(selector, floor)
	}
}

func (c *Controller) ExpectPromtoolAccepts() {
	c.Helper()
	promtool, err := Checkout(c.T).Tool("promtool")
	c.Must(err)
	check := exec.Command(promtool, "check", "metrics")
	check.Stdin = strings.NewReader(c.MetricsPage())
	complaints, err := check.CombinedOutput()
	c.Must(Expect(err == nil, "promtool: %v\n%s", err, complaints))
}
