package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/sandboxtest"
)

// statusTally follows what routes are told, to explain the count of status writes.
type statusTally struct {
	*rig
	stop context.CancelFunc

	mutex      sync.Mutex
	seen       map[string]int
	programmed map[types.UID]bool
}

// wordWithDigit matches what makes two messages of one sort differ: names, OCIDs and counts.
var wordWithDigit = regexp.MustCompile(`\S*\d\S*`)

func (r *rig) watchStatuses() *statusTally {
	ctx, stop := context.WithCancel(r.ctx)
	t := &statusTally{rig: r, stop: stop, seen: map[string]int{}, programmed: map[types.UID]bool{}}
	kube.HTTPRoutes.In(r.kube, "").Watch(ctx, t.note, func(*gatewayv1.HTTPRoute) {})
	return t
}

func (t *statusTally) note(route *gatewayv1.HTTPRoute) {
	if len(route.Status.Parents) == 0 {
		return
	}
	conditions := route.Status.Parents[0].Conditions
	var parts []string
	for _, c := range conditions {
		part := fmt.Sprintf("%s=%s", c.Type, c.Status)
		if c.Status != "True" {
			part += fmt.Sprintf(" (%s: %s)", c.Reason, wordWithDigit.ReplaceAllString(c.Message, "N"))
		}
		parts = append(parts, part)
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.seen[strings.Join(parts, ", ")]++
	if isProgrammed(route) {
		t.programmed[route.UID] = true
	}
}

func isProgrammed(route *gatewayv1.HTTPRoute) bool {
	return len(route.Status.Parents) > 0 && meta.IsStatusConditionTrue(route.Status.Parents[0].Conditions, "Programmed")
}

func (t *statusTally) awaitProgrammed(routes int) error {
	return t.await(func() error {
		t.mutex.Lock()
		defer t.mutex.Unlock()
		return sandboxtest.Equal("routes that are Programmed", len(t.programmed), routes)
	})
}

func (t *statusTally) stopAndList() {
	t.stop()
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, status := range slices.SortedFunc(maps.Keys(t.seen), func(a, b string) int { return cmp.Compare(t.seen[b], t.seen[a]) }) {
		t.say("%d statuses of routes said %s", t.seen[status], status)
	}
}

// countStatusWrites counts requests, so it includes those that met a conflict or changed nothing.
func (r *rig) countStatusWrites(since time.Time) (mean, most float64, err error) {
	writes, err := r.clusterWritesSince(since)
	total, byRoute := 0.0, map[string]float64{}
	for _, write := range writes {
		if strings.Contains(write.Path, "/httproutes/") && strings.HasSuffix(write.Path, "/status") {
			total++
			byRoute[write.Path]++
			most = max(most, byRoute[write.Path])
		}
	}
	return total / float64(r.Routes), most, err
}
