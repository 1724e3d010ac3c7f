package oci

import (
	"cmp"
	"fmt"
	"net/http"

	nlb "github.com/oracle/oci-go-sdk/v65/networkloadbalancer"

	"troupe/test/sandbox/oci/apierror"
)

// pollAgainAfter is in seconds, which OCI gives as a decimal.
const pollAgainAfter = "1.0"

var workRequestQuery = queryRules{"limit": nil, "page": nil, "compartmentId": nil}

// networkView is the work request as GET returns it. The reason for a failure is under /errors only.
func (w *workRequest) networkView() nlb.WorkRequest {
	view := nlb.WorkRequest{
		Id:              &w.id,
		CompartmentId:   &w.owner.compartmentID,
		OperationType:   nlb.OperationTypeEnum(w.workType),
		Status:          nlb.OperationStatusEnum(w.state()),
		PercentComplete: new(float32(0)),
		TimeAccepted:    sdkTime(w.accepted),
		TimeStarted:     sdkTime(w.started), // Nothing is ever queued ahead of it.
		Resources: []nlb.WorkRequestResource{{
			EntityType: new("NetworkLoadBalancer"),
			ActionType: w.action(),
			Identifier: &w.owner.id,
			EntityUri:  new("/networkLoadBalancers/" + w.owner.id),
		}},
	}
	if !w.finished.IsZero() {
		view.PercentComplete, view.TimeFinished = new(float32(100)), sdkTime(w.finished)
	}
	return view
}

func (w *workRequest) action() nlb.ActionTypeEnum {
	switch operation := nlb.OperationTypeEnum(w.workType); {
	case w.finished.IsZero():
		return nlb.ActionTypeInProgress
	case w.failure != nil:
		return nlb.ActionTypeRelated
	case operation == nlb.OperationTypeCreateNetworkLoadBalancer:
		return nlb.ActionTypeCreated
	case operation == nlb.OperationTypeDeleteNetworkLoadBalancer:
		return nlb.ActionTypeDeleted
	default:
		return nlb.ActionTypeUpdated
	}
}

func (e *Emulator) getNetworkWorkRequest(c *call) (reply, error) {
	request, err := e.findWorkRequest(c, networkKind)
	if err != nil {
		return reply{}, err
	}
	return reply{status: http.StatusOK, body: request.networkView(), retryAfter: pollAgainAfter}, nil
}

// listNetworkWorkRequests covers a whole compartment: the API has no filter by network load balancer.
func (e *Emulator) listNetworkWorkRequests(c *call) (reply, error) {
	if err := workRequestQuery.checkInCompartment(c.URL.Query()); err != nil {
		return reply{}, err
	}
	list := listing[nlb.WorkRequest]{pageSize: workRequestsPerPage}
	for _, lb := range e.networkLoadBalancers {
		if lb.compartmentID != c.URL.Query().Get("compartmentId") {
			continue
		}
		for _, request := range lb.history {
			list.add(fmt.Sprint(request.accepted.UnixNano(), request.id), request.networkView())
		}
	}
	return list.collectionPage(c)
}

func (e *Emulator) listWorkRequestErrors(c *call) (reply, error) {
	request, err := e.findWorkRequest(c, networkKind)
	if err := cmp.Or(workRequestQuery.checkInCompartment(c.URL.Query()), err); err != nil {
		return reply{}, err
	}
	if request.owner.compartmentID != c.URL.Query().Get("compartmentId") {
		return reply{}, apierror.NotFound.Errorf("work request %s is not in that compartment", request.id)
	}
	list := listing[nlb.WorkRequestError]{pageSize: workRequestsPerPage}
	if request.failure != nil {
		reason := apierror.From(request.failure)
		list.add(request.id, nlb.WorkRequestError{Code: &reason.Code, Message: &reason.Message, Timestamp: sdkTime(request.finished)})
	}
	return list.collectionPage(c)
}
