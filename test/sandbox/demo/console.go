package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"troupe/test/sandbox/poll"
)

var httpClient = &http.Client{Timeout: 5 * time.Second}

func (t *Tour) showConsole(ctx context.Context) error {
	t.heading("Looking inside: open the console in a browser")
	page, err := t.readConsole("/")
	if err != nil {
		return err
	}
	if !strings.Contains(string(page), "<title>Troupe</title>") {
		return fmt.Errorf("%s does not serve the console's page", t.ConsoleURL)
	}
	leader, err := t.awaitLeadersConsole(ctx, "")
	if err != nil {
		return err
	}
	t.say("%s/  (served by the leader, now %s)", t.ConsoleURL, leader)
	t.say("%s/#/actors/HTTPRoute/%s/%s  (the route's timeline)", t.ConsoleURL, namespace, appName)
	return nil
}

// checkFailover needs a standby, and does nothing without one.
func (t *Tour) checkFailover(ctx context.Context) error {
	if replicas, err := t.Control.Replicas(); err != nil || len(replicas) < 2 {
		return err
	}
	t.heading("Checking that the console's address follows a failover")
	former, err := t.awaitLeadersConsole(ctx, "")
	if err != nil {
		return err
	}
	if err := t.Control.StopReplica(former); err != nil {
		return err
	}
	leader, err := t.awaitLeadersConsole(ctx, former)
	if err == nil {
		t.say("%s has stopped, and %s answers as the leader", former, leader)
	}
	return err
}

// awaitLeadersConsole waits until a leader other than the former one answers, and names it.
func (t *Tour) awaitLeadersConsole(ctx context.Context, former string) (string, error) {
	var overview struct {
		Replica struct {
			Name     string
			IsLeader bool
		}
	}
	err := poll.Until(ctx, stepTimeout, func() error {
		text, err := t.readConsole("/api/overview")
		if err == nil {
			err = json.Unmarshal(text, &overview)
		}
		if replica := overview.Replica; err == nil && (!replica.IsLeader || replica.Name == former) {
			return fmt.Errorf("the console is that of %s, which should not lead or does not", replica.Name)
		}
		return err
	})
	return overview.Replica.Name, err
}

func (t *Tour) readConsole(path string) ([]byte, error) {
	response, err := httpClient.Get(t.ConsoleURL + path)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the console answers GET %s with %s", path, response.Status)
	}
	return io.ReadAll(response.Body)
}
