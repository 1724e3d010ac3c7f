package oci

import (
	"cmp"
	"encoding/json"
	"net/http"
	"time"

	"github.com/oracle/oci-go-sdk/v65/logging"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/config"
	"troupe/test/sandbox/oci/strictjson"
)

const (
	logsPath = "/logGroups/{group}/logs"
	logPath  = logsPath + "/{id}"
)

// loggingRoutes is as much of the Logging Management API as is served.
var loggingRoutes = []route{
	{"GET", "/logGroups/{group}", inLogGroup((*Emulator).getLogGroup)},
	{"POST", logsPath, inLogGroup((*Emulator).createLog)},
	{"GET", logsPath, inLogGroup((*Emulator).listLogs)},
	{"GET", logPath, (*Emulator).getLog},
	{"PUT", logPath, (*Emulator).updateLog},
	{"DELETE", logPath, (*Emulator).deleteLog},

	{"GET", "/workRequests/{id}", getCommonWorkRequest(logKind)},
	{"GET", "/workRequests/{id}/errors", listErrors(logKind, (*errorListing).page)},

	notEmulated("/workRequests", "the list of work requests"),
	notEmulated("/workRequests/{id}/logs", "the logs of work requests"),
	notEmulated(logPath+"/actions/changeLogGroup", "moving between log groups"),
	notEmulated("/logGroups", "listing or making log groups"),
	notEmulated("/logGroups/{group}", "changing log groups"),
}

var logQuery = queryRules{
	"limit": nil, "page": nil, "sourceService": nil, "sourceResource": nil, "displayName": nil,
	"logType":        logging.GetListLogsLogTypeEnumStringValues(),
	"lifecycleState": logging.GetListLogsLifecycleStateEnumStringValues(),
	"sortBy":         logging.GetListLogsSortByEnumStringValues(),
	"sortOrder":      logging.GetListLogsSortOrderEnumStringValues(),
}

// serviceLog holds no entries.
type serviceLog struct {
	*resource
	groupID string
	updated time.Time
	config  config.Log
}

// view is the log as GET returns it. A summary in a list has the same fields.
func (l *serviceLog) view() logging.Log {
	view := l.config.Log
	view.Id, view.LogGroupId, view.CompartmentId = &l.id, &l.groupID, &l.compartmentID
	view.TimeCreated, view.TimeLastModified = sdkTime(l.created), sdkTime(l.updated)
	view.LifecycleState = logging.LogLifecycleStateEnum(l.state)
	if l.state == stateActive && !*view.IsEnabled {
		view.LifecycleState = logging.LogLifecycleStateInactive
	}
	return view
}

func (l *serviceLog) activation(workType logging.OperationTypesEnum, next config.Log) work {
	return work{
		workType:   string(workType),
		writeTimes: 1,
		complete:   func() error { l.config, l.updated = next, time.Now(); l.enter(stateActive); return nil },
		onFailure:  func() { l.enter(stateFailed) },
	}
}

// Logs returns each log that has not been deleted, as GET returns it, oldest first.
func (e *Emulator) Logs() []json.RawMessage {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return viewsOf(e.logs, (*serviceLog).view)
}

// inLogGroup takes any OCID for a log group that exists.
func inLogGroup(run operation) operation {
	return func(e *Emulator, c *call) (reply, error) {
		if !isOCID(c.PathValue("group")) {
			return reply{}, apierror.NotFound.Errorf("log group %s does not exist", c.PathValue("group"))
		}
		return run(e, c)
	}
}

func (e *Emulator) getLogGroup(c *call) (reply, error) {
	return reply{status: http.StatusOK, body: logging.LogGroup{
		Id: new(c.PathValue("group")), CompartmentId: &e.compartmentID, DisplayName: new("logs"), LifecycleState: stateActive,
	}}, nil
}

// logsIn returns those of the group in the call's path. The API has no state for a deleted log.
func (e *Emulator) logsIn(c *call) (logs []*serviceLog) {
	for _, l := range undeleted(e.logs) {
		if l.groupID == c.PathValue("group") {
			logs = append(logs, l)
		}
	}
	return logs
}

// checkLogIsUnique holds a name to its group, and a source to the whole tenancy. self is nil for a new log.
func (e *Emulator) checkLogIsUnique(self *serviceLog, groupID string, wanted config.Log) error {
	for _, other := range undeleted(e.logs) {
		switch source, taken := wanted.Source(), other.config.Source(); {
		case other == self:
		case other.groupID == groupID && *other.config.DisplayName == *wanted.DisplayName:
			return apierror.Conflict.Errorf("the log group already has a log named %q", *wanted.DisplayName)
		case *taken.Resource == *source.Resource && *taken.Category == *source.Category:
			return apierror.Conflict.Errorf("%s already has a log of the category %s", *source.Resource, *source.Category)
		}
	}
	return nil
}

func (e *Emulator) createLog(c *call) (reply, error) {
	details, err := strictjson.Decode[logging.CreateLogDetails](c.body)
	if err != nil {
		return reply{}, err
	}
	initial, err := config.NewLog(details, c.caller, c.arrived.UTC())
	if err != nil {
		return reply{}, err
	}
	_, err = e.activeLoadBalancer(*initial.Source().Resource)
	if err := cmp.Or(err, e.checkLogIsUnique(nil, c.PathValue("group"), initial)); err != nil {
		return reply{}, err
	}
	l := &serviceLog{e.addResource(logKind, e.compartmentID), c.PathValue("group"), c.arrived, initial}
	l.uri = "/logGroups/" + l.groupID + "/logs/" + l.id
	e.logs = append(e.logs, l)
	return e.enqueue(l.resource, c, l.activation(logging.OperationTypesCreateLog, initial)), nil
}

func (e *Emulator) getLog(c *call) (reply, error) {
	l, err := find(e.logsIn(c), c)
	if err != nil {
		return reply{}, err
	}
	return reply{status: http.StatusOK, body: l.view(), etag: l.etag}, nil
}

func (e *Emulator) listLogs(c *call) (reply, error) {
	if err := logQuery.check(c.URL.Query()); err != nil {
		return reply{}, err
	}
	return listMatching(e.logs, c.URL.Query(), (*serviceLog).view, func(l *serviceLog) filters {
		if l.state == stateDeleted || l.groupID != c.PathValue("group") {
			return nil
		}
		return filters{
			"logType": string(l.config.LogType), "displayName": *l.config.DisplayName, "lifecycleState": string(l.view().LifecycleState),
			"sourceService": *l.config.Source().Service, "sourceResource": *l.config.Source().Resource,
		}
	}).page(c)
}

func (e *Emulator) updateLog(c *call) (reply, error) {
	l, err := targetIn(e.logsIn(c), c, stateActive)
	details, decodeErr := strictjson.Decode[logging.UpdateLogDetails](c.body)
	if err := cmp.Or(err, decodeErr); err != nil {
		return reply{}, err
	}
	next, err := l.config.Update(details)
	if err := cmp.Or(err, e.checkLogIsUnique(l, l.groupID, next)); err != nil {
		return reply{}, err
	}
	l.enter(stateUpdating)
	return e.enqueue(l.resource, c, l.activation(logging.OperationTypesUpdateLog, next)), nil
}

func (e *Emulator) deleteLog(c *call) (reply, error) {
	l, err := targetIn(e.logsIn(c), c, stateActive, stateFailed)
	if err != nil {
		return reply{}, err
	}
	return e.enqueueDeletion(l.resource, c, string(logging.OperationTypesDeleteLog)), nil
}
