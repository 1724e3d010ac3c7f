package e2e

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

func (s *scenario) replicas() []control.Replica {
	s.Helper()
	return Fetch(s.Fixture, s.Sandbox.Replicas)
}

// leaderName is empty while no one holds the Lease.
func (s *scenario) leaderName() string {
	lease, err := kube.Leases.In(s.Kube, control.Namespace).Get(s.Ctx, leaseName)
	for _, replica := range s.replicas() {
		if err == nil && strings.HasPrefix(lease.Spec.HolderIdentity, replica.Name) {
			return replica.Name
		}
	}
	return ""
}

func (s *scenario) leaderAndStandby() (leader, standby control.Replica) {
	s.Helper()
	var name string
	s.Eventually(func() error {
		name = s.leaderName()
		return Expect(name != "", "no replica holds the Lease")
	})
	pair := s.replicas()
	if pair[0].Name == name {
		return pair[0], pair[1]
	}
	return pair[1], pair[0]
}

func (s *scenario) signal(replica control.Replica, signal syscall.Signal) {
	s.Helper()
	s.Must(Expect(replica.PID > 0, "%s is down", replica.Name)) // Pid 0 would mean our own process group.
	s.Must(syscall.Kill(replica.PID, signal))
}

func (s *scenario) stopReplicas() {
	s.Helper()
	for _, replica := range s.replicas() {
		s.Must(s.Sandbox.StopReplica(replica.Name))
	}
}

func (s *scenario) startReplicas() {
	s.Helper()
	for _, replica := range s.replicas() {
		s.Must(s.Sandbox.StartReplica(replica.Name))
	}
}

func (s *scenario) awaitReplicasReady() {
	s.Helper()
	for _, replica := range s.replicas() {
		s.awaitPage(replica, "/readyz", http.StatusOK)
	}
}

// awaitPage waits until a page of the replica's metrics server has the status and the text.
func (s *scenario) awaitPage(replica control.Replica, path string, status int, parts ...string) {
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

func (s *scenario) breakKubernetes(fault apiproxy.Fault) {
	s.Helper()
	s.Must(s.Sandbox.BreakKubernetes(fault))
}

// kubernetesWrites lists the replicas' writes since a moment, to paths that contain the part. The Lease does not count.
func (s *scenario) kubernetesWrites(since time.Time, pathPart string) []apiproxy.Request {
	s.Helper()
	return filter(Fetch(s.Fixture, s.Sandbox.KubernetesWrites), func(write apiproxy.Request) bool {
		return write.Time.After(since) && strings.Contains(write.Path, pathPart) && !strings.Contains(write.Path, "/leases")
	})
}

// kubernetesReads lists the replicas' lists and watches of a resource since a moment.
func (s *scenario) kubernetesReads(since time.Time, resource string) []apiproxy.Request {
	s.Helper()
	return filter(Fetch(s.Fixture, s.Sandbox.KubernetesReads), func(read apiproxy.Request) bool {
		return read.Time.After(since) && strings.HasSuffix(read.Path, "/"+resource)
	})
}

// expectNoWritesBy checks both OCI and Kubernetes.
func (s *scenario) expectNoWritesBy(replica control.Replica, since time.Time) {
	s.Helper()
	s.Must(Equal(replica.Name+"'s writes to OCI", summary(filter(Fetch(s.Fixture, s.Sandbox.OCIWrites), func(write oci.Write) bool {
		return write.Caller == replica.Name && write.Time.After(since)
	})), nil))
	s.Must(Equal(replica.Name+"'s writes to Kubernetes", filter(s.kubernetesWrites(since, ""), func(write apiproxy.Request) bool {
		return write.Caller == replica.Name
	}), nil))
}
