package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/node"
	"troupe/test/sandbox/sandboxtest"
)

// This file measures a proxy's Pod, which is all the processes of a PID namespace.

type pod struct {
	name, address string
	// first is its process 1. Once that has ended every reading fails, so that a crash cannot pass for a result.
	first int
}

// findProxyPods finds none if the proxy is not installed.
func (r *rig) findProxyPods() ([]pod, error) {
	if !r.HasProxy {
		return nil, nil
	}
	return r.findPods(control.Namespace, control.FallbackPods)
}

// findPods waits until they are ready. Their containers must have the variable POD_IP.
func (r *rig) findPods(namespace, selector string) (pods []pod, err error) {
	err = r.await(func() error {
		pods = nil
		listed, err := kube.Pods.In(r.kube, namespace).List(r.ctx, selector)
		for _, each := range listed {
			first := firstProcessAt(each.Status.PodIP)
			if first == 0 || !node.HasCondition(each, corev1.ContainersReady) {
				return fmt.Errorf("%s is not ready: %v", each.Name, each.Status.ContainerStatuses)
			}
			pods = append(pods, pod{each.Name, each.Status.PodIP, first})
		}
		return errors.Join(err, sandboxtest.Expect(len(pods) > 0, "no Pod has the labels %s", selector))
	})
	return pods, err
}

func (r *rig) findPod(namespace, selector string) (pod, error) {
	pods, err := r.findPods(namespace, selector)
	if err != nil {
		return pod{}, err
	}
	return pods[0], nil
}

func (r *rig) awaitEnded(pods ...pod) error {
	return r.await(func() error {
		return sandboxtest.Expect(!slices.ContainsFunc(pods, func(p pod) bool { return namespaceOf(p.first) != "" }), "a Pod is still running")
	})
}

func firstProcessAt(address string) int {
	for _, pid := range allProcesses() {
		_, rest, _ := strings.Cut(readProc(pid, "status"), "NSpid:")
		pids, _, _ := strings.Cut(rest, "\n")
		if strings.HasSuffix(pids, "\t1") && slices.Contains(strings.Split(readProc(pid, "environ"), "\x00"), "POD_IP="+address) {
			return pid
		}
	}
	return 0
}

func allProcesses() (pids []int) {
	entries, _ := os.ReadDir("/proc") // With no /proc no Pod is found, which is an error.
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// readProc gives nothing for a process that has ended, as a worker may at any time.
func readProc(pid int, file string) string {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	return string(content)
}

func namespaceOf(pid int) string {
	name, _ := os.Readlink(fmt.Sprintf("/proc/%d/ns/pid", pid)) // It fails only if the process has ended.
	return name
}

func (p pod) processes() ([]int, error) {
	own := namespaceOf(p.first)
	if own == "" {
		return nil, fmt.Errorf("the Pod %s has died", p.name)
	}
	return slices.DeleteFunc(allProcesses(), func(pid int) bool { return namespaceOf(pid) != own }), nil
}

// cpu includes that of the processes that have ended, such as replaced workers.
func (p pod) cpu() (total time.Duration, err error) {
	pids, err := p.processes()
	for _, pid := range pids {
		own, _ := cpuOf(pid) // It fails only if the process has ended.
		total += own + cpuOfEndedChildren(pid)
	}
	return total, err
}

// cpuOfEndedChildren adds cutime and cstime, which are the 14th and 15th fields after the name.
func cpuOfEndedChildren(pid int) (total time.Duration) {
	const tick = 10 * time.Millisecond
	stat := readProc(pid, "stat")
	if fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:]); len(fields) >= 15 {
		for _, field := range fields[13:15] {
			ticks, _ := strconv.Atoi(field)
			total += time.Duration(ticks) * tick
		}
	}
	return total
}

// clocksWith has the controller's clock first, and then that of each Pod.
func (r *rig) clocksWith(pods []pod) []cpuClock {
	clocks := []cpuClock{r.controllerClock}
	for _, p := range pods {
		clocks = append(clocks, p.cpu)
	}
	return clocks
}

// podMemory is in MiB. Each kind includes the proxy's work folder, which the chart keeps in memory.
type podMemory struct {
	// A page that processes share counts for each in resident, and once in proportional. Anonymous leaves out the programs' files.
	resident, proportional, anonymous float64
	processes                         int
}

func (p pod) memory() (podMemory, error) {
	pids, err := p.processes()
	files := mebibytesIn(p.workDir())
	total := podMemory{files, files, files, len(pids)}
	for _, pid := range pids {
		sizes := readProc(pid, "smaps_rollup")
		total.resident += mebibytes(sizes, "\nRss:")
		total.proportional += mebibytes(sizes, "\nPss:")
		total.anonymous += mebibytes(sizes, "\nAnonymous:")
	}
	return total, err
}

// largestMemory has the most of each kind, in any of the Pods.
func largestMemory(pods []pod) (most podMemory, err error) {
	for _, p := range pods {
		m, podErr := p.memory()
		most = podMemory{max(most.resident, m.resident), max(most.proportional, m.proportional), max(most.anonymous, m.anonymous), max(most.processes, m.processes)}
		err = errors.Join(err, podErr)
	}
	return most, err
}

func residentIn(pods []pod) (total float64, err error) {
	for _, p := range pods {
		m, podErr := p.memory()
		total, err = total+m.resident, errors.Join(err, podErr)
	}
	return total, err
}

// workDir is empty for any program but Troupe.
func (p pod) workDir() string {
	_, rest, _ := strings.Cut(readProc(p.first, "cmdline"), "\x00--proxy-work-dir=")
	dir, _, _ := strings.Cut(rest, "\x00")
	return dir
}

// mebibytesIn passes over the files that are removed meanwhile.
func mebibytesIn(dir string) (total float64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			total += float64(info.Size()) / (1 << 20)
		}
		return nil
	})
	return total
}

// countReloads adds up those of all Pods. Each that succeeds starts a worker.
func countReloads(pods []pod) (total float64, err error) {
	for _, p := range pods {
		reloads, podErr := metricAt("http://"+p.address+":8080", "troupe_fallback_reloads_total")
		total, err = total+reloads, errors.Join(err, podErr)
	}
	return total, err
}
