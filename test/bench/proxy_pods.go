package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/sandboxtest"
)

// This file is the fallback proxy's Pods, as a trial measures them.

// proxyPod is one reading of all the processes in a Pod's PID namespace.
type proxyPod struct {
	processes int
	// memoryMiB counts a page that processes share once, and adds the work folder, which the chart keeps in memory.
	memoryMiB float64
	cpu       time.Duration
}

// proxyPods are keyed by the PID of their `troupe fallback`.
type proxyPods map[int]proxyPod

func (pods proxyPods) cpu() (total time.Duration) {
	for _, pod := range pods {
		total += pod.cpu
	}
	return total
}

// largest has the most memory, and the most processes, of any Pod.
func (pods proxyPods) largest() (most proxyPod) {
	for _, pod := range pods {
		most.memoryMiB, most.processes = max(most.memoryMiB, pod.memoryMiB), max(most.processes, pod.processes)
	}
	return most
}

func readProxyPods() (proxyPods, error) {
	namespaces, err := processesByNamespace()
	pods := proxyPods{}
	for _, pids := range namespaces {
		for _, pid := range pids {
			if dir, isProxy := workDirOf(pid); isProxy && isFirstOfNamespace(pid) {
				pods[pid] = readPod(pids, dir)
			}
		}
	}
	return pods, errors.Join(err, sandboxtest.Expect(len(pods) > 0, "no process runs `troupe fallback`"))
}

func processesByNamespace() (map[string][]int, error) {
	entries, err := os.ReadDir("/proc")
	namespaces := map[string][]int{}
	for _, entry := range entries {
		pid, notAProcess := strconv.Atoi(entry.Name())
		if name, ended := os.Readlink(fmt.Sprintf("/proc/%d/ns/pid", pid)); notAProcess == nil && ended == nil {
			namespaces[name] = append(namespaces[name], pid)
		}
	}
	return namespaces, err
}

// readProc gives nothing for a process that has ended, as a worker may at any time.
func readProc(pid int, file string) string {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	return string(content)
}

func workDirOf(pid int) (dir string, isProxy bool) {
	_, rest, isProxy := strings.Cut(readProc(pid, "cmdline"), "\x00--proxy-work-dir=")
	dir, _, _ = strings.Cut(rest, "\x00")
	return dir, isProxy
}

// isFirstOfNamespace tells `troupe fallback` from a child that has yet to run HAProxy.
func isFirstOfNamespace(pid int) bool {
	_, rest, _ := strings.Cut(readProc(pid, "status"), "NSpid:")
	pids, _, _ := strings.Cut(rest, "\n")
	return strings.HasSuffix(pids, "\t1")
}

func readPod(pids []int, workDir string) proxyPod {
	pod := proxyPod{processes: len(pids), memoryMiB: mebibytesIn(workDir)}
	for _, pid := range pids {
		cpu, _ := cpuOf(pid) // It fails only if the process has ended.
		pod.cpu += cpu
		pod.memoryMiB += mebibytes(readProc(pid, "smaps_rollup"), "\nPss:")
	}
	return pod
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
func (r *rig) countReloads() (total float64, err error) {
	pods, err := kube.Pods.In(r.kube, control.Namespace).List(r.ctx, control.FallbackPods)
	for _, pod := range pods {
		reloads, podErr := metricAt("http://"+pod.Status.PodIP+":8080", "troupe_fallback_reloads_total")
		total, err = total+reloads, errors.Join(err, podErr)
	}
	return total, err
}
