package node

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"os/exec"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"troupe/test/sandbox/network"
)

const restartPause = time.Second

// container is a group of echo servers, or a DNS server, or a Program.
type container struct {
	spec    corev1.Container
	logName string
	servers []*server
	dns     net.PacketConn
	program *programRun
	policy  corev1.RestartPolicy

	started  time.Time
	restarts int32
	probe    probeState
}

func (a *Agent) planContainers(ctx context.Context, pod *corev1.Pod, address netip.Addr, volumesDir string) (containers []*container, err error) {
	taken := map[int32]bool{}
	for _, spec := range pod.Spec.Containers {
		env, err := environmentOf(ctx, a.Client, pod, spec, address.String())
		if err != nil {
			return nil, err
		}
		planned := &container{spec: spec, policy: pod.Spec.RestartPolicy, logName: LogName(pod.Namespace, pod.Name, spec.Name)}
		program, err := a.ProgramFor(ctx, pod, spec, volumesDir)
		if err != nil {
			return nil, err
		}
		if program != nil {
			planned.program = planProgram(program, spec, env, volumesDir)
		} else if !isDNSServer(spec) {
			env.redirect(spec.VolumeMounts, volumesDir)
			planned.servers = claimPorts(planServers(spec, env), taken)
		}
		containers = append(containers, planned)
	}
	return containers, nil
}

// claimPorts drops the servers whose first port an earlier one of the Pod has taken.
func claimPorts(servers []*server, taken map[int32]bool) (kept []*server) {
	for _, server := range servers {
		if len(server.ports) > 0 {
			if taken[server.ports[0]] {
				continue
			}
			taken[server.ports[0]] = true
		}
		kept = append(kept, server)
	}
	return kept
}

// hasFinished is true of a Program that has exited, if the Pod's restart policy leaves it so.
func (c *container) hasFinished() bool {
	if c.program == nil || c.program.process == nil || c.program.isRunning() {
		return false
	}
	return c.policy == corev1.RestartPolicyNever || c.policy == corev1.RestartPolicyOnFailure && c.program.ending().ExitCode == 0
}

// keepRunning starts the servers, and starts them all again if one has died.
func (c *container) keepRunning(agent *Agent, podNetwork *network.PodNetwork) error {
	if !c.started.IsZero() {
		if c.isRunning() || c.hasFinished() || time.Since(c.started) < restartPause {
			return nil
		}
		c.stop(0)
		c.restarts++
	}
	c.started, c.probe = time.Now(), probeState{}
	return podNetwork.Within(func() (err error) {
		if c.program != nil {
			return c.program.start(agent.Logs, c.logName)
		}
		if isDNSServer(c.spec) {
			c.dns, err = startDNSServer(podNetwork.Address)
			return err
		}
		for _, server := range c.servers {
			command := &exec.Cmd{Path: agent.EchoServer, Env: server.env.list()}
			if server.process, err = agent.Logs.Start(c.logName, command); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *container) isRunning() bool {
	if c.program != nil {
		return c.program.isRunning()
	}
	if isDNSServer(c.spec) {
		return c.dns != nil
	}
	return !slices.ContainsFunc(c.servers, func(s *server) bool { return s.process == nil || s.process.HasExited() })
}

func (c *container) stop(grace time.Duration) {
	if c.program != nil {
		c.program.kill()
	}
	if c.dns != nil {
		c.dns.Close()
		c.dns = nil
	}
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
	} else if c.hasFinished() {
		status.State.Terminated = new(c.program.ending())
	} else {
		status.State.Waiting = &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}
	}
	return status
}

// LogName names a container's log among the sandbox's.
func LogName(namespace, pod, container string) string {
	return fmt.Sprintf("pods/%s_%s_%s", namespace, pod, container)
}
