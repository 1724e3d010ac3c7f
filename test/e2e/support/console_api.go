package support

import (
	"encoding/json"
	"time"
)

// The types here are the answers in docs/reference/console-api.md, field for field.

// moment refuses a time that is not in UTC with six decimals. It is zero for null.
type moment struct{ time.Time }

func (m *moment) UnmarshalJSON(text []byte) (err error) {
	if string(text) != "null" {
		m.Time, err = time.Parse(`"2006-01-02T15:04:05.000000Z"`, string(text))
	}
	return err
}

type ActorRow struct {
	ID                                              string `json:"id"`
	Kind, Object, Namespace, Parent, State, Remark  string
	Children, Mailbox, Reconciles, Errors, Restarts int
	ReconcileMs                                     float64
	LastError                                       string
	NextRetry                                       moment
}

type ActorInFull struct {
	ActorRow
	Now                             moment
	Timeline                        []reconcile
	Queued                          []trigger
	Conditions                      []ShownCondition
	DependsOn, Dependents           []Link
	DependsOnTotal, DependentsTotal int
	ActionsAllowed                  bool
}

type reconcile struct {
	Start, End                    moment
	Triggers                      []trigger
	Steps                         []step
	TriggersLeftOut, StepsLeftOut int
	LeftOutBefore                 int
	Outcome                       string
	Failed                        bool
}

type trigger struct {
	At    moment
	Cause string
}

type step struct {
	Start, End moment
	Name, Kind string
}

type ShownCondition struct {
	Scope, Type, Status, Reason, Message string
	Since                                time.Time
	Problem                              bool
}

type Link struct{ Actor, What string }

type overview struct {
	Now     moment
	Replica replicaFacts
	Leader  *struct {
		Name, Identity string
		Since          moment
	}
	LeaderKnown bool
	WhyNoLeader string
	Failover    *struct {
		At             moment
		From, To, Text string
	}
	Replicas []struct {
		replicaFacts
		LastSeen      moment
		Ready, IsSelf bool
	}
	Watchers []struct {
		Actor, Kind, Error     string
		Synced                 bool
		Objects                int
		LastEvent, LastContact moment
	}
	Attention      []concern
	AttentionTotal int
	Kinds          []struct {
		Kind   string
		Actors int
		States map[string]int
	}
	Namespaces []string
	History    struct {
		Bytes, LimitBytes int
		Note              string
	}
}

type replicaFacts struct {
	Name, Identity, Version string
	StartedAt               moment
	IsLeader                bool
}

type concern struct{ Actor, Severity, Text string }

type LoadBalancerRow struct {
	ID                                    string `json:"id"`
	Actor, Type, State, Fallback, Writing string
	WritesKnown                           bool
	Gateways, Addresses                   []string
}

type LoadBalancerInFull struct {
	LoadBalancerRow
	Now, ReadAt moment
	WaitingFor  string
	Errors      []string
	Limits      []struct {
		Name                string
		Used, Wanted, Limit int
	}
	Desired, Observed *struct{ Listeners, RoutingPolicies, BackendSets, Certificates, Hostnames, RuleSets map[string]json.RawMessage }
	Parts             []struct {
		Type, Name, Role, State string
		Desired, Observed       []string
	}
	Proxy *struct {
		BackendSet, Trouble string
		Pods                int
	}
	Rules []struct {
		Route, RouteKind, ServedBy, Reason string
		State, StateReason                 string
		Rule                               int
		Guarded                            bool
	}
	Services []struct {
		Service, Health string
		Port            int
	}
	Edge []struct {
		Part, Actor, Reason, Message string
		Details                      []string
	}
	InFlight *begunWrite
	Queue    []PlannedWrite
	Batches  []batch
}

type PlannedWrite struct {
	Description string
	Changes     int
}

type begunWrite struct {
	PlannedWrite
	StartedAt   moment
	WorkRequest string
}

type batch struct {
	begunWrite
	EndedAt moment
	Error   string
}

type explanation struct {
	Verdict, Gateway, LoadBalancer, Listener, Route, Match string
	State, StateReason                                     string
	RouteKind, ServedBy, Via, Reason                       string
	Rule, Status, TimeoutMs                                int
	Rewrite                                                *struct{ Host, Path string }
	Redirect                                               *struct {
		Status   int
		Location string
	}
	HeaderEdits []string
	Policies    []struct {
		Name    string
		Effects []string
	}
	Backends []struct {
		Service, BackendSet     string
		Port, Weight, Endpoints int
		HeaderEdits             []string
	}
	Candidates []struct {
		Route, RouteKind, Match, Reason string
		Rule                            int
	}
	Notes []string
}

type Traffic struct {
	Now                         moment
	ProxyPods, Requests, Errors int
	RequestsPerSecond           float64
	Unanswered                  []struct{ Address, Error string }
	Backends                    []struct {
		Service                  string
		Port, Healthy, Unhealthy int
		Failing                  []string
	}
	Failures []struct {
		Time                                         moment
		RequestID                                    string `json:"requestId"`
		Proxy, RuleName, Service, Pod, Endpoint, Why string
		Status, Rule, TotalMs                        int
	}
}
