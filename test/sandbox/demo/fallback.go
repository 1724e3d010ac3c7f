package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"k8s.io/apimachinery/pkg/api/meta"

	"troupe/test/sandbox/echo"
	"troupe/test/sandbox/poll"
)

// What config/samples/fallback/ calls things.
const (
	proxiedRoute  = "rewrite"
	proxiedPath   = "/old/page"
	rewrittenPath = "/new/page"
)

const proxiedCondition = "oke-gateway-api.jenyay.io/Proxied"

func (t *Tour) awaitProxied(ctx context.Context) error {
	t.heading("OCI cannot rewrite a path, so Troupe gives that rule to its fallback proxy, an HAProxy in the cluster")
	return poll.Until(ctx, stepTimeout, func() error {
		conditions, err := routeConditions(ctx, t.client, proxiedRoute)
		if err != nil {
			return err
		}
		for _, wanted := range []string{"Programmed", proxiedCondition} {
			if err := isTrue(wanted, "HTTPRoute "+proxiedRoute, conditions); err != nil {
				return err
			}
		}
		t.say("HTTPRoute %s is Programmed, and Proxied: %s", proxiedRoute, meta.FindStatusCondition(conditions, proxiedCondition).Message)
		return nil
	})
}

// sendProxiedRequests does not try again: Programmed means that the rule is served.
func (t *Tour) sendProxiedRequests(context.Context) error {
	response, err := httpClient.Get(t.GatewayURL + proxiedPath)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var seen struct{ Namespace, Pod, Path string }
	if err := json.NewDecoder(response.Body).Decode(&seen); err != nil || seen.Path != rewrittenPath {
		return fmt.Errorf("GET %s answers %s, and the Pod saw %q", proxiedPath, response.Status, seen.Path)
	}
	t.say("GET %s%s -> 200, from Pod %s/%s, which saw %s", t.GatewayURL, proxiedPath, seen.Namespace, seen.Pod, seen.Path)
	if reply, err := echo.Get(t.GatewayURL + "/nothing"); err != nil || reply.Status != http.StatusNotFound {
		return fmt.Errorf("GET /nothing answers %d (error: %v)", reply.Status, err)
	}
	t.say("GET %s/nothing -> 404, from the proxy", t.GatewayURL)
	return nil
}
