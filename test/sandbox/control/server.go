package control

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"time"

	"troupe/test/sandbox/apiproxy"
	"troupe/test/sandbox/dns"
	"troupe/test/sandbox/ec2"
	"troupe/test/sandbox/identity"
	"troupe/test/sandbox/network"
	"troupe/test/sandbox/node"
	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/oci/health"
	"troupe/test/sandbox/oci/opposite"
	"troupe/test/sandbox/process"
	"troupe/test/sandbox/replica"
)

// Server answers at $SANDBOX_URL.
type Server struct {
	Cloud            *oci.Emulator
	CloudEnvironment []string
	Identity         *identity.Service
	EC2              *ec2.Layer // Nil without --ec2.
	Kubernetes       *apiproxy.Proxy
	Network          *network.Network
	Names            *dns.Names
	NodePorts        func() []node.NodePort
	Logs             process.Logs
	Replicas         []*replica.Replica
	RestartAPIServer func(ctx context.Context, downtime time.Duration) error
}

// Handler lists the routes.
func (s *Server) Handler() http.Handler {
	routes := http.NewServeMux()
	routes.Handle("GET /replicas", list(s.describeReplicas))
	routes.Handle("GET /replicas/{name}/log", s.onReplica(serveLog))
	routes.Handle("POST /replicas/{name}/stop", s.onReplica(stopReplica))
	routes.Handle("POST /replicas/{name}/start", s.onReplica(startReplica))
	routes.HandleFunc("GET /pods/{namespace}/{pod}/{container}/log", s.servePodLog)
	routes.Handle("GET /oci/writes", list(s.Cloud.Writes))
	routes.Handle("GET /oci/reads", list(s.Cloud.Reads))
	routes.Handle("GET /oci/load-balancers", list(s.Cloud.LoadBalancers))
	routes.Handle("GET /oci/network-load-balancers", list(s.Cloud.NetworkLoadBalancers))
	routes.Handle("GET /oci/reserved-ips", list(s.Cloud.ReservedIPs))
	routes.Handle("GET /oci/environment", list(func() []string { return s.CloudEnvironment }))
	routes.HandleFunc("POST /oci/credentials", s.issueCredential)
	routes.HandleFunc("GET /oci/credentials/{caller}/tokens", s.listTokens)
	routes.HandleFunc("DELETE /oci/credentials/{caller}", s.revokeCredentials)
	routes.Handle("PUT /oci/write-time", action(s.setWriteTime))
	routes.Handle("PUT /oci/health-timing", action(s.setHealthTiming))
	routes.Handle("GET /oci/opposites", list(opposite.All))
	routes.Handle("PUT /oci/opposites", action(s.setOpposites))
	routes.Handle("/oci/api/", http.StripPrefix("/oci/api", s.Cloud.UnsignedAPI()))
	routes.Handle("GET /kubernetes/writes", list(s.Kubernetes.Writes))
	routes.Handle("GET /kubernetes/reads", list(s.Kubernetes.Reads))
	routes.Handle("POST /kubernetes/restart", action(s.restartAPIServer))
	routes.Handle("GET /node-ports", list(s.NodePorts))
	routes.HandleFunc("POST /pods/tunnels", s.openTunnel)
	routes.Handle("PUT /dns", action(s.setName))
	routes.Handle("POST /faults", action(s.injectFault))
	routes.Handle("DELETE /faults", action(s.clearFaults))
	s.routeTenancy(routes)
	s.routeIAM(routes)
	s.routeVCN(routes)
	s.routeAttachments(routes)
	s.routeEC2(routes)
	return routes
}

func (s *Server) describeReplicas() (replicas []Replica) {
	for _, r := range s.Replicas {
		replicas = append(replicas, Replica{Name: r.Name, PID: r.PID(), Console: r.ConsoleURL(), Metrics: r.MetricsURL()})
	}
	return replicas
}

func (s *Server) replicaNamed(name string) (*replica.Replica, error) {
	at := slices.IndexFunc(s.Replicas, func(r *replica.Replica) bool { return r.Name == name })
	if at < 0 {
		return nil, fmt.Errorf("there is no replica %q", name)
	}
	return s.Replicas[at], nil
}

func (s *Server) onReplica(handler func(*replica.Replica) http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		named, err := s.replicaNamed(r.PathValue("name"))
		if err != nil {
			http.Error(w, err.Error(), http.StatusNotFound)
			return
		}
		handler(named)(w, r)
	}
}

func (s *Server) servePodLog(w http.ResponseWriter, r *http.Request) {
	name := node.LogName(r.PathValue("namespace"), r.PathValue("pod"), r.PathValue("container"))
	if !fs.ValidPath(name) {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	http.ServeFile(w, r, s.Logs.Path(name))
}

func serveLog(of *replica.Replica) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		http.ServeFile(w, r, of.Logs.Path(of.Name))
	}
}

func stopReplica(named *replica.Replica) http.HandlerFunc {
	return action(func([]byte) error { named.Stop(); return nil })
}

func startReplica(named *replica.Replica) http.HandlerFunc {
	return action(func([]byte) error { return named.Start() })
}

type writeTimeRequest struct {
	WriteTime string `json:"writeTime"`
}

func (s *Server) setWriteTime(body []byte) error {
	request, err := decodeStrictly[writeTimeRequest](body)
	if err != nil {
		return err
	}
	writeTime, err := time.ParseDuration(request.WriteTime)
	if err != nil || writeTime < 0 {
		return fmt.Errorf(`writeTime must be a duration such as "2s", not %q`, request.WriteTime)
	}
	s.Cloud.SetWriteTime(writeTime)
	return nil
}

type healthTimingRequest struct {
	FirstCheckDelay string `json:"firstCheckDelay"`
	ReportPeriod    string `json:"reportPeriod"`
	MaxInterval     string `json:"maxInterval"`
	MinInterval     string `json:"minInterval"`
}

func (s *Server) setHealthTiming(body []byte) error {
	request, err := decodeStrictly[healthTimingRequest](body)
	if err != nil {
		return err
	}
	delay, delayErr := time.ParseDuration(cmp.Or(request.FirstCheckDelay, "0"))
	period, periodErr := time.ParseDuration(cmp.Or(request.ReportPeriod, "0"))
	interval, intervalErr := time.ParseDuration(cmp.Or(request.MaxInterval, "0"))
	least, leastErr := time.ParseDuration(cmp.Or(request.MinInterval, "0"))
	if cmp.Or(delayErr, periodErr, intervalErr, leastErr) != nil || min(delay, period, interval, least) < 0 {
		return errors.New(`firstCheckDelay, reportPeriod, maxInterval and minInterval must be durations such as "2s"`)
	}
	s.Cloud.SetHealthTiming(health.Timing{FirstCheckDelay: delay, ReportPeriod: period, MaxInterval: interval, MinInterval: least})
	return nil
}

type restartRequest struct {
	Downtime string `json:"downtime"`
}

func (s *Server) restartAPIServer(body []byte) error {
	request, err := decodeStrictly[restartRequest](body)
	if err != nil {
		return err
	}
	downtime, err := time.ParseDuration(cmp.Or(request.Downtime, "0"))
	if err != nil {
		return err
	}
	// Not the request's context: the API server must come back even if the caller hangs up.
	return s.RestartAPIServer(context.Background(), downtime)
}

type ociFault struct {
	Target string `json:"target"`
	oci.Fault
}

type kubernetesFault struct {
	Target string `json:"target"`
	apiproxy.Fault
}

func (s *Server) injectFault(body []byte) error {
	var head struct{ Target string }
	if err := json.Unmarshal(body, &head); err != nil {
		return err
	}
	switch head.Target {
	case "oci":
		return s.injectOCIFault(body)
	case "kubernetes":
		return s.injectKubernetesFault(body)
	case "ec2":
		return s.injectEC2Fault(body)
	case "network":
		return s.injectNetworkFault(body)
	default:
		return errors.New(`target must be "oci", "ec2", "kubernetes" or "network"`)
	}
}

func (s *Server) injectOCIFault(body []byte) error {
	request, err := decodeStrictly[ociFault](body)
	if err != nil {
		return err
	}
	return s.Cloud.Inject(request.Fault)
}

func (s *Server) injectKubernetesFault(body []byte) error {
	request, err := decodeStrictly[kubernetesFault](body)
	// The proxy's Pods come and go, so their names are not checked.
	if err == nil && request.Replica != "" && !strings.HasPrefix(request.Replica, Fallback+"-") {
		_, err = s.replicaNamed(request.Replica)
	}
	if err != nil {
		return err
	}
	return s.Kubernetes.Inject(request.Fault)
}

func (s *Server) clearFaults([]byte) error {
	s.Cloud.ClearFaults()
	s.Kubernetes.ClearFaults()
	if s.EC2 != nil {
		s.EC2.ClearFaults("")
	}
	return nil
}

// list serves a JSON array, never null.
func list[T any](items func() []T) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		_ = encoder.Encode(append([]T{}, items()...))
	}
}

// action answers 204, or 400 with the reason.
func action(act func(body []byte) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err == nil {
			err = act(body)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.WriteHeader(http.StatusNoContent)
	}
}

// decodeStrictly refuses unknown fields, so that a misspelt fault cannot make a test pass by doing nothing.
func decodeStrictly[T any](body []byte) (value T, err error) {
	if len(body) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(body))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(&value)
	}
	return value, err
}
