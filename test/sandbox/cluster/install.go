package cluster

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/poll"
)

const discoveryLag = 10 * time.Second

// The sandbox runs the replicas itself, and the node agent could only start echo servers in their place.
var workloadKinds = []string{"Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob", "Pod"}

// InstallCRDs applies the CRDs among the manifests, and returns once they are served.
func InstallCRDs(ctx context.Context, client *kube.Client, manifests []*unstructured.Unstructured) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, object := range manifests {
		if isCRD(object) {
			group.Go(func() error { return installCRD(ctx, client, object) })
		}
	}
	return group.Wait()
}

// InstallRest applies the manifests that are neither CRDs nor workloads.
func InstallRest(ctx context.Context, client *kube.Client, namespace string, manifests []*unstructured.Unstructured) error {
	for _, object := range manifests {
		if isCRD(object) || slices.Contains(workloadKinds, object.GetKind()) {
			continue
		}
		// Discovery lists a kind a moment after its CRD is established.
		if err := poll.Until(ctx, discoveryLag, func() error { return client.ApplyObject(ctx, namespace, object) }); err != nil {
			return err
		}
	}
	return nil
}

func isCRD(object *unstructured.Unstructured) bool {
	return object.GetKind() == "CustomResourceDefinition"
}

func installCRD(ctx context.Context, client *kube.Client, crd *unstructured.Unstructured) error {
	if err := client.ApplyObject(ctx, "", crd); err != nil {
		return err
	}
	return poll.Until(ctx, startTimeout, func() error {
		installed, err := kube.CRDs.In(client, "").Get(ctx, crd.GetName())
		if err == nil && !meta.IsStatusConditionTrue(installed.Status.Conditions, "Established") {
			return fmt.Errorf("the CRD %s is not established", crd.GetName())
		}
		return err
	})
}
