package node

import (
	"net/netip"
	"slices"
	"syscall"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// setRunningStatus fills in the kubelet's part of the status, and leaves others' conditions alone.
func setRunningStatus(pod *corev1.Pod, address netip.Addr, containers []corev1.ContainerStatus) {
	status := &pod.Status
	status.Phase = corev1.PodRunning
	status.HostIP = Address(pod.Spec.NodeName).String()
	status.HostIPs = []corev1.HostIP{{IP: status.HostIP}}
	status.PodIP = address.String()
	status.PodIPs = []corev1.PodIP{{IP: status.PodIP}}
	status.ContainerStatuses = containers
	if status.StartTime == nil {
		status.StartTime = new(metav1.Now())
	}
	containersReady := !slices.ContainsFunc(containers, func(c corev1.ContainerStatus) bool { return !c.Ready })
	setCondition(status, corev1.PodScheduled, true)
	setCondition(status, corev1.PodInitialized, true)
	setCondition(status, corev1.ContainersReady, containersReady)
	setCondition(status, corev1.PodReady, containersReady && gatesAreOpen(pod))
}

// setWaitingStatus says why the Pod's containers cannot start yet.
func setWaitingStatus(pod *corev1.Pod, cause error) {
	pod.Status.ContainerStatuses = nil
	for _, spec := range pod.Spec.Containers {
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, corev1.ContainerStatus{
			Name:  spec.Name,
			Image: spec.Image,
			State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ContainerCreating", Message: cause.Error()}},
		})
	}
	setCondition(&pod.Status, corev1.ContainersReady, false)
	setCondition(&pod.Status, corev1.PodReady, false)
}

// setEndedStatus is the last that a kubelet writes. The echo server does not handle SIGTERM, and so has failed.
func setEndedStatus(pod *corev1.Pod, containers []*container) {
	if hasEnded(pod) {
		return
	}
	succeeded := len(pod.Status.ContainerStatuses) > 0
	for i := range pod.Status.ContainerStatuses {
		ended := corev1.ContainerStateTerminated{ExitCode: 128 + int32(syscall.SIGTERM), Reason: "Error"}
		if i < len(containers) && containers[i].program != nil {
			ended = containers[i].program.ending()
		}
		succeeded = succeeded && ended.ExitCode == 0
		status := &pod.Status.ContainerStatuses[i]
		status.Ready, status.Started, status.State = false, new(false), corev1.ContainerState{Terminated: &ended}
	}
	if pod.Status.Phase = corev1.PodFailed; succeeded {
		pod.Status.Phase = corev1.PodSucceeded
	}
	setCondition(&pod.Status, corev1.ContainersReady, false)
	setCondition(&pod.Status, corev1.PodReady, false)
}

func hasEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func gatesAreOpen(pod *corev1.Pod) bool {
	return !slices.ContainsFunc(pod.Spec.ReadinessGates, func(gate corev1.PodReadinessGate) bool {
		return !HasCondition(pod, gate.ConditionType)
	})
}

// HasCondition reports whether a condition of the Pod is True.
func HasCondition(pod *corev1.Pod, kind corev1.PodConditionType) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == kind && c.Status == corev1.ConditionTrue
	})
}

func setCondition(status *corev1.PodStatus, kind corev1.PodConditionType, holds bool) {
	wanted := corev1.PodCondition{Type: kind, Status: corev1.ConditionFalse, LastTransitionTime: metav1.Now()}
	if holds {
		wanted.Status = corev1.ConditionTrue
	}
	at := slices.IndexFunc(status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
	if at < 0 {
		status.Conditions = append(status.Conditions, wanted)
	} else if status.Conditions[at].Status != wanted.Status {
		status.Conditions[at] = wanted
	}
}
