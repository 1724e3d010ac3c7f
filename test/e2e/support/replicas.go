package support

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"syscall"
	"time"

	"troupe/test/sandbox/apiproxy"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

// The functions here find, disturb and observe the controller's replicas.

func (s *Scenario) Replicas() []control.Replica {
	s.Helper()
	return Fetch(s.Fixture, s.Sandbox.Replicas)
}

// LeaderName is empty while no one holds the Lease.
func (s *Scenario) LeaderName() string {
	lease, err := kube.Leases.In(s.Kube, control.Namespace).Get(s.Ctx, LeaseName)
	for _, replica := range s.Replicas() {
		if err == nil && strings.HasPrefix(lease.Spec.HolderIdentity, replica.Name) {
			return replica.Name
		}
	}
	return ""
}

// Leader waits until a replica holds the Lease.
func (s *Scenario) Leader() control.Replica {
	s.Helper()
	leader, _ := s.LeaderAndStandby()
	return leader
}

func (s *Scenario) LeaderAndStandby() (leader, standby control.Replica) {
	s.Helper()
	var name string
	s.Eventually(func() error {
		name = s.LeaderName()
		return Expect(name != "", "no replica holds the Lease")
	})
	pair := s.Replicas()
	if pair[0].Name == name {
		return pair[0], pair[1]
	}
	return pair[1], pair[0]
}

func (s *Scenario) Signal(replica control.Replica, signal syscall.Signal) {
	s.Helper()
	s.Must(Expect(replica.PID > 0, "%s is down", replica.Name)) // Pid 0 would mean our own process group.
	s.Must(syscall.Kill(replica.PID, signal))
}

func (s *Scenario) StopReplicas() {
	s.Helper()
	for _, replica := range s.Replicas() {
		s.Must(s.Sandbox.StopReplica(replica.Name))
	}
}

func (s *Scenario) StartReplicas() {
	s.Helper()
	for _, replica := range s.Replicas() {
		s.Must(s.Sandbox.StartReplica(replica.Name))
	}
}

func (s *Scenario) AwaitReplicasReady() {
	s.Helper()
	for _, replica := range s.Replicas() {
		s.AwaitPage(replica, "/readyz", http.StatusOK)
	}
}

// AwaitPage waits until a page of the replica's metrics server has the status and the text.
func (s *Scenario) AwaitPage(replica control.Replica, path string, status int, parts ...string) {
	s.Helper()
	s.Eventually(func() error {
		text, err := readPage(replica, path, status)
		return errors.Join(err, Contains(text, parts...))
	})
}

func readPage(replica control.Replica, path string, status int) (string, error) {
	client := http.Client{Timeout: 5 * time.Second}
	response, err := client.Get(replica.Metrics + path)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return string(text), errors.Join(err, Equal(replica.Name+path, response.StatusCode, status))
}

func (s *Scenario) BreakKubernetes(fault apiproxy.Fault) {
	s.Helper()
	s.Must(s.Sandbox.BreakKubernetes(fault))
}

// KubernetesWrites lists the replicas' writes since a moment, to paths that contain the part. The Lease does not count.
func (s *Scenario) KubernetesWrites(since time.Time, pathPart string) []apiproxy.Request {
	s.Helper()
	return Filter(Fetch(s.Fixture, s.Sandbox.KubernetesWrites), func(write apiproxy.Request) bool {
		return write.Time.After(since) && strings.Contains(write.Path, pathPart) && !strings.Contains(write.Path, "/leases")
	})
}

// KubernetesReads lists the replicas' lists and watches of a resource since a moment.
func (s *Scenario) KubernetesReads(since time.Time, resource string) []apiproxy.Request {
	s.Helper()
	return Filter(Fetch(s.Fixture, s.Sandbox.KubernetesReads), func(read apiproxy.Request) bool {
		return read.Time.After(since) && strings.HasSuffix(read.Path, "/"+resource)
	})
}

// ExpectNoWritesBy checks both OCI and Kubernetes.
func (s *Scenario) ExpectNoWritesBy(replica control.Replica, since time.Time) {
	s.Helper()
	s.Must(Equal(replica.Name+"'s writes to OCI", Summary(Filter(Fetch(s.Fixture, s.Sandbox.OCIWrites), func(write oci.Write) bool {
		return write.Caller == replica.Name && write.Time.After(since)
	})), nil))
	s.Must(Equal(replica.Name+"'s writes to Kubernetes", Filter(s.KubernetesWrites(since, ""), func(write apiproxy.Request) bool {
		return write.Caller == replica.Name
	}), nil))
}

const RouteCollection = "/httproutes$"
