package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/ec2"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/poll"
	"troupe/test/sandbox/sandboxtest"
)

const (
	fleetSize    = 200
	fleetTimeout = 10 * time.Minute
	// The two have a launch limit each.
	singleRegion, fleetRegion = "us-east-1", "us-east-2"
	launchBurst, launchRate   = 5, 2.0

	sandboxDriftInterval = 5 * time.Second
	restingIntervals     = 6
)

// measureEC2 takes one sample, whatever the number of runs: the launch limit makes it last minutes.
func measureEC2(r *rig) ([]figure, error) {
	leader, _, err := r.leaderAndStandby()
	if err := errors.Join(err, r.sandbox.ConfigureEC2(ec2.Behaviour{StartTime: "10s", LaunchBurst: launchBurst, LaunchRate: launchRate})); err != nil {
		return nil, err
	}
	fmt.Fprintln(os.Stderr, "Measuring: one EC2 instance")
	one, err := r.launchFleet(leader, singleRegion, 1)
	if err := errors.Join(err, r.abandonInstances()); err != nil {
		return nil, err
	}
	threadsBefore := countThreads(leader)
	fmt.Fprintln(os.Stderr, "Measuring:", fleetSize, "EC2 instances")
	all, err := r.launchFleet(leader, fleetRegion, fleetSize)
	if err != nil {
		return nil, err
	}
	// The first interval is for settling.
	poll.Sleep(r.ctx, (1+restingIntervals)*sandboxDriftInterval)
	calls, err := r.sandbox.EC2Calls()
	restBegan := time.Now().Add(-restingIntervals * sandboxDriftInterval)
	count := func(test func(ec2.Call) bool) (total float64) {
		for _, call := range calls {
			if call.Region == fleetRegion && test(call) {
				total++
			}
		}
		return total
	}
	throttled := count(func(c ec2.Call) bool { return c.Code == "RequestLimitExceeded" })
	resting := count(func(c ec2.Call) bool { return c.Action == "DescribeInstances" && c.Time.After(restBegan) })
	imposed := (fleetSize - launchBurst) / launchRate
	return []figure{
		measured("One EC2 instance, to Ready", inSeconds, noTarget, one.seconds),
		measured("200 EC2 instances, to Ready", inSeconds, 2*one.seconds+imposed, all.seconds),
		measured("Calls throttled meanwhile", asCount, noTarget, throttled),
		measured("Threads before the 200", asCount, noTarget, threadsBefore),
		measured("Most threads during the 200", asCount, threadsBefore, all.mostThreads),
		measured("DescribeInstances per interval, at rest", "%.2f", 1, resting/restingIntervals),
	}, errors.Join(err, r.abandonInstances())
}

type fleetLaunch struct{ seconds, mostThreads float64 }

func (r *rig) launchFleet(leader control.Replica, region string, size int) (launch fleetLaunch, err error) {
	began := time.Now()
	for number := range size {
		if err := r.apply(`
apiVersion: compute.cloud.com/v1
kind: Ec2Instance
metadata: {name: web-%d}
spec: {region: %s, instanceType: t3.micro, amiId: ami-12c6146b, deletionPolicy: Retain}`, number, region); err != nil {
			return launch, err
		}
		launch.mostThreads = max(launch.mostThreads, countThreads(leader))
	}
	// One at a time, since listing them all would take the CPU from what is measured.
	for number := range size {
		if err := poll.Until(r.ctx, fleetTimeout-time.Since(began), func() error {
			launch.mostThreads = max(launch.mostThreads, countThreads(leader))
			return r.checkInstanceReady(fmt.Sprint("web-", number))
		}); err != nil {
			return launch, err
		}
	}
	launch.seconds = time.Since(began).Seconds()
	return launch, sandboxtest.Expect(countThreads(leader) > 0, "%s has died", leader.Name)
}

func (r *rig) checkInstanceReady(name string) error {
	instance, err := kube.Ec2Instances.In(r.kube, namespace).Get(r.ctx, name)
	if err != nil {
		return err
	}
	return sandboxtest.Expect(meta.IsStatusConditionTrue(instance.Status.Conditions, "Ready"), "%s is not Ready: %v", name, instance.Status.Conditions)
}

// abandonInstances leaves the controller nothing to check during the next measurement.
func (r *rig) abandonInstances() error {
	objects := kube.Ec2Instances.In(r.kube, namespace)
	if err := objects.Dynamic.DeleteCollection(r.ctx, metav1.DeleteOptions{}, metav1.ListOptions{}); err != nil {
		return err
	}
	return r.await(func() error {
		left, err := objects.List(r.ctx, "")
		return errors.Join(err, sandboxtest.Equal("Ec2Instances left", len(left), 0))
	})
}

// countThreads is 0 if the process has gone.
func countThreads(replica control.Replica) float64 {
	tasks, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", replica.PID))
	return float64(len(tasks))
}
