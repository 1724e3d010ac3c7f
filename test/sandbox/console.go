package main

import (
	"context"
	"log"
	"net/http"
	"net/http/httputil"
	"strings"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/replica"
)

// leadersConsole chooses a replica for each request, since a browser's connection can outlast a term.
// It leaves Host and Origin as they are, for the console to judge.
func (s *sandbox) leadersConsole() http.Handler {
	return &httputil.ReverseProxy{
		Rewrite: func(request *httputil.ProxyRequest) {
			request.Out.URL.Scheme = "http"
			request.Out.URL.Host = s.leaderOrStandIn(request.In.Context()).ConsoleAddress
		},
		Transport: &http.Transport{},
		ErrorLog:  log.Default(),
	}
}

// leaderOrStandIn falls back on any replica that runs, whose console can say that no one leads.
func (s *sandbox) leaderOrStandIn(ctx context.Context) *replica.Replica {
	lease, err := kube.Leases.In(s.cluster.Admin, control.Namespace).Get(ctx, "troupe")
	chosen := s.replicas[0]
	for _, candidate := range s.replicas {
		if candidate.PID() == 0 {
			continue
		}
		if err == nil && strings.HasPrefix(lease.Spec.HolderIdentity, candidate.Name+"_") {
			return candidate
		}
		chosen = candidate
	}
	return chosen
}
