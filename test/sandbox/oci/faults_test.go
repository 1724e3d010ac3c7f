package oci_test

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/oracle/oci-go-sdk/v65/common"
	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci"
)

func (c *cloud) lastWrite() oci.Write {
	writes := c.Writes()
	return writes[len(writes)-1]
}

func TestFaultMatching(t *testing.T) {
	for name, test := range map[string]struct {
		fault oci.Fault
		hits  bool
	}{
		"everything":   {oci.Fault{}, true},
		"all matchers": {oci.Fault{Caller: caller, Method: "POST", Path: "/backendSets$", Body: `"name":"a"`}, true},
		"other caller": {oci.Fault{Caller: "someone"}, false},
		"other method": {oci.Fault{Method: "PUT"}, false},
		"other path":   {oci.Fault{Path: "/listeners"}, false},
		"other body":   {oci.Fault{Body: `"name":"b"`}, false},
		"still on":     {oci.Fault{Duration: "1h"}, true},
		"over":         {oci.Fault{Duration: "1ns"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			c := newActiveCloud(t)
			test.fault.Status = 503
			succeed(t, c.Inject(test.fault))
			wantEqual(t, "failed", errorOf(c.tryAddSet("a")) != nil, test.hits)
			wantEqual(t, "injected", c.lastWrite().Injected, test.hits)
			c.ClearFaults()
			wantEqual(t, "nothing changed", len(c.get().BackendSets) == 1, test.hits)
		})
	}
}

func TestFaultsAreUsedUpInOrderAndSpareTheConsole(t *testing.T) {
	c := newActiveCloud(t)
	succeed(t, c.Inject(oci.Fault{Count: 2, Status: 429}))
	succeed(t, c.Inject(oci.Fault{Count: 1, Status: 409, Code: "LockConflict"}))
	wantEqual(t, "status at the console", c.atConsole("POST ~/backendSets", setJSON("mine", "")), 204)
	wantRefusal(t, errorOf(c.tryAddSet("a")), 429, "TooManyRequests")
	wantRefusal(t, errorOf(c.tryAddSet("a")), 429, "TooManyRequests")
	wantRefusal(t, errorOf(c.tryAddSet("a")), 409, "LockConflict")
	succeed(t, errorOf(c.tryAddSet("a")))
}

func TestCutConnection(t *testing.T) {
	for cut, want := range map[string]struct{ status, sets int }{"before": {0, 1}, "after": {204, 2}} {
		c := newActiveCloud(t)
		succeed(t, c.Inject(oci.Fault{Count: 1, Cut: cut}))
		_, err := c.tryAddSet("a")
		if _, isReply := common.IsServiceError(err); err == nil || isReply {
			t.Errorf("cut %s: got %v, want no reply", cut, err)
		}
		wantEqual(t, "status when cut "+cut, c.lastWrite().Status, want.status)
		wantEqual(t, "sets when cut "+cut, len(c.get().BackendSets), want.sets)
	}
}

func TestDelayedWriteLandsAfterItsClientGaveUp(t *testing.T) {
	c := newActiveCloud(t)
	succeed(t, c.Inject(oci.Fault{Method: "POST", Delay: "1s"}))
	impatient := *c // Not a context's deadline: the SDK has a data race when its context ends.
	impatient.client.HTTPClient = &http.Client{Transport: newConnectionEachTime.Transport, Timeout: 500 * time.Millisecond}
	if _, err := impatient.tryAddSet("a"); err == nil {
		t.Fatal("the request was not delayed")
	}
	eventually(t, "the set exists", func() bool { return len(c.get().BackendSets) == 2 })
}

func TestFailedWorkRequestChangesNothing(t *testing.T) {
	c := newActiveCloud(t)
	succeed(t, c.Inject(oci.Fault{Count: 1, FailWorkRequest: true, Message: "out of capacity"}))
	before := c.get() // Neither a read nor a refused write uses the fault up.
	wantRefusal(t, errorOf(c.tryAddSet("default")), 409, "Conflict")

	failed := c.workRequest(c.addSet("a", "ROUND_ROBIN"))
	wantEqual(t, "state", failed.LifecycleState, "FAILED")
	wantEqual(t, "errors", failed.ErrorDetails, []sdk.WorkRequestError{{ErrorCode: "INTERNAL_ERROR", Message: new("out of capacity")}})
	wantEqual(t, "load balancer", c.get().LoadBalancer, before.LoadBalancer)
	wantEqual(t, "ETag", c.get().ETag, before.ETag)
	wantEqual(t, "the next", c.workRequest(c.addSet("a", "ROUND_ROBIN")).LifecycleState, "SUCCEEDED")
}

func TestFailedCreationAndDeletion(t *testing.T) {
	c := newCloud(t)
	succeed(t, c.Inject(oci.Fault{Count: 2, FailWorkRequest: true}))
	c.id = c.create(basicLoadBalancer())
	wantEqual(t, "state", c.get().LifecycleState, "FAILED")
	wantRefusal(t, errorOf(c.tryAddSet("a")), 409, "IncorrectState")
	succeed(t, c.delete())
	wantEqual(t, "state after a failed deletion", c.get().LifecycleState, "FAILED")
	succeed(t, c.delete())
	wantEqual(t, "state", c.get().LifecycleState, "DELETED")
}

func TestInvalidFaults(t *testing.T) {
	c := newCloud(t)
	for _, fault := range []oci.Fault{
		{}, {Status: 200}, {Cut: "during"}, {Status: 500, Cut: "after"}, {Delay: "soon"},
		{Status: 500, Path: "("}, {Status: 500, Body: "["}, {Status: 500, Duration: "-1s"}, {Status: 500, Count: -1},
	} {
		if c.Inject(fault) == nil {
			t.Errorf("accepted %+v", fault)
		}
	}
}

func TestJournal(t *testing.T) {
	c := newActiveCloud(t)
	earlierWrites, earlierReads := len(c.Writes()), len(c.Reads())
	c.sendRaw("PUT ~", `{"displayName":"new"}`)
	c.sendRaw("PUT ~", `oops`)
	send(c.rawRequest("DELETE ~", ""))
	c.atConsole("GET ~", "")
	c.get()
	c.atConsole("DELETE ~", "")

	entries := append(c.Writes()[earlierWrites:], c.Reads()[earlierReads:]...)
	for i := range entries {
		wantEqual(t, "time is set", entries[i].Time.IsZero(), false)
		entries[i].Time = time.Time{}
	}
	path := "/20170115/loadBalancers/" + *c.id
	wantEqual(t, "writes, then reads", entries, []oci.Write{
		{Caller: caller, Method: "PUT", Path: path, Status: 204, Body: json.RawMessage(`{"displayName":"new"}`)},
		{Caller: caller, Method: "PUT", Path: path, Status: 400, Body: json.RawMessage(`"oops"`)},
		{Caller: "unauthenticated", Method: "DELETE", Path: path, Status: 401},
		{Caller: "console", Method: "DELETE", Path: path, Status: 204},
		{Caller: caller, Method: "GET", Path: path, Status: 200},
	})
}
