package support

import (
	"context"
	"slices"
	"sync"
	"time"

	"troupe/test/sandbox/poll"
	. "troupe/test/sandbox/sandboxtest"
)

// Load is a question that a client repeats, and the answers that it may get.
type Load struct {
	question Question
	allowed  []string
}

// Always allows only these answers.
func Always(q Question, allowed ...string) Load { return Load{q, allowed} }

// UnderLoad is UnderLoads with one client.
func (g *Gateway) UnderLoad(q Question, allowed []string, action func()) {
	g.Helper()
	g.UnderLoads([]Load{{q, allowed}}, action)
}

// UnderLoads has a client repeat each question, on new connections, while action runs.
func (g *Gateway) UnderLoads(loads []Load, action func()) {
	g.Helper()
	questions := Mapped(loads, func(each Load) Question { return each.question })
	for i, counts := range g.CountAnswers(questions, action) {
		if slices.ContainsFunc(Names(counts), func(answer string) bool { return !slices.Contains(loads[i].allowed, answer) }) {
			g.Errorf("under load, %v got %v; want only %q", loads[i].question, counts, loads[i].allowed)
		}
	}
}

// CountAnswers has a client repeat each question while action runs, and counts the answers that each got.
func (g *Gateway) CountAnswers(questions []Question, action func()) []map[string]int {
	g.Helper()
	ctx, stop := context.WithTimeout(g.Context(), 3*Patience)
	var clients sync.WaitGroup
	defer clients.Wait()
	defer stop()
	host, pause := g.Host(), time.Duration(len(questions))*15*time.Millisecond
	counts := make([]map[string]int, len(questions))
	for i, question := range questions {
		counts[i] = map[string]int{}
		clients.Go(func() {
			for running := true; running; running = poll.Sleep(ctx, pause) {
				counts[i][question.AnswerFrom(host)]++
			}
			// The client may have hung until now, and so have seen nothing of the end state.
			counts[i][question.AnswerFrom(host)]++
		})
	}
	action()
	return counts
}
