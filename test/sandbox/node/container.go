package node

import (
	"cmp"
	"fmt"
	"net/netip"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"troupe/test/sandbox/network"
	"troupe/test/sandbox/process"
)

const (
	echoDefaultPort = 3000
	restartPause    = time.Second
)

// container is a group of echo servers, since each serves plain HTTP on one port only.
type container struct {
	spec    corev1.Container
	logName string
	servers []*server

	started  time.Time
	restarts int32
	probe    probeState
}

type server struct {
	// port is where it serves HTTP, or 0 if it speaks something else.
	port    int32
	env     []string
	process *process.Process
}

func planContainers(pod *corev1.Pod) []*container {
	var containers []*container
	taken := map[int32]bool{}
	for _, spec := range pod.Spec.Containers {
		planned := &container{spec: spec, logName: fmt.Sprintf("pods/%s_%s_%s", pod.Namespace, pod.Name, spec.Name)}
		for _, server := range planServers(pod, spec) {
			if server.port == 0 || !taken[server.port] {
				taken[server.port] = true
				planned.servers = append(planned.servers, server)
			}
		}
		containers = append(containers, planned)
	}
	return containers
}

// planServers serves each declared TCP port, unless the container configures the echo server itself.
func planServers(pod *corev1.Pod, spec corev1.Container) []*server {
	env := []string{"POD_NAME=" + pod.Name, "NAMESPACE=" + pod.Namespace}
	var ownPort int
	var otherProtocol bool
	for _, variable := range spec.Env {
		if variable.ValueFrom != nil {
			continue
		}
		env = append(env, variable.Name+"="+variable.Value)
		otherProtocol = otherProtocol || strings.HasSuffix(variable.Name, "_ECHO_SERVER")
		if variable.Name == "HTTP_PORT" {
			ownPort, _ = strconv.Atoi(variable.Value)
		}
	}
	if otherProtocol {
		return []*server{{env: env}}
	}
	var servers []*server
	for _, port := range spec.Ports {
		if port.Protocol == corev1.ProtocolTCP {
			// Port 0 keeps each server's h2c listener out of the others' way.
			ports := []string{fmt.Sprint("HTTP_PORT=", port.ContainerPort), "H2C_PORT=0"}
			servers = append(servers, &server{port: port.ContainerPort, env: slices.Concat(env, ports)})
		}
	}
	if ownPort != 0 || len(servers) == 0 {
		return []*server{{port: int32(cmp.Or(ownPort, echoDefaultPort)), env: env}}
	}
	return servers
}

// keepRunning starts the servers, and starts them all again if one has died.
func (c *container) keepRunning(agent *Agent, podNetwork *network.PodNetwork) error {
	if !c.started.IsZero() {
		if c.isRunning() || time.Since(c.started) < restartPause {
			return nil
		}
		c.stop(0)
		c.restarts++
	}
	c.started, c.probe = time.Now(), probeState{}
	return podNetwork.Within(func() (err error) {
		for _, server := range c.servers {
			command := &exec.Cmd{Path: agent.EchoServer, Env: server.env}
			if server.process, err = agent.Logs.Start(c.logName, command); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *container) isRunning() bool {
	return !slices.ContainsFunc(c.servers, func(s *server) bool { return s.process == nil || s.process.HasExited() })
}

func (c *container) stop(grace time.Duration) {
	for _, server := range c.servers {
		if server.process != nil {
			server.process.Stop(grace)
		}
	}
}

func (c *container) status(address netip.Addr, forceUnready bool) corev1.ContainerStatus {
	running := c.isRunning()
	status := corev1.ContainerStatus{
		Name:         c.spec.Name,
		Image:        c.spec.Image,
		Started:      &running,
		Ready:        running && !forceUnready && c.isReady(address),
		RestartCount: c.restarts,
	}
	if running {
		status.State.Running = &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(c.started).Rfc3339Copy()}
	} else {
		status.State.Waiting = &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}
	}
	return status
}
