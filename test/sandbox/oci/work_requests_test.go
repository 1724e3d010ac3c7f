package oci_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"
)

func TestChangesQueuePerLoadBalancer(t *testing.T) {
	c := newActiveCloud(t)
	other := *c
	other.id = c.create(basicLoadBalancer())
	c.hold()
	first, second := c.addSet("a", "ROUND_ROBIN"), c.addSet("b", "ROUND_ROBIN")
	elsewhere := other.addSet("a", "ROUND_ROBIN")

	wantEqual(t, "first", c.workRequest(first).LifecycleState, "IN_PROGRESS")
	wantEqual(t, "second", c.workRequest(second).LifecycleState, "ACCEPTED")
	wantEqual(t, "on another load balancer", c.workRequest(elsewhere).LifecycleState, "IN_PROGRESS")
	wantEqual(t, "sets before any work ends", len(c.get().BackendSets), 1)

	c.release()
	wantEqual(t, "second", c.workRequest(second).LifecycleState, "SUCCEEDED")
	wantEqual(t, "sets", len(c.get().BackendSets), 3)
}

func TestEachChangeTakesTheWriteTime(t *testing.T) {
	const writeTime = 30 * time.Millisecond
	c := newActiveCloud(t)
	c.SetWriteTime(writeTime)
	start := time.Now()
	c.addSet("a", "ROUND_ROBIN")
	last := c.addSet("b", "ROUND_ROBIN")
	eventually(t, "both changes end", func() bool { return c.workRequest(last).TimeFinished != nil })
	if took := time.Since(start); took < 2*writeTime {
		t.Errorf("two changes took %s", took)
	}
}

func TestReferencesAreCheckedAtAcceptanceAndAtCompletion(t *testing.T) {
	c := newActiveCloud(t)
	c.hold()
	c.addSet("queued", "ROUND_ROBIN")
	status, _ := c.sendRaw("POST ~/listeners", strings.Replace(listenerJSON("l", trafficPort, ""), `"default"`, `"queued"`, 1))
	wantEqual(t, "status of a listener for a set that is only queued", status, 400)

	must(c.client.DeleteBackendSet(t.Context(), sdk.DeleteBackendSetRequest{LoadBalancerId: c.id, BackendSetName: new("default")}))
	overtaken := c.addListener(sdk.CreateListenerDetails{})
	c.release()
	wantEqual(t, "state", c.workRequest(overtaken).LifecycleState, "FAILED")
	wantEqual(t, "errors", c.workRequest(overtaken).ErrorDetails, []sdk.WorkRequestError{
		{ErrorCode: "BAD_INPUT", Message: new(`listener "web": backend set "default" does not exist`)},
	})
	wantEqual(t, "listeners", len(c.get().Listeners), 0)
}

func TestETagMovesWhenAnyChildChanges(t *testing.T) {
	c := newActiveCloud(t)
	etag := c.get().ETag
	request := c.setRequest("a", "ROUND_ROBIN")
	request.IfMatch = etag
	c.hold()
	must(c.client.CreateBackendSet(t.Context(), request))
	wantEqual(t, "ETag while the work is in progress", c.get().ETag, etag)

	c.release()
	request.Name = new("b")
	for _, err := range []error{
		errorOf(c.client.CreateBackendSet(t.Context(), request)),
		errorOf(c.client.GetLoadBalancer(t.Context(), sdk.GetLoadBalancerRequest{LoadBalancerId: c.id, IfMatch: etag})),
		errorOf(c.client.DeleteLoadBalancer(t.Context(), sdk.DeleteLoadBalancerRequest{LoadBalancerId: c.id, IfMatch: etag})),
	} {
		wantRefusal(t, err, 412, "NoEtagMatch")
	}
}

func TestRetryTokenCreatesOnce(t *testing.T) {
	c := newCloud(t)
	create := func(name, token string) (sdk.CreateLoadBalancerResponse, error) {
		request := sdk.CreateLoadBalancerRequest{CreateLoadBalancerDetails: basicLoadBalancer(), OpcRetryToken: &token}
		request.DisplayName = &name
		return c.client.CreateLoadBalancer(t.Context(), request)
	}
	wantRefusal(t, errorOf(create("", "token")), 400, "InvalidParameter") // A refusal does not spend the token.
	first := must(create("web", "token")).OpcWorkRequestId
	wantEqual(t, "work request of the repeat", must(create("web", "token")).OpcWorkRequestId, first)
	wantEqual(t, "load balancers", len(c.LoadBalancers()), 1)
	wantRefusal(t, errorOf(create("other", "token")), 409, "InvalidatedRetryToken")
	wantRefusal(t, errorOf(create("web", strings.Repeat("t", 65))), 400, "InvalidParameter")

	c.id = c.workRequest(first).LoadBalancerId
	succeed(t, c.delete())
	wantRefusal(t, errorOf(create("web", "token")), 409, "InvalidatedRetryToken")
}

func TestRetryTokenOutranksAStaleETag(t *testing.T) {
	c := newActiveCloud(t)
	request := c.setRequest("a", "ROUND_ROBIN")
	request.IfMatch, request.OpcRetryToken = c.get().ETag, new("token")
	first := must(c.client.CreateBackendSet(t.Context(), request))
	repeat := must(c.client.CreateBackendSet(t.Context(), request))
	wantEqual(t, "work request of the repeat", repeat.OpcWorkRequestId, first.OpcWorkRequestId)
}

func TestListWorkRequests(t *testing.T) {
	c := newActiveCloud(t)
	want := []string{"CreateLoadBalancer", "CreateBackendSet"}
	for i := range 10 {
		c.addHostname(fmt.Sprint("h", i), "example.com")
		want = append(want, "CreateHostname")
	}
	var types []string
	var pageSizes []int
	request := sdk.ListWorkRequestsRequest{LoadBalancerId: c.id}
	for more := true; more; more = request.Page != nil {
		response := must(c.client.ListWorkRequests(t.Context(), request))
		for _, item := range response.Items {
			types = append(types, *item.Type)
		}
		pageSizes, request.Page = append(pageSizes, len(response.Items)), response.OpcNextPage
	}
	wantEqual(t, "types", types, want)
	wantEqual(t, "page sizes", pageSizes, []int{0, 10, 2})
}
